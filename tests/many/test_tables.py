"""What a batch writes, as other programs read it."""

import itertools
import json
import os
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from gem_stream.cli import main
from tests.many.support import (
    batch_here,
    reducer_file,
    rows,
    small_match,
    small_matches,
    statuses,
)
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated

DEFAULTS = "scoreboard", "draft", "lanes", "ledger", "laning"


def by_pandas(folder):
    frame = pd.read_parquet(folder).astype(object)
    rows = frame.where(frame.notna(), None).to_dict("records")
    return [{k: v.tolist() if hasattr(v, "tolist") else v for k, v in r.items()} for r in rows]


def by_polars(folder):
    return pl.read_parquet(folder / "*.parquet").to_dicts()


def by_duckdb(folder):
    with duckdb.connect() as database:
        found = database.execute("SELECT * FROM read_parquet(?)", [str(folder / "*.parquet")])
        names = [column[0] for column in found.description]
        return [dict(zip(names, row, strict=True)) for row in found.fetchall()]


READERS = by_pandas, by_polars, by_duckdb


def assert_equals_analyze(paths, output, capsys):
    outcomes = batch_here(paths, output, DEFAULTS)
    assert statuses(outcomes) == ["written"] * len(paths)
    for outcome in outcomes:
        assert main(["analyze", outcome.path, "--format", "json"]) == 0
        analysis = json.loads(capsys.readouterr().out)
        keys = {"match_id": analysis["match"]["match_id"], "match_key": outcome.match_key}
        for name, expected in {**analysis["tables"], "matches": [analysis["match"]]}.items():
            for read in READERS:
                found = [r for r in read(output / name) if r["match_key"] == outcome.match_key]
                assert found == [row | keys for row in expected], (name, read.__name__)


def test_three_readers_find_what_analyze_prints(tmp_path, capsys):
    paths = [simulated().path, small_match(tmp_path / "short.dem"), simulated(seed=1).path]
    assert_equals_analyze(paths, tmp_path / "out", capsys)
    assert len(rows(tmp_path / "out", "lane_table")) == 2 * 12


@needs_real_data
def test_builds_nine_years_apart_share_their_tables(tmp_path, capsys):
    assert_equals_analyze([REPLAY_2024, REPLAY_2015], tmp_path / "out", capsys)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 3, 0, 2)])
def test_columns_that_differ_by_match_come_to_one_schema(tmp_path, order):
    mine = reducer_file(
        tmp_path,
        """
        return {
            1: [],
            2: [{"a": None, "b": 1}],
            3: [{"a": 5, "b": 0.5}],
            4: [{"c": "new", "big": 2**64 - 1}],
        }[match.match_id]
        """,
    )
    paths, output = small_matches(tmp_path / "in", 4), tmp_path / "out"
    for place in order:  # a run each, so that the schema is taken up from the folder
        assert statuses(batch_here(paths[place], output, [mine])) == ["written"]
    assert len({pq.read_schema(file) for file in (output / "mine").iterdir()}) == 1
    for read in READERS:
        found = sorted((r["match_id"], r["a"], r["b"], r["c"]) for r in read(output / "mine"))
        assert found == [(2, None, 1.0, None), (3, 5, 0.5, None), (4, None, None, "new")]
    assert {row["big"] for row in by_polars(output / "mine")} == {None, 2**64 - 1}


def test_a_column_of_two_types_fails_its_match_alone(tmp_path):
    mine = reducer_file(tmp_path, 'return [{"a": "text" if match.match_id == 2 else 7}]')
    outcomes = batch_here(small_matches(tmp_path / "in", 3), tmp_path / "out", [mine])
    assert statuses(outcomes) == ["written", "failed", "written"]
    assert "the column a is string here, but int64" in outcomes[1].problem
    assert {row["match_id"] for row in rows(tmp_path / "out", "players")} == {1, 3}


WIDENS = 'return [{"a": 1} | ({"b": 2} if match.match_id == 3 else {})]'


@pytest.mark.parametrize("moves", [1, 2])
def test_an_interrupted_widening_is_finished_by_the_next_run(tmp_path, monkeypatch, moves):
    def stopping(old, new):
        if Path(new).parent.name == "mine" and next(counted) == moves:
            raise KeyboardInterrupt
        real(old, new)

    mine, real, counted = reducer_file(tmp_path, WIDENS), os.replace, itertools.count(1)
    paths, output = small_matches(tmp_path / "in", 3), tmp_path / "out"
    batch_here(paths[:2], output, [mine])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", stopping)
        batch_here(paths, output, [mine])
    assert statuses(batch_here(paths, output, [mine])) == ["written"] * 3
    assert [row["b"] for row in by_polars(output / "mine")] == [None, None, 2]


def test_a_file_that_was_away_during_a_widening_narrows_no_other(tmp_path):
    mine = reducer_file(tmp_path, WIDENS)
    paths, output = small_matches(tmp_path / "in", 3), tmp_path / "out"
    batch_here(paths[:2], output, [mine])
    first = min((output / "mine").iterdir())
    away = first.replace(tmp_path / "away")
    batch_here(paths[2], output, [mine])
    away.replace(first)
    batch_here(paths, output, [mine])
    assert [row["b"] for row in by_polars(output / "mine")] == [None, None, 2]


def test_a_table_cannot_take_the_name_of_a_batchs_own(tmp_path):
    mine = reducer_file(tmp_path, 'return {"Outcomes": [{"a": 1}]}')
    (outcome,) = batch_here(small_match(tmp_path / "a.dem"), tmp_path / "out", [mine])
    assert outcome.status == "failed" and "give yours another name" in outcome.problem


def test_names_stay_text_and_name_no_file(tmp_path):
    names = ["../../up", "=1+1", "<script>", "\x1b[31m", "日本", "a", "b", "c", "d", "e"]
    (outcome,) = batch_here(small_match(tmp_path / "a.dem", names=names), tmp_path / "out")
    assert [row["name"] for row in by_duckdb(tmp_path / "out" / "players")] == names
    assert {file.stem for file in tmp_path.rglob("*.parquet")} == {outcome.match_key, "outcomes"}
    assert outcome.match_key.replace("-", "").isalnum()

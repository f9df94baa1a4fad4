"""A second run does only what the first did not."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from gem_stream.reducers import Laning

import gem_stream as gs
from gem_stream.many.journal import FILE_NAME, Journal
from tests.many.support import (
    batch_here,
    cut_copy,
    reducer_file,
    rows,
    small_match,
    small_matches,
    statuses,
    worths,
)
from tests.simulated import simulated

COUNTING = """
with open(HERE / "reads", "a") as file:
    print(match.match_id, file=file)
return [{"answer": 1}]
"""


def reads(folder):
    """The ids that were decoded since the last call."""
    file = folder / "reads"
    file.touch()
    found = sorted(map(int, file.read_text().split()))
    file.unlink()
    return found


def test_a_rerun_decodes_only_what_is_new_changed_or_missing(tmp_path):
    reducers, output = ["ledger", reducer_file(tmp_path, COUNTING)], tmp_path / "out"
    paths = small_matches(tmp_path / "in", 3)
    shutil.copy(paths[0], tmp_path / "in" / "copy.dem")
    first = batch_here(tmp_path / "in", output, reducers)
    assert reads(tmp_path) == [1, 1, 2, 3]
    assert batch_here(tmp_path / "in", output, reducers) == first
    assert reads(tmp_path) == []

    small_match(tmp_path / "in" / "new.dem", 4, worth=4)
    small_match(paths[1], 2, worth=20_000)
    (output / "totals" / f"{first[2].match_key}.parquet").unlink()
    batch_here(tmp_path / "in", output, reducers)
    assert reads(tmp_path) == [2, 3, 4]
    assert worths(output) == [(1, 1), (3, 3), (4, 4), (2, 20_000)]
    assert len(rows(output, "outcomes")) == 5


def test_a_failure_is_tried_again(tmp_path):
    mine = reducer_file(tmp_path, 'return [{"text": (HERE / "needed").read_text()}]')
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    (outcome,) = batch_here(replay, output, [mine])
    assert outcome.status == "failed"
    assert "FileNotFoundError" in outcome.problem and "mine.py, line 12" in outcome.problem
    (tmp_path / "needed").write_text("here")
    assert statuses(batch_here(replay, output, [mine])) == ["written"]
    assert [row["status"] for row in rows(output, "outcomes")] == ["written"]


def test_a_finished_download_replaces_its_partial_rows(tmp_path):
    whole, path, output = simulated(minutes=2).path, tmp_path / "a.dem", tmp_path / "out"
    assert statuses(batch_here(cut_copy(whole, path), output)) == ["partial"]
    assert statuses(batch_here(path, output)) == ["partial"]
    shutil.copy(whole, path)
    assert statuses(batch_here(path, output)) == ["written"]
    assert len(rows(output, "totals")) == 10


def test_other_reducers_add_their_tables(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    batch_here(replay, output, ["ledger"])
    batch_here(replay, output, ["positions"])
    assert rows(output, "positions")
    assert worths(output) == [(1, 700)]
    assert len(rows(output, "players")) == 10


def test_other_parameters_and_edited_code_are_noticed(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    for answer in 1, 2:
        batch_here(replay, output, [reducer_file(tmp_path, f'return [{{"answer": {answer}}}]')])
        assert [row["answer"] for row in rows(output, "mine")] == [answer]
    for reading_s in 0, 60:
        batch_here(replay, output, [Laning([reading_s])])
        assert {row["reading_s"] for row in rows(output, "lane_table")} == {reading_s}


def test_what_a_killed_run_left_is_cleared_away(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    batch_here(replay, output)
    draft = output / ".1-0123456789ab.parquet.01234567.part"
    draft.write_bytes(b"PAR1")
    batch_here(replay, output)
    assert not draft.exists()


def test_a_damaged_file_is_named_and_written_again_once_removed(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    batch_here(replay, output)
    (file,) = (output / "totals").iterdir()
    file.write_bytes(b"")
    with pytest.raises(gs.UsageError, match=f"{file.name} is damaged"):
        batch_here(replay, output)
    file.unlink()
    batch_here(replay, output)
    assert worths(output) == [(1, 700)]


def test_two_batches_cannot_share_a_folder(tmp_path):
    replay = small_match(tmp_path / "a.dem")
    with closing(Journal(tmp_path)), pytest.raises(gs.UsageError, match="another batch"):
        batch_here(replay, tmp_path)
    assert statuses(batch_here(replay, tmp_path)) == ["written"]


def test_a_folder_whose_journal_is_unusable_is_refused_and_left_alone(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    batch_here(replay, output)
    with closing(sqlite3.connect(output / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(gs.UsageError, match="a later gem-stream"):
        batch_here(replay, output)
    (output / FILE_NAME).write_text("not a database at all")
    with pytest.raises(gs.UsageError, match="cannot use"):
        batch_here(replay, output)
    (output / FILE_NAME).unlink()
    with pytest.raises(gs.UsageError, match="rows could be written twice"):
        batch_here(replay, output)
    assert worths(output) == [(1, 700)]

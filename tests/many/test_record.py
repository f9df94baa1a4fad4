"""A folder's record decides what is ours, and what is whole."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gem_stream as gs
from gem_stream.many.recipe import Recipe
from gem_stream.many.record import FILE_NAME, Record
from gem_stream.many.run import BatchRun
from gem_stream.many.workers import InThisThread, choose_workers
from tests.cli.conftest import run  # noqa: F401
from tests.live.support import MINUTES, MockRelay, bodies, fulls
from tests.many.support import (
    WORTHS,
    batch_here,
    cut_copy,
    files_in,
    rows,
    small_match,
    small_matches,
    statuses,
    worths,
)
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated

# ruff: noqa: F811
OUT = Path("out")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def whole():
    return small_match(Path("whole.dem"))


@pytest.fixture
def cut(whole):
    return cut_copy(whole, Path("cut.dem"))


def users_file(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"team": ["mine"], "wins": [3]}), path)
    return path.read_bytes()


@pytest.mark.parametrize("name", ["0-summary.parquet", "summary.parquet"])
def test_a_users_file_among_ours_neither_changes_nor_is_changed(run, whole, name):
    theirs = {OUT / "matches" / name: users_file(OUT / "matches" / name)}
    batch_here(whole, OUT)
    (ours,) = (OUT / "totals").iterdir()
    before = ours.read_bytes()
    theirs[OUT / "totals" / name] = users_file(OUT / "totals" / name)
    (OUT / "totals" / f"._{ours.name}").write_bytes(b"\0\5\26\7 as macOS leaves it")
    done = run("batch", whole, small_match(Path("b.dem"), 2), "-o", OUT, "-r", "ledger", "-j1")
    assert done.code == 0 and f"{OUT / 'totals' / name} is not from this batch" in done.err
    assert ours.read_bytes() == before and theirs == {path: path.read_bytes() for path in theirs}
    done = run("sql", WORTHS, OUT, "--format", "json")
    assert (done.code, [line["match_id"] for line in done.lines]) == (0, [1, 2])


@pytest.mark.parametrize("table", ["totals", "matches"])
def test_an_edited_file_is_neither_queried_nor_replaced_without_force(run, table):
    paths = small_matches(Path("in"), 2)
    batch_here(paths, OUT)
    edited, other = sorted((OUT / table).iterdir())
    theirs, ours = users_file(edited), other.read_bytes()
    done = run("sql", f"SELECT DISTINCT match_id FROM {table}", OUT, "--format", "json")
    assert (done.code, done.json) == (4, {"match_id": 2})
    assert f"{edited} is left out, as it has changed" in done.err
    for _ in "as it was", "touched":
        assert f"no record of writing {edited}" in batch_here(paths, OUT)[0].problem
        assert (edited.read_bytes(), other.read_bytes()) == (theirs, ours)
        os.utime(paths[0], (1, 1))
    assert statuses(batch_here(paths, OUT, force=True)) == ["written"] * 2
    assert worths(OUT) == [(1, 1), (2, 2)] and run("sql", f"FROM {table}", OUT).code == 0


def test_an_edited_file_outlives_a_better_copy(whole, cut):
    batch_here(cut, OUT)
    theirs = users_file(edited := next(OUT.glob("totals/*")))
    with pytest.warns(gs.ResultWarning, match="has been edited"):
        gs.batch(whole, OUT, ["ledger"], executor=InThisThread(), jobs=1)
    assert edited.read_bytes() == theirs


def test_edited_outcomes_stop_the_next_run(whole):
    batch_here(whole, OUT)
    theirs = users_file(edited := OUT / "outcomes" / "outcomes.parquet")
    with pytest.raises(gs.UsageError, match="no record of writing"):
        batch_here(whole, OUT)
    assert edited.read_bytes() == theirs


def test_a_copy_of_the_folder_with_other_times_is_still_ours(run, whole):
    batch_here(whole, OUT)
    for file in OUT.glob("*/*"):
        os.utime(file, (1, 1))
    assert run("sql", WORTHS, OUT).code == 0
    assert statuses(batch_here(whole, OUT)) == ["written"]
    assert {file.stat().st_mtime for file in OUT.glob("totals/*")} == {1}


def test_other_programs_see_in_outcomes_that_a_run_did_not_end():
    def stop(outcome):
        shutil.copytree(OUT, "killed")
        raise KeyboardInterrupt

    paths = [each.resolve() for each in small_matches(Path("in"), 2)]
    batch_here(paths, OUT, ["draft"])
    with pytest.raises(KeyboardInterrupt):
        BatchRun(paths, OUT, Recipe.of(["ledger"])).finish(
            choose_workers(1, None, InThisThread()), stop
        )
    for folder, failures in (OUT, 1), (Path("killed"), 2):
        failed = [row for row in rows(folder, "outcomes") if row["status"] == "failed"]
        assert len(failed) == failures and "was stopped" in failed[0]["problem"]
        batch_here(paths, folder)
        assert [row["status"] for row in rows(folder, "outcomes")] == ["written"] * 2


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_new_rows_keep_the_permissions_of_the_old(whole, cut):
    batch_here(cut, OUT)
    next(OUT.glob("totals/*")).chmod(0o600)
    batch_here(whole, OUT)
    assert [file.stat().st_mode & 0o777 for file in OUT.glob("totals/*")] == [0o600]


def test_a_file_in_the_way_is_replaced_only_with_force(whole):
    theirs = users_file(OUT / "outcomes" / "outcomes.parquet")
    with pytest.raises(gs.UsageError, match="no record of writing"):
        batch_here(whole, OUT)
    assert (OUT / "outcomes" / "outcomes.parquet").read_bytes() == theirs
    (outcome,) = batch_here(whole, OUT, force=True)
    theirs = users_file(file := OUT / "draft" / f"{outcome.match_key}.parquet")
    assert "no record of writing" in batch_here(whole, OUT, ["draft"])[0].problem
    assert file.read_bytes() == theirs
    assert statuses(batch_here(whole, OUT, ["draft"], force=True)) == ["written"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_replay_that_lacks_its_last_bytes_beats_a_complete_log_that_starts_late(run, step):
    match, fragments = simulated(MINUTES), bodies()
    for number in fulls(fragments)[:-2]:
        del fragments[f"{number}/full"]
    with MockRelay(fragments) as relay:
        assert gs.record(relay.url, "late.gemlog").complete
    Path("nearly.dem").write_bytes(match.path.read_bytes()[:-20])
    for path in ["late.gemlog", "nearly.dem"][::step]:
        batch_here(path, OUT, ["items"])
    assert len(rows(OUT, "purchases")) == len(match.truth["tables"]["purchases"])
    assert [row["first_s"] for row in rows(OUT, "matches")] == [None]
    done = run("sql", "SELECT complete, first_s FROM matches", "late.gemlog", "--format", "json")
    assert done.json["complete"] and done.json["first_s"] > 30 and "see first_s" in done.err


def test_a_better_copy_sets_the_worse_one_s_tables_aside_and_says_so(run, whole, cut):
    batch_here(cut, OUT, ["ledger"])
    before = rows(OUT, "totals")
    done = run("batch", whole, "-o", OUT, "-r", "draft", "-j1")
    assert done.code == 0 and "ledger, totals are set aside" in done.err
    assert rows(OUT / ".outdated", "totals") == before and not list(OUT.glob("totals/*"))
    assert [row["complete"] for row in rows(OUT, "matches")] == [True]
    batch_here(small_match(Path("b.dem"), 2), OUT, ["ledger"])
    done = run("sql", WORTHS, OUT)
    assert done.code == 4 and "1 of 2 matches are left out of totals" in done.err
    assert run("sql", WORTHS, OUT, whole).code == 0


def test_a_worse_copy_adds_no_table_and_the_batch_says_so(run, whole, cut):
    batch_here(whole, OUT, ["draft"])
    for _ in "read", "skipped":
        done = run("batch", cut, "-o", OUT, "-r", "ledger", "-j1")
        assert "1 of the inputs added no tables" in done.err and "whole.dem" in done.err
    assert not (OUT / "totals").exists()


def test_a_copy_that_is_cut_after_the_end_leaves_no_table_under_complete(whole):
    Path("nearly.dem").write_bytes(whole.read_bytes()[:-20])
    (first,) = batch_here("nearly.dem", OUT, ["ledger"])
    batch_here(whole, OUT, ["draft"])
    assert first.status == "partial" and not list(OUT.glob("totals/*"))


def test_a_narrowed_log_adds_its_tables_and_replaces_none():
    match = simulated(MINUTES)
    gs.record(match.path, "narrow.gemlog", classes="CDOTAGamerulesProxy")
    batch_here(match.path, OUT, ["ledger"])
    before = rows(OUT, "players"), rows(OUT, "matches")
    assert statuses(batch_here("narrow.gemlog", OUT, ["draft"])) == ["written"]
    assert len(rows(OUT, "draft")) == len(match.truth["tables"]["draft"])
    assert (rows(OUT, "players"), rows(OUT, "matches")) == before
    assert len({file.stem for file in OUT.glob("[!o]*/*.parquet")}) == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_query_answers_from_the_best_copy_wherever_it_is(run, whole, cut, step):
    query = "SELECT complete, (SELECT count(*) FROM totals) AS n FROM matches"
    batch_here(cut, "of_cut"), batch_here(whole, "of_whole")
    for sources in ("of_cut", whole), ("of_whole", cut), ("of_cut", "of_whole"), (cut, whole):
        done = run("sql", query, *sources[::step], "-j1", "--format", "json")
        assert (done.code, done.json) == (0, {"complete": True, "n": 10}), sources


@pytest.mark.parametrize("output", ["in", "in/season"])
def test_a_query_reads_both_the_batch_and_the_replays_in_a_folder(run, output):
    paths = small_matches(Path("in"), 3)
    batch_here(paths[:2], output)
    paths[0].unlink()
    done = run("sql", WORTHS, "in", "-j1", "--format", "json")
    assert (done.code, [line["net_worth"] for line in done.lines]) == (0, [1, 2, 3])


def test_no_command_shares_a_folder_with_a_batch(run, whole, monkeypatch):
    monkeypatch.setattr("gem_stream.many.record._WAIT_S", 0)
    batch_here(whole, OUT)
    with closing(Record(OUT)):
        for arguments in ("batch", whole, "-o"), ("analyze", whole, "-o"), ("sql", WORTHS):
            done = run(*arguments, OUT)
            assert done.code == 2 and "another batch is writing" in done.err


def edit_record(statement):
    with closing(sqlite3.connect(OUT / FILE_NAME)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: edit_record("PRAGMA user_version = 3"), "a later gem-stream"),
        (lambda: edit_record("UPDATE matches SET entry = x'c1'"), "is damaged"),
        (lambda: edit_record("UPDATE inputs SET entry = 7"), "is damaged"),
        (lambda: edit_record("DROP TABLE inputs"), "is damaged"),
        (lambda: os.truncate(OUT / FILE_NAME, 5000), "is damaged"),
        (lambda: (OUT / FILE_NAME).write_text("not a database at all"), "is damaged"),
        (
            lambda: edit_record(
                "UPDATE matches SET entry = CAST(replace(entry, 'totals/', '../als/') AS BLOB)"
            ),
            "outside the folder",
        ),
    ],
)
def test_a_record_that_cannot_be_used_is_named_and_can_be_made_anew(run, whole, harm, message):
    batch_here(whole, OUT)
    harm()
    before = files_in(OUT)
    for arguments in ("batch", whole, "-o"), ("sql", WORTHS):
        done = run(*arguments, OUT)
        assert done.code == 2 and message in done.err
    assert files_in(OUT) == before
    (OUT / FILE_NAME).unlink()
    with pytest.raises(gs.UsageError, match="rows could be written twice"):
        batch_here(whole, OUT)
    assert statuses(batch_here(whole, OUT, force=True)) == ["written"]
    assert worths(OUT) == [(1, 700)]


def test_a_tilde_is_the_home_folder(run, whole, tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert run("batch", whole, "--output=~/season", "-r", "ledger", "-j1").code == 0
    assert run("analyze", whole, "--output=~/tables").code == 0
    assert run("sql", WORTHS, "~/season", "--output=~/a.csv").code == 0
    assert sorted(each.name for each in Path("home").iterdir()) == ["a.csv", "season", "tables"]
    assert not Path("~").exists()


@needs_real_data
def test_no_answer_is_wrong_in_silence_wherever_a_batch_is_killed(run, monkeypatch):
    """What a kill would leave is copied at each change to the folder, as better copies come."""
    reenacted = DATA / "reenacted" / "reenacted.dem.zst"
    wholes, reducers = [REPLAY_2015, REPLAY_2024, reenacted], ["draft"]
    query = "SELECT count(*) AS n FROM matches JOIN players USING (match_key), (FROM draft LIMIT 1)"
    query += " UNION ALL SELECT count(*) FROM draft"
    right = [{"n": 30}, {"n": sum(len(gs.analyze(p, reducers).tables()["draft"]) for p in wholes)}]
    batch_here([cut_copy(p, Path(f"cut-{p.name}"), 0.66) for p in wholes[::2]], OUT, reducers)

    def copying(change):
        def call(*arguments, **options):
            change(*arguments, **options)
            moments.append(shutil.copytree(OUT, f"moment-{next(numbers)}"))

        return call

    moments, numbers = [], itertools.count()
    with monkeypatch.context() as patch:
        patch.setattr(Record, "note", copying(Record.note))
        patch.setattr(os, "replace", copying(os.replace))
        batch_here(wholes, OUT, reducers)
    answers = [run("sql", query, each, "--format", "json") for each in moments]
    assert len(moments) > 15 and answers[0].code == 4 and answers[-1].code == 0
    assert all(done.code == 4 or (done.code, done.lines) == (0, right) for done in answers)
    for each in moments[::4]:
        assert statuses(batch_here(wholes, each, reducers)) == ["written"] * 3
        assert run("sql", query, each, "--format", "json").lines == right
        assert len(rows(Path(each), "draft")) == right[1]["n"]

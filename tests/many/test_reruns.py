"""A second run does only what the first did not."""

import shutil
import sqlite3
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import gem_stream.reducers
import pytest
from gem_stream.reducers import Laning

import gem_stream as gs
from gem_stream.many.journal import FILE_NAME, Journal
from gem_stream.many.recipe import Recipe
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


class Asks(gs.Reducer):
    def __init__(self, ask):
        self.ask = ask

    def start(self):
        return []

    def result(self, state, match):
        return self.ask(match.match_id)


def answering(answer, *, but_for=None):
    """It gives the table `asks`, and fails on one match."""
    return Asks(lambda match_id: [{"answer": answer, "x": 1 / (match_id != but_for)}])


def answers(output):
    return sorted((row["match_id"], row["answer"]) for row in rows(output, "asks"))


def test_what_a_callable_holds_is_noticed(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    files = []
    for answer in 1, 2, 2:
        batch_here(replay, output, [answering(answer)])
        assert answers(output) == [(1, answer)]
        files += [file.stat().st_mtime_ns for file in output.glob("asks/*")]
    assert files[0] != files[1] == files[2]


def test_a_reducer_that_cannot_be_compared_is_never_current():
    reducer = Asks(lambda match_id: globals()["COUNTING"])
    assert Recipe.of([reducer]).digest != Recipe.of([reducer]).digest


def test_an_edit_to_any_of_our_files_is_noticed(tmp_path, monkeypatch):
    for package in gs, gem_stream.reducers:
        before = Recipe.of(["draft"]).digest
        folders = [*package.__path__, str(tmp_path)]
        monkeypatch.setattr(package.__spec__, "submodule_search_locations", folders)
        (tmp_path / "rules.py").write_text("MINUTE = 0")
        first = Recipe.of(["draft"]).digest
        (tmp_path / "rules.py").write_text("MINUTE = 1")
        assert len({before, first, Recipe.of(["draft"]).digest}) == 3


def test_a_match_that_fails_under_new_code_loses_its_place_but_not_its_rows(tmp_path):
    paths, output = small_matches(tmp_path / "in", 3), tmp_path / "out"
    batch_here(paths[2], output, ["ledger"])
    batch_here(paths, output, [answering("old")])
    for failing in 3, 2:
        outcomes = batch_here(paths, output, [answering(f"new {failing}", but_for=failing)])
        assert outcomes[failing - 1].status == "failed"
        assert answers(output) == [(n, f"new {failing}") for n in (1, 2, 3) if n != failing]
        assert worths(output) == [(3, 3)]
    assert [row["match_id"] for row in rows(output, "matches")] == [1, 3]
    assert answers(output / ".outdated") == [(2, "new 3")]
    batch_here(paths, output, [answering("mended")])
    assert answers(output) == [(n, "mended") for n in (1, 2, 3)]
    assert not list(output.glob(".outdated/*/*"))


def test_code_that_fails_on_every_match_changes_no_table(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    batch_here(replay, output, [answering("old")])
    assert statuses(batch_here(replay, output, [answering("new", but_for=1)])) == ["failed"]
    assert answers(output) == [(1, "old")]


def test_a_table_that_a_match_no_longer_gives_drops_its_old_rows(tmp_path):
    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths, output, [answering("old")])
    batch_here(paths, output, [Asks(lambda n: [{"answer": "new"}] if n == 1 else None)])
    assert answers(output) == [(1, "new")]


def test_old_rows_that_were_not_read_again_stay_with_a_warning(tmp_path):
    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths, output, [answering("old")])
    warns = pytest.warns(
        gs.ResultWarning, match="1 of the 2 matches .* rows in asks are from other"
    )
    with ThreadPoolExecutor(1) as executor, warns:
        gs.batch(paths[0], output, [answering("new")], executor=executor)
    assert answers(output) == [(1, "new"), (2, "old")]
    assert ["rows in asks" in (r["warnings"] or "") for r in rows(output, "outcomes")] == [0, 1]


def test_a_folder_of_the_first_release_goes_on(tmp_path):
    """Commit 8551473 made the fixture: `small_matches(2)`, and a batch of the default reducers."""
    with tarfile.open(Path(__file__).with_name("fixtures") / "version-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    output, reducers = tmp_path / "out", ["draft", "lanes", "ledger", "laning"]
    assert statuses(batch_here(small_match(tmp_path / "c.dem", 3), output, reducers)) == ["written"]
    assert worths(output) == [(1, 1), (2, 2), (3, 700)]
    assert sum("other reducers" in (r["warnings"] or "") for r in rows(output, "outcomes")) == 2
    assert statuses(batch_here(tmp_path / "in", output, reducers)) == ["written"] * 2
    assert worths(output) == [(1, 1), (2, 2), (3, 700)]
    assert not any("other reducers" in (r["warnings"] or "") for r in rows(output, "outcomes"))


def test_lists_share_a_schema_though_the_first_are_empty(tmp_path):
    paths, output = small_matches(tmp_path / "in", 4), tmp_path / "out"
    lists = [[], [1], [], [0.5]]
    batch_here(paths, output, [Asks(lambda n: [{"answer": lists[n - 1]}])])
    assert answers(output) == list(enumerate(lists, 1))

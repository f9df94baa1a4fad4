"""A second run does only what the first did not."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import gem_stream.reducers
import pytest
from gem_stream.reducers import Laning

import gem_stream as gs
from gem_stream.many.recipe import Recipe
from gem_stream.many.run import BatchRun
from gem_stream.many.workers import InThisThread, choose_workers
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
    assert file.name in batch_here(replay, output)[0].problem
    file.unlink()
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


def test_a_reducer_with_a_function_among_its_parameters_is_always_run_anew(tmp_path):
    replay, output, calls = small_match(tmp_path / "a.dem"), tmp_path / "out", tmp_path / "calls"
    calls.mkdir()
    reducer = Asks(lambda _: [{"answer": len(list(calls.iterdir()))}])
    for count in 0, 1:
        batch_here(replay, output, [reducer])
        assert answers(output) == [(1, count)]
        (calls / str(count)).touch()


def test_each_table_is_judged_by_its_own_reducer(tmp_path):
    replay, output = small_match(tmp_path / "a.dem"), tmp_path / "out"
    counting = reducer_file(tmp_path, COUNTING)
    batch_here(replay, output, ["ledger", counting])
    batch_here(replay, output, [Laning([60])])
    assert reads(tmp_path) == [1]
    batch_here(replay, output, [counting])
    assert reads(tmp_path) == []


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


def edited(folder, answer):
    return [reducer_file(folder, f'return {{"asks": [{{"answer": {answer!r}}}]}}')]


def test_new_code_renews_the_rows_of_earlier_inputs_even_in_another_type(tmp_path):
    paths, output = small_matches(tmp_path / "in", 3), tmp_path / "out"
    batch_here(paths[:2], output, edited(tmp_path, 1))
    assert statuses(batch_here(paths[2], output, edited(tmp_path, "new"))) == ["written"]
    assert answers(output) == [(n, "new") for n in (1, 2, 3)]
    assert not (output / ".outdated").exists()


def test_old_rows_that_cannot_be_renewed_leave_only_with_force(tmp_path):
    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths, output, edited(tmp_path, "old"))
    paths[1].unlink()
    with pytest.raises(gs.UsageError, match=r"rows in asks .* are gone, such as .*002\.dem"):
        batch_here(paths[0], output, edited(tmp_path, "new"))
    assert answers(output) == [(1, "old"), (2, "old")]
    with ThreadPoolExecutor(1) as executor, pytest.warns(gs.ResultWarning, match="are set aside"):
        gs.batch(paths[0], output, edited(tmp_path, "new"), executor=executor, force=True)
    assert (answers(output), answers(output / ".outdated")) == ([(1, "new")], [(2, "old")])


def test_a_log_can_stand_in_for_a_replay_that_is_gone(tmp_path):
    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths, output, edited(tmp_path, "old"))
    gs.record(paths[1], tmp_path / "in" / "002.gemlog")
    paths[1].unlink()
    batch_here(tmp_path / "in", output, edited(tmp_path, "new"))
    assert answers(output) == [(1, "new"), (2, "new")]


def test_a_run_that_is_stopped_leaves_no_table_with_old_and_new_rows(tmp_path):
    def stop(outcome):
        raise KeyboardInterrupt

    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths, output, edited(tmp_path, "old"))
    run = BatchRun(paths, output, Recipe.of(edited(tmp_path, "new")))
    with pytest.raises(KeyboardInterrupt):
        run.finish(choose_workers(1, None, InThisThread()), stop)
    assert [answer for _, answer in answers(output)] == ["new"]
    with pytest.warns(gs.ResultWarning, match="1 of 2 matches are left out of asks"):
        gs.sql("FROM asks", output)
    batch_here(paths, output, edited(tmp_path, "new"))
    assert answers(output) == [(1, "new"), (2, "new")] and not (output / ".outdated").exists()


def test_a_query_reads_a_named_replay_again_if_other_code_made_its_stored_rows(tmp_path):
    paths, output = small_matches(tmp_path / "in", 2), tmp_path / "out"
    batch_here(paths[0], output, [Laning([60])])
    query = "SELECT DISTINCT reading_s FROM lane_table"
    with pytest.warns(gs.ResultWarning) as said:  # these matches end before 6:00
        assert (60,) in gs.sql(query, output).rows
        assert (60,) not in gs.sql(query, output, paths, jobs=1).rows
    assert not any("different reducers" in str(each.message) for each in said)


def test_lists_share_a_schema_though_the_first_are_empty(tmp_path):
    paths, output = small_matches(tmp_path / "in", 4), tmp_path / "out"
    lists = [[], [1], [], [0.5]]
    batch_here(paths, output, [Asks(lambda n: [{"answer": lists[n - 1]}])])
    assert answers(output) == list(enumerate(lists, 1))

"""One match counts once, and two matches count twice."""

import bz2
import gzip
import itertools
import shutil

import pytest

import gem_stream as gs
from gem_stream.simulator import Match
from tests.log.test_whole_match import without_new_keys
from tests.many.support import batch_here, cut_copy, rows, small_match, statuses, worths
from tests.simulated import simulated


@pytest.mark.parametrize("match_id", [7, 0])
def test_a_copy_a_download_and_a_log_count_once(tmp_path, match_id):
    folder = tmp_path / "in"
    replay = small_match(folder / "a.dem", match_id)
    shutil.copy(replay, folder / "b.dem")
    (folder / "c.dem.bz2").write_bytes(bz2.compress(replay.read_bytes()))
    (folder / "d").write_bytes(gzip.compress(replay.read_bytes()))
    gs.record(replay, folder / "e.gemlog")
    outcomes = batch_here([folder, replay], tmp_path / "out")
    assert sorted(statuses(outcomes)) == ["duplicate"] * 4 + ["written"]
    assert len({outcome.match_key for outcome in outcomes}) == 1
    assert worths(tmp_path / "out") == [(match_id or None, 700)]


@pytest.mark.parametrize("match_id", [7, 0])
def test_matches_with_one_id_or_none_are_kept_apart(tmp_path, match_id):
    folder = tmp_path / "in"
    small_match(folder / "a.dem", match_id, worth=1)
    small_match(folder / "b.dem", match_id, worth=2, horn_after_s=3)
    small_match(folder / "c.dem", match_id, worth=3, hero_ids=range(11, 21))
    small_match(folder / "d.dem", match_id, worth=4, names=list("abcdefghij"))
    outcomes = batch_here(folder, tmp_path / "out")
    assert len({outcome.match_key for outcome in outcomes}) == 4
    assert worths(tmp_path / "out") == [(match_id or None, worth) for worth in (1, 2, 3, 4)]


def test_matches_that_differ_only_in_their_end_are_kept_apart(tmp_path):
    for seconds in 5, 6:
        match = Match()
        match.horn()
        match.run(seconds)
        match.end()
        match.save(tmp_path / f"{seconds}.dem")
    assert statuses(batch_here(tmp_path / "*.dem", tmp_path / "out")) == ["written"] * 2


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_whole_copy_wins_in_any_order(tmp_path, order):
    whole, output = simulated(minutes=2).path, tmp_path / "out"
    in_draft, late = cut_copy(whole, tmp_path / "a", 0.1), cut_copy(whole, tmp_path / "b", 0.9)
    with pytest.warns(gs.ResultWarning, match="cut short"):
        assert gs.analyze(in_draft, []).match.facts.horn_s is None
    paths = [whole, in_draft, late]
    for place in order:
        batch_here(paths[place], output)
    assert [row["complete"] for row in rows(output, "matches")] == [True]
    assert {len(list(folder.iterdir())) for folder in output.glob("[a-z]*")} == {1}
    outcomes = batch_here(paths, output)
    assert statuses(outcomes) == ["written", "duplicate", "duplicate"]
    assert [bool(outcome.problem) for outcome in outcomes] == [False, True, True]


@pytest.mark.parametrize("step", [1, -1])
def test_a_replay_wins_over_its_log_from_before_messages(tmp_path, step):
    replay, log = small_match(tmp_path / "a.dem"), tmp_path / "old.gemlog"
    gs.record(replay, log)
    without_new_keys(log)
    outcomes = batch_here([log, replay][::step], tmp_path / "out")
    assert statuses(outcomes)[::step] == ["duplicate", "written"]

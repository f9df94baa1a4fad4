"""Moments: what they say against the script of a simulated match, and that their ids last."""

from collections import Counter

import pytest

import gem_stream as gs
from gem_stream.engine.registry import ALL_REDUCERS
from gem_stream.output.live import Narrator
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.views import moments_of
from tests.reducers.helpers import records_of, step_by_step, without
from tests.reducers.player_cases import LINA
from tests.reducers.test_kills import KILLS, axe_dies, with_counters
from tests.report.test_built_in_views import Viewed
from tests.simulated import simulated


@pytest.fixture(scope="module")
def moments():
    return moments_of(gs.analyze(simulated().path, ALL_REDUCERS))


def as_it_goes(records, reducers):
    live = gs.Run(reducers)
    for record in records:
        live.take(record)
        if isinstance(record, gs.Batch):
            yield live.analysis()


def test_each_kill_is_one_moment_with_its_players_and_place(moments):
    kills = [each for each in moments if each.group == "kill"]
    truth = simulated().truth["tables"]["kills"]
    assert [each.kind for each in kills] == ["first_blood"] + ["kill"] * (len(truth) - 1)
    for moment, row in zip(kills, truth, strict=True):
        assert moment.slot == row["killer_slot"]
        assert moment.side == ("dire" if row["victim_slot"] < 5 else "radiant")
        assert moment.others == (row["victim_slot"], *row["assists"])
        assert (moment.time_s, moment.x, moment.y) == pytest.approx(
            (row["time_s"], row["x"], row["y"]), abs=0.01
        )


def test_the_kinds_are_specific_and_the_ids_distinct(moments):
    truth, kinds = simulated().truth["tables"], Counter(each.kind for each in moments)
    expected = Counter(row["kind"] for row in truth["objectives"])
    expected.update("pick" if row["is_pick"] else "ban" for row in truth["draft"])
    expected.update(buyback=len(truth["buybacks"]), ward=len(truth["wards"]))
    assert {kind: kinds[kind] for kind in expected} == expected
    assert len({each.id for each in moments}) == len(moments)


def test_a_moment_keeps_its_id_from_when_a_live_match_first_has_it(moments):
    first = {}
    for analysis in as_it_goes(records_of(simulated().path), ALL_REDUCERS):
        first = {each.id: each for each in moments_of(analysis)} | first
    assert any(each.time_s is None for each in first.values())  # before the horn
    assert {i: each.kind for i, each in first.items()} == {each.id: each.kind for each in moments}


def test_a_source_that_starts_late_gives_the_same_ids():
    path, reducers = simulated(3).path, ("kills", "objectives", "chat", "wards", "smokes")
    whole, run = gs.analyze(path, reducers), gs.Run(reducers)
    for record in without(records_of(path), None, whole.match.facts.horn_s + 10):
        run.take(record)
    late, every = (
        [(each.id, each.kind) for each in moments_of(analysis) if (each.time_s or 0) > 15]
        for analysis in (run.analysis(), whole)
    )
    assert len(late) > 5 and late == every and len(moments_of(whole)) > len(late)


def test_first_blood_is_no_kill_though_its_count_comes_a_packet_late():
    script = axe_dies(with_counters(), 10, LINA, timestamp=1010.0)  # a script has its horn at 1000
    script.at(10.1).update(4, {KILLS: 1})
    records = step_by_step(script._records())
    last = None
    told = [Narrator().lines(last := gs.Update(a, last)) for a in as_it_goes(records, ["kills"])]
    assert [line for lines in told for line in lines] == ["  0:10  First blood: Lina kills Axe"]


def test_a_tail_tells_of_a_withdrawn_pick_and_not_of_one_that_moves_up():
    (draft,) = gs.fold(simulated(1).path, "draft")
    columns = {"side": str, "hero_name": str, "hero_id": int, "is_pick": bool}
    axe, lina = ("radiant", "npc_dota_hero_axe", 2, True), (None, LINA, 25, False)
    updates = [None]

    def told(*rows):
        tables = {"draft": gs.Table(columns, rows)}
        result = Viewed(match=draft.match, given=tables, view=draft.views()[0])
        analysis = gs.Analysis(draft.match, [result], [], [("draft", result)])
        updates.append(gs.Update(analysis, updates[-1]))
        return list(Narrator().lines(updates[-1]))

    assert told(axe, lina) == [" Draft  Radiant picks Axe", " Draft  Lina is banned"]
    assert told(lina) == [" Draft  Withdrawn: Radiant picks Axe"]


def test_a_window_tells_only_of_its_own_stretch():
    """The window closes two seconds after a hero's first death."""
    first = next(row for row in simulated().truth["tables"]["kills"] if row["time_s"] > 60)
    start_s, stop_s = first["time_s"] - 1, first["time_s"] + 2.5
    analysis = gs.analyze(simulated().path, [gs.Window("kills", start_s, stop_s)])
    assert [each.others[0] for each in moments_of(analysis)] == [first["victim_slot"]]
    assert any(" 0:02 " in line for line in analysis_lines(analysis))

import pytest
from gem_stream.reducers import Smokes

import gem_stream as gs
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, LINA, LION, SVEN, TINY, ZEUS, cells, kill, six_heroes

ITEM, SMOKE = "item_smoke_of_deceit", "modifier_smoke_of_deceit"


@needs_real_data
def test_smokes_are_gem_dotas():
    theirs = reenacted.gem_dota()["smoke_events"]
    for row, smoke in zip(reenacted.rows("smokes"), theirs, strict=True):
        members = smoke["participants"]
        assert row["hero"] == smoke["activator"]
        assert row["members"] == sorted(each["player_id"] for each in members)
        assert abs(row["time_s"] - smoke["activation_game_time_s"]) < 1
        assert abs(row["end_s"] - max(each["removed_game_time_s"] for each in members)) < 1
        early = (m["modifier_duration_s"] - m["modifier_elapsed_duration_s"] for m in members)
        assert row["is_broken"] == (max(early) > 0.25)


def test_a_smoke_runs_out_or_breaks_and_finds_its_fight():
    script = six_heroes()
    for user, target in (AXE, AXE), (AXE, LINA), (SVEN, SVEN):
        script.combat(
            "MODIFIER_ADD", attacker=user, target=target, inflictor=SMOKE, modifier_duration=45
        )
    script.combat("ITEM", attacker=AXE, inflictor=ITEM).combat(
        "ITEM", attacker=SVEN, inflictor=ITEM
    )
    script.at(10).combat("MODIFIER_REMOVE", target=LINA, inflictor=SMOKE)
    columns = "slot", "members", "end_s", "is_broken", "fight"
    assert cells(script, Smokes(), "smokes", *columns) == [
        (0, [0, 1], None, True, None),
        (5, [5], None, None, None),
    ]
    script.at(45).combat("MODIFIER_REMOVE", target=AXE, inflictor=SMOKE)
    script.combat("MODIFIER_REMOVE", target=SVEN, inflictor=SMOKE)
    kill(script.at(60), AXE, LION).at(61).combat("ITEM", attacker=LINA, inflictor=ITEM)
    assert cells(script, Smokes(), "smokes", *columns) == [
        (0, [0, 1], 45, True, 1),
        (5, [5], 45, False, 1),
        (1, [], None, None, None),
    ]


def test_modifiers_that_come_a_packet_before_the_use_are_the_new_smokes():
    script, smoke = six_heroes(), {"attacker": AXE, "inflictor": SMOKE, "modifier_duration": 45}
    for time_s, friend in (1, LINA), (20, ZEUS):
        script.at(time_s).combat("MODIFIER_ADD", target=AXE, **smoke)
        script.combat("MODIFIER_ADD", target=friend, **smoke)
        script.at(time_s + 0.1).combat("ITEM", attacker=AXE, inflictor=ITEM)
    assert cells(script, Smokes(), "smokes", "members") == [([0, 1],), ([0, 2],)]


def test_a_smoke_counts_its_sides_kills_and_deaths_for_a_minute():
    script = kill(six_heroes(), AXE, SVEN).at(10).combat("ITEM", attacker=AXE, inflictor=ITEM)
    for time_s, killer, victim in (20, LION, AXE), (22, LION, LINA), (69, ZEUS, LION):
        kill(script.at(time_s), killer, victim)
    kill(script.at(71), TINY, ZEUS).at(100).combat("ITEM", attacker=AXE, inflictor=ITEM)
    assert cells(script, Smokes(), "smokes", "kills", "deaths") == [(1, 2), (0, 0)]
    with pytest.warns(gs.ResultWarning):
        outcomes = cells(script.at(130).gap(), Smokes(), "smokes", "kills", "deaths")
    assert outcomes == [(1, 2), (None, None)]

from gem_stream.reducers import Smokes

from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, LINA, LION, SVEN, cells, kill, six_heroes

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

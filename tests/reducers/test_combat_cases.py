"""Small matches whose deaths, buybacks and smokes are easy to get wrong."""

import pytest

import gem_stream as gs
from tests.real_data import DATA, needs_real_data
from tests.reducers.helpers import run, step_by_step
from tests.reducers.player_cases import cells
from tests.reducers.scripts import AXE, LINA, SVEN, kill, six_heroes

BEAR = "npc_dota_lone_druid_bear4"
CASES = [
    ("log-entries-come-late", "kills", "kills", "net_worth gold_lost", [(4000, 100)]),
    ("buyback-not-logged", "kills", "buybacks", "time_s slot cost", [(15, 6, 410), (18, 1, 730)]),
    ("first-blood-traded", "kills", "kills", "victim_slot is_first_blood", [(6, True), (1, False)]),
    ("smoke-late-joiner", "smokes", "smokes", "members end_s", [([1, 2, 4], 40)]),
    ("name-comes-late", "smokes", "smokes", "members is_broken", [([0, 1], True)]),
    ("spirit-bear", "kills", "kills", "victim", []),
    ("spirit-bear", "damage", "damage", "slot target target_slot", [(5, BEAR, None)]),
    ("spirit-bear", "damage", "biggest_hits", "slot", []),
    ("meepo-dies-once", "kills", "kills", "victim_slot killer", [(0, "npc_dota_hero_juggernaut")]),
    ("two-rubicks", "kills", "kills", "time_s victim_slot", [(20, 2)]),
]


def results(case, reducer):
    """From the file, and from a stream that is cut at each packet."""
    path = DATA / "cases" / f"{case}.dem.zst"
    records = gs.open(path).records(gs.Run([reducer]).demand)
    return *gs.fold(path, reducer), *run(step_by_step(records), reducer)


@needs_real_data
@pytest.mark.parametrize(("case", "reducer", "table", "columns", "expected"), CASES)
def test_a_case_gives_its_right_value(case, reducer, table, columns, expected):
    for result in results(case, reducer):
        assert cells(result, table, *columns.split()) == expected


@needs_real_data
def test_a_fight_counts_a_buyback_that_the_log_lacks():
    for result in results("buyback-not-logged", "fights"):
        parts = cells(result, "fight_players", "slot", "buybacks")
        assert sorted(part for part in parts if part[1]) == [(1, 1), (6, 1)]


def test_the_bear_is_no_hero_in_a_fight():
    script, hit = six_heroes(), {"is_target_hero": True, "value": 100}
    for kind, target in ("DAMAGE", BEAR), ("HEAL", BEAR), ("DAMAGE", SVEN):
        script.combat(kind, attacker=AXE, target=target, **hit)
    kill(kill(script, AXE, BEAR), AXE, SVEN)
    (result,) = gs.fold(script.stream(), "fights")
    assert cells(result, "fight_players", "kills", "damage", "healing")[0] == (1, 100, 0)


def test_nothing_after_the_end_counts():
    def play(script):
        script.combat("DAMAGE", attacker=AXE, target=SVEN, is_target_hero=True, value=9)
        script.combat("ITEM", attacker=LINA, inflictor="item_smoke_of_deceit")
        script.combat("GOLD", target=AXE, value=5).combat("DEATH", target="npc_dota_courier")
        script.message("SpectatorPlayerUnitOrders", entindex=20, order_type=1)
        return kill(script, AXE, SVEN)

    script = six_heroes().create(20, "CDOTAPlayerController", {"m_nPlayerID": 0})
    reducers = "kills", "damage", "fights", "smokes", "objectives", "activity", "income"
    at_the_end = gs.analyze(play(script.at(5)).at(10).end().stream(), reducers).tables()
    assert gs.analyze(play(script.at(30)).at(200).stream(), reducers).tables() == at_the_end


def test_numbers_that_are_newer_than_we_are_show_as_they_are():
    script = six_heroes().combat("GOLD", target=AXE, value=5, gold_reason=99)
    script.combat("XP", target=AXE, value=7, xp_reason=98).message("ChatEvent", type=997)
    income, objectives = gs.fold(script.stream(), "income", "objectives")
    assert cells(income, "gold_reasons", "reason", "amount") == [("reason_99", 5)]
    assert cells(income, "xp_reasons", "reason", "amount") == [("reason_98", 7)]
    assert cells(objectives, "notices", "type") == [("997",)]


def test_a_damage_type_is_given_by_name_or_else_by_number():
    class Hits(gs.Reducer):
        selection = gs.Selection(combat="DAMAGE")
        columns = {"type": gs.DamageType}

        def fold(self, rows, batch):
            rows.extend(type=batch.combat.damage_type)

    script = six_heroes()
    for number in 1, 2, 4, 64:
        script.combat("DAMAGE", damage_type=number)
    (table,) = gs.fold(script.stream(), Hits())
    assert [row["type"] for row in table] == ["physical", "magical", "pure", "64"]

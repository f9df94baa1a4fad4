import gzip
import json

import numpy as np
import pytest
from gem_stream.reducers import States, Verify, WinChance
from msgspec.structs import replace

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.helpers import records_of, run
from tests.reducers.scripts import cells, six_heroes
from tests.simulated import simulated

NOW, GRAPH = "m_fRadiantWinProbability", "CDOTASpectatorGraphManagerProxy"


def peers_entities(replay):
    lines = gzip.decompress(replay.with_suffix(".entities.jsonl.gz").read_bytes()).splitlines()
    return {each["index"]: each["fields"] for each in map(json.loads, lines)}


@needs_real_data
def test_states_equal_the_independent_values_of_2015():
    (result,) = run(records_of(REPLAY_2015), States())
    ours = {(row["time_s"], row["slot"]): row for row in result.tables()["player_states"]}
    theirs = map(json.loads, REPLAY_2015.with_suffix(".minutes.jsonl").read_text().splitlines())
    zero, seen = gs.whole_second(result.match.facts.horn_s), set()
    for true in (each for each in theirs if each["entity"] is not None and each["state"] < 6):
        key = gs.whole_second(true["game_time"]) - zero, true["player"]
        if key in seen:  # a pause holds several snapshots
            continue
        seen.add(key)
        row = ours[key]
        assert (row["x"], row["y"]) == pytest.approx((true["x"], true["y"]), abs=0.01)
        assert row["is_alive"] == (true["life_state"] == 0) == (row["health"] > 0)
        assert row["gold"] == true["reliable_gold"] + true["unreliable_gold"]
        assert all(row[name] == true[name] for name in ("hero", "level", "xp", "net_worth"))
        assert row["buyback_cost"] is None  # the formula is younger than this build
    assert seen == ours.keys() and len(seen) > 500
    waits = [row["respawn_s"] for row in ours.values() if not row["is_alive"]]
    assert len(waits) > 20 and all(0 < each < 150 for each in waits)


@needs_real_data
def test_health_mana_and_items_equal_the_independent_values_of_2024():
    (result,) = run(records_of(REPLAY_2024), States())
    fields, rows = peers_entities(REPLAY_2024), list(result.tables()["player_states"])[-10:]
    for player, row in zip(result.match.players, rows, strict=True):
        true = fields[player.entity]
        held = [true[f"m_hItems.{at:04}"] for at in range(6)]
        assert (row["health"], row["max_health"]) == (true["m_iHealth"], true["m_iMaxHealth"])
        assert row["mana"] == pytest.approx(true["m_flMana"], abs=0.06)
        assert row["max_mana"] == pytest.approx(true["m_flMaxMana"], abs=0.06)
        assert len(row["items"]) == sum(handle != 0xFFFFFF for handle in held)
        assert row["is_seen"] is False and row["time_s"] is None


def purse(**figures):
    return {f"m_vecDataTeam.0000.m_{name}": value for name, value in figures.items()}


def with_purse(net_worth=13_000, gold=1500, hero="axe"):
    money = purse(iNetWorth=net_worth, iReliableGold=0, iUnreliableGold=gold)
    rest = purse(iGoldSpentOnBuybacks=0, flBuybackCooldownTime=0.0)
    return Script().create(1, "CDOTA_DataRadiant", money | rest).hero(2, 0, hero)


def buyback(script):
    return cells(script, States(), "player_states", "buyback_cost", "can_buy_back")


@needs_real_data
@pytest.mark.parametrize("name", ["2021-roshan-dead", "2024-pregame", "2025-midgame"])
def test_the_cost_of_a_buyback_is_what_the_real_client_posts(name):
    post = json.loads((DATA / "gsi" / f"spectator-{name}.json").read_bytes())
    for key, player in post["player"]["team2"].items():
        ((cost, _),) = buyback(with_purse(player["net_worth"]))
        assert cost == post["hero"]["team2"][key]["buyback_cost"]


def test_a_buyback_needs_the_gold_and_the_end_of_its_cooldown():
    script = with_purse(gold=1199).at(1).update(1, purse(iReliableGold=1))
    script.at(2).update(1, purse(flBuybackCooldownTime=1003.0)).at(3)
    assert buyback(script) == [(1200, False), (1200, True), (1200, False), (1200, True)]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize("delay_s", [0, 0.07])
@pytest.mark.parametrize(("paid", "status"), [(1200, "agrees"), (1283, "unexpected")])
def test_the_formula_is_held_against_the_matchs_own_buybacks(paid, status, delay_s):
    """1,283 is the price of 2020, with a twelfth. The net worth may fall a packet early."""
    script = with_purse().at(1).update(1, purse(iNetWorth=13_000 - paid))
    (script.at(1 + delay_s) if delay_s else script).update(1, purse(iGoldSpentOnBuybacks=paid))
    analysis = gs.analyze(script.stream(), [States(), Verify()])
    checks = {row["name"]: row["status"] for row in analysis.tables()["verify"]}
    is_null = {row["buyback_cost"] is None for row in analysis.tables()["player_states"]}
    assert checks["buyback_cost"] == status
    assert is_null == {status == "unexpected"} == {"contradict" in " ".join(analysis.warnings)}


@pytest.mark.parametrize(
    ("match_id", "hero", "buys_back", "cost"),
    [
        (5_577_826_316, "axe", False, None),  # of 2020, when it was a twelfth
        (5_577_826_316, "axe", True, 1200),
        (8_216_547_976, "axe", False, 1200),
        (8_216_547_976, "doom_bringer", False, None),  # of patch 7.38
        (8_216_547_976, "doom_bringer", True, 1200),
        (8_913_204_102, "doom_bringer", False, 1200),
    ],
)
def test_the_cost_is_null_where_the_patch_may_have_had_another(match_id, hero, buys_back, cost):
    script = with_purse(hero=hero).at(1).update(1, purse(iGoldSpentOnBuybacks=1200 * buys_back))
    records = [
        replace(r, facts=replace(r.facts, match_id=match_id)) if isinstance(r, gs.Batch) else r
        for r in script.stream().records(gs.Run([States()]).demand)
    ]
    (result,) = run(records, States())
    assert {row["buyback_cost"] for row in result.tables()["player_states"]} == {cost}
    assert ("can_buy_back are null in slots 0" in "".join(result.warnings)) == (cost is None)


def test_a_source_with_few_fields_gives_those_and_names_the_others():
    (result,) = gs.fold(six_heroes().at(1).stream(), States())
    assert len(result.tables()["player_states"]) == 12
    assert "does not tell is_alive, respawn_s, health" in result.warnings[0]


def test_the_array_has_the_tables_values():
    path, truth = simulated(3, 4)
    (result,) = gs.fold(path, States(every_s=10))
    array, rows = result.to_numpy(["gold", "is_alive"]), truth["tables"]["player_states"]
    true = [[row["gold"], row["is_alive"]] for row in rows if row["time_s"] % 10 == 0]
    assert array.dtype == np.float32 and array.reshape(-1, 2).tolist() == true
    assert result.to_numpy().shape == (len(result.seconds), 10, len(result.features))
    with pytest.raises(gs.UsageError, match="'items' is no feature"):
        result.to_numpy(["items"])


def graph(*percents):
    points = {f"m_rgRadiantWinChance.{at:04}": each for at, each in enumerate(percents)}
    times = {"m_flTotalEarnedGoldStartTime": 1000.0, "m_flTotalEarnedGoldEndTime": 1060.0}
    return {f"m_pGraphManager.{name}": value for name, value in (points | times).items()}


def test_the_win_chance_starts_with_the_first_estimate():
    script = Script().create(1, "CDOTA_DataSpectator", {NOW: 0.0}).create(2, GRAPH, graph(50, 60))
    for second, chance in enumerate([0.5, 0.5, 0.25, 0.0], 1):
        script.at(second).update(1, {NOW: chance})
    found = cells(script, WinChance(), "win_chance", "time_s", "radiant")
    assert found == [(1, 0.5), (3, 0.25), (4, 0)]


@pytest.mark.parametrize("now", [0.0, 55.0])
def test_without_a_running_estimate_the_graph_stands_in(now):
    script = Script().at(60).create(1, "CDOTA_DataSpectator", {NOW: now})
    found = cells(
        script.create(2, GRAPH, graph(50, 40, 0)), WinChance(), "win_chance", "time_s", "radiant"
    )
    assert found == [(0, 0.5), (30, 0.4), (60, 0)]


@needs_real_data
@pytest.mark.parametrize("replay", [REPLAY_2024, REPLAY_2015])
def test_a_replay_with_zeros_or_no_field_has_no_win_chance(replay):
    (result,) = gs.fold(replay, WinChance())
    assert not result.tables() and "no table win_chance" in result.warnings[0]


@pytest.mark.slow
def test_the_laws():
    names = "states", "cooldowns", "recaps", "disables", "win_chance", "objectives"
    check_laws([*map(gs.load_reducer, names)], simulated().path)

"""OpenDota's document: against its parser, its real results, and scripted matches."""

import gzip
import json
import re
import warnings
from functools import cache

import pytest
from gem_stream.reducers import OpenDota, Verify
from gem_stream.reducers.opendota.keys.derived import with_derived_keys

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers import reenacted
from tests.reducers.helpers import records_of, run, step_by_step
from tests.reducers.scripts import AXE, LINA, SVEN, kill, six_heroes
from tests.simulated import simulated

DERIVED = """
    radiant_win start_time duration cluster lobby_type game_mode isRadiant win lose total_gold
    total_xp kills_per_min kda abandons neutral_kills tower_kills courier_kills lane_kills
    hero_kills observer_kills sentry_kills roshan_kills necronomicon_kills ancient_kills
    buyback_count observer_uses sentry_uses lane_efficiency lane_efficiency_pct lane lane_role
    is_roaming purchase_time first_purchase_time item_win item_usage purchase_ward_observer
    purchase_ward_sentry purchase_tpscroll purchase_rapier purchase_gem actions_per_min
    life_state_dead
""".split()  # noqa: SIM905
BEAR = "npc_dota_lone_druid_bear4"
SWINGS = "throw", "loss", "comeback", "stomp"


def document(source, until=None):
    with warnings.catch_warnings(action="ignore", category=gs.ResultWarning):
        (result,) = gs.fold(source, OpenDota(), until=until)
    return result.to_dict()


def reenacted_document():
    return json.loads(reenacted.rows("opendota")[0]["document"])


@cache
def real_matches():
    with gzip.open(DATA / "opendota" / "results.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def only(keys, names):
    return {name: keys[name] for name in names if keys.get(name) is not None}


def without(keys, names):
    return only(keys, keys.keys() - {*names})


@needs_real_data
def test_it_equals_the_parsers_result_in_every_key():
    ours, theirs = reenacted_document(), reenacted.opendota()
    assert theirs["match_id"] == 0 and ours["match_id"] == 5575832309
    shared = theirs.keys() - {"match_id", "players"}
    assert {key: ours[key] for key in shared} == {key: theirs[key] for key in shared}
    for our, their in zip(ours["players"], theirs["players"], strict=True):
        log = [row for row in their["purchase_log"] if row["key"] != "ward_dispenser"]
        served = their | {"pings": their["pings"].get("0"), "purchase_log": log}
        assert {key: our.get(key) for key in served} == served


@needs_real_data
@pytest.mark.parametrize("number", range(22))
def test_derived_keys_equal_the_real_ones(number):
    real = real_matches()[number]
    heroes = json.loads((DATA / "opendota" / "heroes.json").read_bytes())
    given = without(real, SWINGS) | {"players": [without(p, DERIVED) for p in real["players"]]}
    ours = with_derived_keys(given, [heroes[str(p["hero_id"])]["name"] for p in real["players"]])
    assert only(ours, SWINGS) == only(real, SWINGS)
    for our, their in zip(ours["players"], real["players"], strict=True):
        if real["version"] == 21:  # it rounded down, and did not know one camp of ancients
            newer = (n for unit, n in their["killed"].items() if re.search("ice_sh|frostb", unit))
            our |= {"kda": int(our["kda"]), "ancient_kills": our["ancient_kills"] - sum(newer)}
        # As text, so that 2 is not 2.0 and 1 is not true.
        assert json.dumps(only(our, DERIVED), sort_keys=True) == json.dumps(
            only(their, DERIVED), sort_keys=True
        )


def shapes(value, path=(), is_record=True):
    """Each path with its type. A table's keys, such as units' names, are all `*`."""
    if isinstance(value, list):
        return {(path, "list")}.union(*(shapes(each, path) for each in value))
    if isinstance(value, dict):
        inner = (
            shapes(each, (*path, key if is_record else "*"), key == "max_hero_hit")
            for key, each in value.items()
        )
        return {(path, "dict")}.union(*inner)
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


VALVES = {  # the summary's fields that the reenacted match lacks, by OpenDota's key
    **{name: name for name in ("series_id", "series_type", "cluster", "match_seq_num")},
    **{f"{side}_team_complete": f"{side}_team_complete" for side in ("radiant", "dire")},
    **{f"{side}_logo": f"{side}_team_logo" for side in ("radiant", "dire")},
    "flags": "match_flags",
    "start_time": "starttime",
}
BUFFS = "permanent_buffs", "aghanims_scepter", "aghanims_shard", "moonshard"


def with_summary_of(real):
    script = Script()
    for slot in range(10):
        script.hero(slot + 1, slot, f"hero{slot}")
    players = [
        only(player, ("player_slot", "party_id", "permanent_buffs"))
        | {"selected_facet": player["hero_variant"]}
        for player in real["players"]
    ]
    fields = {field: real[key] for key, field in VALVES.items()}
    return document(script.end().message("MatchDetails", players=players, **fields).stream())


@needs_real_data
@pytest.mark.parametrize("number", [0, 1])
def test_valves_keys_come_from_the_summary(number):
    real = real_matches()[number]
    ours, keys = with_summary_of(real), ("party_id", "party_size", "hero_variant", *BUFFS)
    assert only(ours, VALVES) == only(real, VALVES)
    assert [only(p, keys) for p in ours["players"]] == [only(p, keys) for p in real["players"]]


@needs_real_data
def test_types_and_shapes_equal_those_of_the_two_newest_matches():
    june_2026, august_2025 = newest = real_matches()[:2]
    ours = shapes([reenacted_document(), with_summary_of(june_2026)])

    def names(found):
        return {".".join(path).removesuffix(".*") for path, _ in found}

    assert names(shapes([june_2026]) - ours) == {
        *("patch", "region", "players.patch", "players.region"),  # from OpenDota's own tables
        *("players.purchase_gem", "players.purchase_rapier"),  # nobody bought one in ours
    }
    assert shapes([august_2025 | {"draft_timings": []}]) - shapes([june_2026]) - ours == {
        (("objectives", "key"), "number"),  # OpenDota has since made these two text
        (("players", "runes_log", "key"), "number"),
        (("players", "max_hero_hit", "inflictor"), "NoneType"),  # and leaves these two out
        (("players", "neutral_item_history", "item_neutral"), "NoneType"),
    }
    newer = "networth_t", "camps_stacked_t", "hero_damage_t", "hero_healing_t", "position_est"
    assert names(ours - shapes(newest)) == {
        *("all_word_counts", "my_word_counts", "cosmetics", "players.account_id"),  # removed there
        *(f"players.{key}" for key in (*newer, "deaths_log", "kills_log.smoke")),
        *(f"players.deaths_log.{key}" for key in ("time", "key", "gold_lost", "time_dead")),
        # Nobody there is tracked or disconnects. The parser's result holds the shapes of these.
        *("players.kills_log.tracked_death", "players.kills_log.tracked_sourcename"),
        *(f"players.connection_log.{key}" for key in ("time", "type", "event")),
        *(f"players.connection_log{key}" for key in ("", ".slot", ".player_slot")),
    }


def test_positions_go_by_farm_and_then_by_lane():
    def player(slot, farm, lane_role):
        series = dict.fromkeys(("gold_t", "lh_t"), [farm] * 13)
        return {"player_slot": slot, "lane_role": lane_role, "purchase_log": [], **series}

    team = [(10, 1), (50, 3), (40, 3), (20, 3), (30, 2)]
    players = [player(slot, *each) for slot, each in enumerate(team)]
    found = with_derived_keys({"players": players}, [None] * 5)["players"]
    assert [each["position_est"] for each in found] == [5, 3, 1, 4, 2]


def test_words_are_counted_without_case_or_signs():
    script = six_heroes().at(1).combat("DAMAGE")
    for text in "GG, wp!", "gg 123 go-go":
        script.message("ChatMessage", source_player_id=0, channel_type=11, message_text=text)
    assert document(script.stream())["all_word_counts"] == {"gg": 2, "wp": 1, "go-go": 1}


def test_who_is_credited_with_which_death():
    script = six_heroes()
    kill(script.at(2), AXE, AXE)
    kill(script.at(4), LINA, AXE)  # a deny
    kill(script.at(6), "npc_dota_badguys_tower1_mid", AXE)
    kill(script.at(8), SVEN, AXE, will_reincarnate=True)
    kill(script.at(10), AXE, AXE, is_attacker_illusion=True, damage_source=SVEN)
    kill(script.at(12), SVEN, AXE, is_target_illusion=True)
    axe, lina, _, sven, *_ = document(script.stream())["players"]
    assert [row["time"] for row in axe["deaths_log"]] == [2, 4, 6, 10] and axe["kills_log"] == []
    assert axe["killed_by"] == {LINA: 1, "npc_dota_badguys_tower1_mid": 1, SVEN: 1}
    assert lina["kills_log"] == [{"time": 4, "key": AXE}]
    assert sven["kills_log"] == [{"time": 10, "key": AXE}]
    assert sven["killed"] == {AXE: 1, f"illusion_{AXE}": 1}


def test_a_kill_from_smoke_or_under_track_is_marked():
    script, real = six_heroes(), {"is_target_hero": True}
    smoke = {"target": AXE, "inflictor": "modifier_smoke_of_deceit", **real}
    track = {"attacker": LINA, "target": SVEN, "inflictor": "modifier_bounty_hunter_track", **real}
    script.at(1).combat("MODIFIER_ADD", **smoke).combat("MODIFIER_ADD", **track)
    script.at(2).combat("MODIFIER_REMOVE", **smoke)
    kill(script.at(32), AXE, SVEN).combat("MODIFIER_REMOVE", **track)
    kill(script.at(34), AXE, SVEN)
    assert document(script.stream())["players"][0]["kills_log"] == [
        {"time": 32, "key": SVEN, "smoke": True, "tracked_death": True, "tracked_sourcename": LINA},
        {"time": 34, "key": SVEN},
    ]


def case(name):
    """Its document, which must be the same from a stream that is cut at each packet."""
    path = DATA / "cases" / f"{name}.dem.zst"
    (result,) = run(step_by_step(records_of(path)), OpenDota())
    assert result.to_dict() == document(path)
    return result.to_dict()


@needs_real_data
def test_lone_druids_bear_is_a_hero_as_at_opendota():
    drow = case("spirit-bear")["players"][5]
    assert (drow["killed"], drow["kills_log"]) == ({BEAR: 1}, [{"time": 1, "key": BEAR}])
    assert drow["damage_targets"] == {"null": {BEAR: 500}}
    assert (drow["hero_hits"], drow["damage_inflictor"]) == ({"null": 1}, {"null": 500})
    assert drow["hero_kills"] == 0


def test_a_bear_is_a_target_of_spells_and_its_own_end_is_no_kill():
    script = six_heroes().at(1)
    script.combat("DAMAGE", attacker=SVEN, target=BEAR, is_target_hero=True, value=9)
    script.combat("ABILITY", attacker=SVEN, target=BEAR, inflictor="sven_storm_bolt")
    kill(script.at(2), BEAR, BEAR, damage_source=AXE)
    axe, _, _, sven, *_ = document(script.stream())["players"]
    assert sven["ability_targets"] == {"sven_storm_bolt": {BEAR: 1}}
    assert (axe["killed"], axe["kills_log"]) == ({}, [])


@needs_real_data
def test_a_refund_counts_and_an_unlogged_buyback_does_not():
    assert case("gem-refunded")["players"][4]["purchase_gem"] == 3
    players = case("buyback-not-logged")["players"]
    assert (players[6]["buyback_count"], players[1]["buyback_count"]) == (1, 0)


def test_starting_items_come_from_eight_places():
    script = Script().at(-95).create(30, "CWorld").at(-90)
    for place in range(9):
        script.create(10 + place, "CDOTA_Item", name="item_branches" if place < 8 else "item_tango")
    script.hero(1, 0, "axe", {f"m_hItems.{n:04}": script.handle(10 + n) for n in range(9)})
    script.at(-89).at(0).combat("DAMAGE")
    assert document(script.stream())["players"][0]["purchase"] == {"branches": 8}


def test_logs_go_on_after_the_match_and_samples_do_not():
    path, truth = simulated()
    found, last_s = document(path), truth["match"]["last_s"]
    standing = [row for row in truth["tables"]["wards"] if row["end_s"] is None]
    ends = [row["time_s"] + {"observer": 360, "sentry": 420}[row["kind"]] for row in standing]
    logs = [player[f"{kind}_left_log"] for player in found["players"] for kind in ("obs", "sen")]
    late = sorted(row["time"] for log in logs for row in log if row["time"] > found["duration"] + 1)
    assert late and late == pytest.approx([end for end in ends if end <= last_s], abs=1)
    assert found["chat"][-1]["time"] > found["duration"]
    for player in found["players"]:
        assert sum(player["life_state"].values()) - found["duration"] in (0, 1, 2)


def test_a_respawn_after_the_match_gives_no_time_dead():
    script = six_heroes()
    for index, hero, second in (1, AXE, 1), (2, LINA, 2):
        kill(script.at(second), SVEN, hero).update(index, {"m_lifeState": 2})
    script.at(3).update(1, {"m_lifeState": 0}).at(4).end().at(5).update(2, {"m_lifeState": 0})
    axe, lina, *_ = document(script.stream())["players"]
    assert [each["deaths_log"][0].get("time_dead") for each in (axe, lina)] == [2, None]


def test_without_a_summary_the_entities_and_the_log_tell_what_they_can():
    script = Script().hero(1, 0, "axe", {"m_iHeroFacetKey": 2 << 32 | 3})
    for name in "goodguys_tower2_mid", "goodguys_range_rax_top", "badguys_tower4":
        script.at(1).combat("DEATH", target=f"npc_dota_{name}")
    found = document(script.at(2).end(gs.DIRE).stream())
    assert (found["tower_status_radiant"], found["barracks_status_radiant"]) == (2047 - 16, 63 - 2)
    assert (found["radiant_win"], found["players"][0]["hero_variant"]) == (False, 3)
    assert not found.keys() & {"tower_status_dire", "start_time"}  # which of the two fell?


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (kill(six_heroes().at(1), AXE, SVEN).at(9).gap(), "the source has a gap"),
        (kill(six_heroes(90).at(91), AXE, SVEN), "the match's start is not seen"),
        (six_heroes().at(1), "the source has no combat log"),
    ],
)
def test_a_sum_of_only_a_part_of_the_match_is_absent(script, cause):
    with warnings.catch_warnings(action="ignore", category=gs.ResultWarning):
        (result,) = gs.fold(script.stream(), OpenDota())
    found = result.to_dict()
    assert not {*found, *found["players"][0]} & {"kills_log", "damage", "teamfights", "chat"}
    assert [text for text in result.warnings if text.startswith("OpenDota") and cause in text]


@needs_real_data
def test_the_real_replays_give_what_they_have_and_no_more():
    old, early = document(REPLAY_2015), document(REPLAY_2024)
    assert (old["match_id"], old["radiant_win"]) == (1527508089, True)
    assert not {*old, *old["players"][0]} & {"chat", "gold_t", "obs_log", "killed", "picks_bans"}
    assert early["match_id"] == 7518690009 and early["players"][0]["net_worth"] == 830
    assert not {*early, *early["players"][0]} & {"radiant_win", "duration", "purchase", "gold_t"}


def test_a_match_in_progress_gives_the_start_of_the_whole():
    path, truth = simulated()
    whole, so_far = document(path), document(path, until="5:30")
    assert not so_far.keys() & {"radiant_win", "duration"}
    for slot, (now, last) in enumerate(zip(so_far["players"], whole["players"], strict=True)):
        ledger = [row["earned_gold"] for row in truth["tables"]["ledger"] if row["slot"] == slot]
        assert (now["gold_t"], last["gold_t"]) == (ledger[:6], ledger)
        for log in "kills_log", "purchase_log", "obs_log":
            assert now[log] == [row for row in last[log] if row["time"] <= 330]


def test_a_log_gives_the_document_of_its_replay(tmp_path):
    path = simulated(3, 4).path
    gs.record(path, tmp_path / "a.gemlog")
    assert document(tmp_path / "a.gemlog") == document(path)


def test_the_laws_hold_on_a_script():
    script = kill(six_heroes().at(1), AXE, SVEN).update(6, {"m_lifeState": 1})
    script.at(2).combat("MULTIKILL", attacker=AXE, value=2).at(3).end()
    script.message("MatchDetails", duration=3, players=[{"player_slot": 0, "kills": 1}])
    check_laws([OpenDota(), Verify()], script.stream(), new_process=False)


@pytest.mark.slow
def test_the_laws_hold_on_a_simulated_match():
    check_laws([OpenDota(), Verify()], simulated().path)


@needs_real_data
@pytest.mark.slow
def test_the_laws_hold_on_the_reenacted_match():
    check_laws([OpenDota(), Verify()], reenacted.REPLAY)

"""Matches in which a hero's name or OpenDota's map would mislead."""

import gzip
import json

import pytest
from gem_stream.reducers import Laning
from gem_stream.reducers.lanes.rules import grid_area_at

import gem_stream as gs
from gem_stream.testing import check_laws
from tests.real_data import DATA, REPLAY_2024, needs_real_data
from tests.reducers.helpers import (
    BOT,
    MID,
    TOP,
    at_the_horn,
    new_match,
    play,
    records_of,
    run,
    step_by_step,
)

MEEPO, RUBICK, ARC_WARDEN = 82, 86, 113
OTHERS = [3, 4, 5, 6, 7, 8, 9, 11]


def case(name, *reducers):
    """The results from the file, which a stream that is cut at each packet must give too."""
    path = DATA / "cases" / f"{name}.dem.zst"
    results, cut = gs.fold(path, *reducers), run(step_by_step(records_of(path)), *reducers)
    assert [each.tables() for each in results] == [each.tables() for each in cut]
    return results


def events(laning):
    return [(e.time_s, e.kind, e.lane, e.from_lane) for e in laning.lane_events]


@needs_real_data
def test_the_shared_cases():
    (meepo,), (rubicks,) = case("meepo-dies-once", "laning"), case("two-rubicks", "laning")
    assert [(e.time_s, e.lane, e.by) for e in meepo.lane_events] == [
        (20, "bot", "npc_dota_hero_juggernaut")
    ]
    assert events(rubicks) == [(20, "death", "top", "top"), (40, "teleport", "mid", "top")]
    assert [event.slot for event in rubicks.lane_events] == [2, 2]
    (draft,) = case("repick", "draft")
    assert [(e.team, e.hero_id) for e in draft.picks] == [
        (player.team, player.hero_id) for player in draft.match.players
    ]


@needs_real_data
def test_a_source_of_gold_that_is_newer_than_we_are_has_its_own_name():
    (ledger,) = case("midas-gold", "ledger")
    assert (ledger.totals[0].earned_gold, ledger.totals[0].newer["midas_gold"]) == (260, 160)


@needs_real_data
def test_a_fountain_is_no_lane_unless_asked():
    new, old = case("fountain", Laning(), Laning(bases_are_mid=True))
    assert [(e.kind, e.lane) for e in new.lane_events] == [("teleport", "base")]
    assert [(e.kind, e.lane) for e in old.lane_events] == [("teleport", "mid"), ("visit", "mid")]
    maiden = [each.hero_lanes[4] for each in (new, old)]
    assert [(row.lane, row.base) for row in maiden] == [(None, 360), ("mid", 0)]
    assert (new.gap("mid", 360), old.gap("mid", 360)) == (0, 1000)


@needs_real_data
def test_the_real_maps_buildings_are_in_their_areas():
    lookup = gs.Selection(["CDOTA_BaseNPC_Tower", "CDOTA_BaseNPC_Fort", "CDOTA_Unit_Fountain"], ())
    game = next(gs.open(REPLAY_2024).batches(gs.Selection(looks_up=lookup))).game
    areas = {each.name: grid_area_at(each.x, each.y) for each in game.entities()}
    inner = {name: area for name, area in areas.items() if name[-5] in "34" or "tower" not in name}
    assert (len(inner), set(inner.values())) == (14, {"base"})
    assert all(name.endswith(area) for name, area in areas.items() if "tower1" in name)
    assert "base" not in {areas[name] for name in areas.keys() - inner.keys()}


@needs_real_data
def test_the_ledger_equals_that_of_opendotas_parser_from_minute_0():
    with gzip.open(DATA / "reenacted" / "reenacted.opendota.json.gz") as file:
        theirs = json.load(file)["players"]
    (ledger,) = gs.fold(DATA / "reenacted" / "reenacted.dem.zst", "ledger")
    for slot, player in enumerate(theirs):
        assert [row.earned_gold for row in ledger.rows if row.slot == slot] == player["gold_t"]


def with_twins(hero_id, second_slot=1):
    """Slot 0 stands in the bottom lane, and another player of its hero in the top lane."""
    heroes = [hero_id, *OTHERS]
    heroes.insert(second_slot, hero_id)
    match = at_the_horn(hero_ids=heroes)
    match.move(0, *BOT)
    match.move(second_slot, *TOP)
    match.move(9, *MID)
    play(match, 5)
    return match


def kill(match, slot, by=9, shows=True, **details):
    match.writer.combat(
        "DEATH", target=match.npc_name(slot), attacker=match.npc_name(by), **details
    )
    if shows:
        match.writer.update(match.heroes[slot], {"m_lifeState": 1})
        match.set_player(slot, m_iDeaths=1)


def finish(save, match):
    play(match, 12)
    path = save(match)
    check_laws(Laning(), path, laws=[2])
    return gs.fold(path, Laning())[0]


def deaths(laning):
    return [(e.lane, e.side, e.from_lane) for e in laning.lane_events if e.kind == "death"]


def test_the_team_tells_two_players_of_one_hero_apart(save):
    match = with_twins(RUBICK, second_slot=5)
    kill(match, 5, by=0, shows=False, target_team=3, attacker_team=2)
    assert deaths(finish(save, match)) == [("top", "dire", "bot")]


def test_the_scoreboard_tells_the_killer(save):
    match = with_twins(RUBICK)
    kill(match, 9, by=1)
    match.set_player(1, m_iKills=1)
    assert deaths(finish(save, match)) == [("mid", "dire", "top")]


def test_an_entry_may_come_a_packet_after_the_state(save):
    match = with_twins(RUBICK)
    match.writer.update(match.heroes[1], {"m_lifeState": 1})
    match.advance()
    kill(match, 1, shows=False)
    assert deaths(finish(save, match)) == [("top", "radiant", "mid")]


def test_two_of_one_hero_die_together(save):
    match = with_twins(RUBICK)
    kill(match, 0)
    kill(match, 1)
    assert [lane for lane, _, _ in deaths(finish(save, match))] == ["bot", "top"]


def test_where_nothing_tells_the_player_there_is_a_null_and_a_warning(save):
    match = with_twins(RUBICK)
    kill(match, 1, shows=False, target_team=2)
    play(match, 5)
    match.writer.combat("ITEM", attacker=match.npc_name(0), inflictor="item_tpscroll")
    play(match, 3)
    match.move(0, *MID)
    match.move(1, *MID)
    laning = finish(save, match)
    assert events(laning) == [(5, "death", None, "mid"), (10, "teleport", None, None)]
    assert "unknown for a death: slots 0 and 1 play the same hero" in " ".join(laning.warnings)
    assert "cannot place a teleport of npc_dota_hero_rubick" in " ".join(laning.warnings)


def alone(hero_id):
    match = at_the_horn(hero_ids=[hero_id, 2, *OTHERS])
    match.move(0, *BOT)
    return match


@pytest.mark.parametrize("hero_id", [ARC_WARDEN, RUBICK])
def test_a_clone_that_dies_alone_is_no_death(save, hero_id):
    match = alone(hero_id)
    clone = match.create_hero(0, *TOP)
    play(match, 5)
    match.writer.update(clone, {"m_lifeState": 1})
    kill(match, 0, shows=False)
    play(match, 5)
    kill(match, 0)
    assert [event.time_s for event in finish(save, match).lane_events] == [10]


@pytest.mark.parametrize("by", [9, 0], ids=["killed", "suicide"])
def test_meepo_dies_once_in_whatever_order_his_entries_come(save, by):
    match = alone(MEEPO)
    play(match, 5)
    kill(match, 0, by=0, shows=False)
    kill(match, 0, by=by)
    match.advance()
    kill(match, 0, by=0, shows=False)
    assert [event.by for event in finish(save, match).lane_events] == [match.npc_name(by)]


def test_meepo_who_reincarnates_takes_his_clones_along(save):
    match = alone(MEEPO)
    kill(match, 0, shows=False, will_reincarnate=True)
    kill(match, 0, by=0, shows=False)
    assert finish(save, match).lane_events == ()


def test_a_death_before_the_horn_is_that_of_whoever_had_the_hero_then(save):
    match = new_match()
    match.move(0, *BOT)
    match.move(1, *TOP)
    play(match, 5)
    kill(match, 0)
    play(match, 5)
    match.set_player(0, m_hSelectedHero=match.heroes[1].handle, m_nSelectedHeroID=2)
    match.set_player(1, m_hSelectedHero=match.heroes[0].handle, m_nSelectedHeroID=1)
    play(match, 10)
    match.horn()
    (death,) = finish(save, match).lane_events
    assert (death.time_s, death.hero, death.lane) == (-15, "npc_dota_hero_antimage", "bot")


def test_a_player_without_a_hero_is_in_no_lane(save):
    match = new_match()
    match.writer.delete(match.heroes[3])
    match.set_player(3, m_nSelectedHeroID=-1, m_hSelectedHero=0xFFFFFF)
    match.move(0, *BOT)
    match.set_ledger(0, m_iNetWorth=900)
    play(match, 3)
    match.horn()
    play(match, 61)
    (laning,) = gs.fold(save(match), Laning([60]))
    assert [laning.gap(lane, 60) for lane in ("top", "mid", "bot")] == [None, None, 900]
    assert "in slot 3, the hero is absent" in " ".join(laning.warnings)

"""Posts of the real client. Each expected value is read from the post's own JSON."""

import pytest
from gem_stream.reducers.buildings.reducer import Buildings

import gem_stream as gs
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.gsi.entities import unit_of
from tests.gsi.support import analyzed, of, real, real_sequence, rows, translated
from tests.real_data import needs_real_data

pytestmark = needs_real_data

WITH_HEROES = "2020-previously-added", "2021-roshan-dead", "2024-pregame", "2025-midgame"
WITHOUT = "2025-captains-draft-phase", "2026-hero-selection", "2026-league-no-heroes"
COUNTS = "kills", "deaths", "assists", "last_hits", "denies", "net_worth", "hero_damage"


@pytest.mark.parametrize("name", [*WITH_HEROES, *WITHOUT])
def test_a_spectators_post_gives_its_match_players_and_draft(name):
    posted = real(f"spectator-{name}")
    analysis = analyzed([posted], "scoreboard", "draft")
    told, summary, tables = posted["map"], analysis.match.summary(), analysis.tables()
    assert summary["match_id"] == int(told["matchid"])
    is_playing = told["game_state"].endswith("IN_PROGRESS")
    assert summary["time_s"] == (told["clock_time"] if is_playing else None)
    assert [summary[key] for key in ("radiant_score", "dire_score")] == [
        told.get(key) for key in ("radiant_score", "dire_score")
    ]
    for slot, (who, row) in enumerate(zip(tables["players"], tables["scoreboard"], strict=True)):
        player = of(posted, "player", slot)
        hero = of(posted, "hero", slot) if "hero" in posted else {}
        assert (who["name"], who["side"]) == (player["name"], player["team_name"])
        assert who["account_id"] == int(player["steamid"]) % (1 << 32)
        assert (who["hero_id"], row["level"]) == (hero.get("id") or None, hero.get("level"))
        assert [row[key] for key in COUNTS] == [player[key] for key in COUNTS]
    chosen = {
        (key.startswith("pick"), hero_id, int(team[-1]))
        for team in ("team2", "team3")
        for key, hero_id in posted.get("draft", {}).get(team, {}).items()
        if key.endswith("_id") and hero_id
    }
    assert not chosen or set(rows(tables["draft"], "is_pick", "hero_id", "team")) == chosen


@pytest.mark.filterwarnings("ignore:.*the game's client")
@pytest.mark.parametrize("name", WITH_HEROES)
def test_a_spectators_post_gives_its_heroes_items_and_buildings(name):
    posted = real(f"spectator-{name}")
    source = translated([posted])
    scoreboard = analyzed([posted], "scoreboard").tables()["scoreboard"]
    entities = {each.index: each.fields for each in source.state()}
    for player, row in zip(source.info().players, scoreboard, strict=True):
        hero, found = of(posted, "hero", player.slot), entities[player.entity]
        assert player.hero == hero["name"] and (found["m_lifeState"] == 0) == hero["alive"]
        assert [found[key] for key in ("m_iHealth", "m_iMaxHealth", "m_flMana")] == [
            hero[key] for key in ("health", "max_health", "mana")
        ]
        for axis in "XY":
            cell, offset = (found[f"CBodyComponent.m_{key}{axis}"] for key in ("cell", "vec"))
            assert 128 * cell + offset == hero[f"{axis.lower()}pos"] + 16384
        held = [of(posted, "items", player.slot)[f"slot{n}"]["name"] for n in range(6)]
        assert list(row["items"]) == [item for item in held if item != "empty"]
    kinds = "CDOTA_BaseNPC_Tower", "CDOTA_BaseNPC_Barracks", "CDOTA_BaseNPC_Fort"
    assert sorted(each.fields["m_iHealth"] for each in source.state(classes=kinds)) == sorted(
        each["health"] for side in posted["buildings"].values() for each in side.values()
    )
    [chance] = source.state(classes="CDOTA_DataSpectator")
    assert 100 * chance.fields["m_fRadiantWinProbability"] == pytest.approx(
        posted["map"]["radiant_win_chance"]
    )


def test_a_spectators_posts_give_the_states_cooldowns_and_win_chance():
    posted, later = real("spectator-2025-midgame"), real("spectator-2025-midgame")
    later["map"] |= {"game_time": 1398, "clock_time": 1167}
    of(later, "abilities", 0)["ability4"]["cooldown"] = 25
    tables = analyzed([posted, later], "states", "cooldowns", "win_chance").tables()
    same = "health", "max_health", "mana", "max_mana", "level", "xp", "buyback_cost"
    states = [row for row in tables["player_states"] if row["time_s"] == 1167]
    for slot, row in zip(range(10), states, strict=True):
        hero = of(posted, "hero", slot)
        assert [row[key] for key in same] == [hero[key] for key in same]
        assert (row["is_alive"], row["respawn_s"]) == (hero["alive"], hero["respawn_seconds"])
        assert (row["gold"], row["is_seen"]) == (of(posted, "player", slot)["gold"], None)
    assert set(rows(tables["cooldowns"], "slot", "name", "is_ultimate")) == {
        (slot, each["name"], each.get("ultimate", False))
        for slot in range(10)
        for section in ("abilities", "items")
        for each in of(later, section, slot).values()
        if each.get("cooldown")
    }
    assert rows(tables["win_chance"], "radiant") == [(0.12,)]


def test_a_table_whose_section_is_not_posted_is_absent():
    analysis = analyzed([real("spectator-2026-league-no-heroes")], "all", "inventory")
    assert not analysis.tables().keys() & {"kills", "wards", "chat", "inventory", "notices"}
    assert "there is no table wards: the game's client has posted no `minimap`" in analysis.warnings


def test_buildings_take_their_places_from_the_minimap():
    posted, minimap = real("spectator-2024-pregame"), real("player-2025-minimap")["minimap"]
    table = analyzed([posted | {"minimap": minimap}], Buildings()).tables()["buildings"]
    units = {unit_of(name) for side in posted["buildings"].values() for name in side}
    icons = [icon for icon in minimap.values() if icon.get("unitname") in units]
    assert len(icons) == 36
    assert set(rows(table, "x", "y")) == {(i["xpos"] + 16384, i["ypos"] + 16384) for i in icons}


def test_real_events_and_teams():
    first, later = real("spectator-2025-midgame") | {"events": []}, real("spectator-2025-midgame")
    later |= real("section-2023-events") | real("section-2026-league")
    analysis = analyzed([first, later, later], "objectives")
    assert sorted(rows(analysis.tables()["objectives"], "kind", "slot")) == [
        ("aegis", 1),
        ("roshan", 1),
    ]
    details = analysis.match.details
    assert (details.radiant_team, details.dire_team_id) == ("Tundra Esports", 9828897)


@pytest.mark.parametrize(
    "name", ["2019-whole-match", "2026-menu-to-horn", "2023-local-start", "2025-minimap"]
)
def test_a_players_posts_give_the_clock_and_that_one_player(name):
    is_single = name.endswith("minimap")
    bodies = [real(f"player-{name}")] if is_single else real_sequence(f"player-{name}")
    bodies = [each for each in bodies if each["player"]]
    header, *batches, _ = translated(bodies).records(Demand([]))
    assert all(isinstance(batch, Batch) and not batch.gap for batch in batches)
    on_map = [b["map"] for b in bodies if b["map"]["game_state"].endswith(("_GAME", "PROGRESS"))]
    assert [
        (float(batch.steps.raw_s[0]) - batch.facts.expected_horn_s, bool(batch.steps.paused[0]))
        for batch in batches[-len(on_map) :]
    ] == [(each["clock_time"], each["paused"]) for each in on_map]
    [player] = batches[-1].facts.players
    assert (player.side, player.hero) == (
        bodies[-1]["player"]["team_name"],
        bodies[-1]["hero"]["name"],
    )
    assert "a player's own client" in header.warnings[0]


def test_a_players_whole_match_has_its_pause_and_end_and_no_table_of_the_others():
    bodies = real_sequence("player-2019-whole-match")
    analysis = analyzed(bodies[:110] + bodies[224:229] + bodies[586:], "all")
    tables, summary = analysis.tables(), analysis.match.summary()
    assert (summary["winner"], summary["duration_s"], summary["over"]) == (gs.DIRE, 2473, True)
    assert rows(tables["pauses"], "time_s") == [(622,)]
    assert rows(tables["scoreboard"], "kills", "net_worth") == [
        (bodies[588]["player"]["kills"], None)
    ]
    assert not tables.keys() & {"kills", "buybacks", "objectives", "wards", "chat"}

"""A simulated match counts only as far as two independent parsers read it as its script says."""

import json
import re
from collections import Counter
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from unittest.mock import patch

import gem
import numpy as np
import pytest
import python_manta
from gem.extractors import fights
from gem.parser import ReplayParser

import gem_stream as gs
from gem_stream.simulator import write_sample
from gem_stream.simulator.topics.items import ITEM_IDS
from tests.real_data import REPLAY_2024, needs_real_data
from tests.simulated import Simulated, simulated
from tests.simulator.truth import assert_results_are_true, fold_all

GEM_SERIES = {
    "net_worth_t_min": "net_worth",
    "total_earned_gold_t_min": "earned_gold",
    "total_earned_xp_t_min": "xp",
    "lh_t_min": "last_hits",
    "dn_t_min": "denies",
}
WARD_LIVES_S = {"observer": 360, "sentry": 420}


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((11, None), id="own schema"),
        pytest.param((2, REPLAY_2024), id="template", marks=needs_real_data),
        pytest.param(
            (45, REPLAY_2024), id="full length", marks=[needs_real_data, pytest.mark.slow]
        ),
    ],
)
def match(request, tmp_path_factory):
    minutes, template = request.param
    if template is None:
        return simulated(minutes)
    path = tmp_path_factory.mktemp("template") / "match.dem"
    write_sample(path, minutes, 0, template, truth=path.with_suffix(".json"))
    return Simulated(path, json.loads(path.with_suffix(".json").read_bytes()))


@pytest.fixture(scope="module")
def gem_run(match):
    """Its result, and its parser as it ended: a second pass would take minutes at full length."""
    teamfights, coach = (
        fights._opendota_teamfights_from_intervals,
        match.truth["match"]["coach_row"],
    )

    def past_the_coach(*arguments):
        """It takes the Aegis holder's id for a slot, and would skip a neighbour's death."""
        *others, pickups = arguments
        return teamfights(*others, [(second, id - (id > coach)) for second, id in pickups])

    with (
        patch.object(fights, teamfights.__name__, past_the_coach),
        patch.object(ReplayParser, "parse", autospec=True, side_effect=ReplayParser.parse) as spy,
    ):
        result = gem.parse(match.path)
    return result, spy.call_args.args[0]


@pytest.fixture
def by_gem(gem_run):
    return gem_run[0]


def test_gem_dota_finds_the_draft(match, by_gem):
    """Teams are not compared: gem-dota reads the active team after it has moved on."""
    columns = "tick", "slot_index", "is_pick", "hero_id", "hero_name"
    assert [[getattr(step, name) for name in columns] for step in by_gem.draft] == [
        [row[name] for name in columns] for row in match.truth["tables"]["draft"]
    ]
    assert by_gem.match_id == match.truth["match"]["match_id"]
    assert by_gem.radiant_win == (match.truth["match"]["winner"] == 2)


def test_gem_dota_finds_the_ledger(match, by_gem):
    """Minute 0 is not compared: gem-dota reads it before its packet, and OpenDota after."""
    assert len(by_gem.players) == 10
    for slot, player in enumerate(by_gem.players):
        rows = [row for row in match.truth["tables"]["ledger"] if row["slot"] == slot]
        assert player.hero_name == rows[0]["hero"]
        for series, column in GEM_SERIES.items():
            assert getattr(player, series)[1:] == [row[column] for row in rows[1:]], (slot, series)


def test_gem_dota_finds_the_lanes(match, by_gem):
    assert [player.lane_pos for player in by_gem.players] == match.truth["lane_pos"]
    assert [(p.lane, p.lane_role, p.is_roaming) for p in by_gem.players] == [
        (row["lane"], row["lane_role"], row["is_roaming"])
        for row in match.truth["tables"]["lane_roles"]
    ]


def test_gem_dota_finds_the_deaths(match, by_gem):
    """Its times are whole seconds, and it has none before the horn."""
    deaths = [
        (entry.game_time_s, entry.target_name, entry.damage_source_name, entry.will_reincarnate)
        for entry in by_gem.combat_log
        if entry.log_type == "DEATH" and entry.target_is_hero and not entry.target_is_illusion
    ]
    assert deaths
    assert deaths == [
        (int(d["time_s"]) if d["time_s"] >= 0 else None, d["hero"], d["by"], d["reincarnates"])
        for d in match.truth["deaths"]
    ]


class ByGem:
    """Turns gem-dota's ticks and player ids into the truth's times and slots."""

    def __init__(self, match, by_gem):
        self.tables, self._match, self._gem = match.truth["tables"], match.truth["match"], by_gem

    def time_s(self, tick):
        if tick is None:
            return None
        seconds, pause = (tick - self._gem.game_start_tick) / 30, self._match["pause"]
        return pytest.approx(seconds - pause["seconds"] * (seconds > pause["time_s"]), abs=1e-3)

    def slot(self, player_id):
        """It takes a message's player id for a slot, though the coach has a row."""
        return player_id - (player_id > self._match["coach_row"])

    def rows(self, table, columns, **where):
        rows = (row for row in self.tables[table] if where.items() <= row.items())
        return [tuple(row[column] for column in columns.split()) for row in rows]


@pytest.fixture
def read(match, by_gem):
    return ByGem(match, by_gem)


def test_gem_dota_finds_who_played_and_the_score(match, by_gem, read):
    """Accounts are compared only up to the coach's row, as it takes a row for a slot there."""
    facts = match.truth["match"]
    for side in ("radiant", "dire"):
        assert getattr(by_gem, f"{side}_team_name") == facts[f"{side}_team"]
        assert getattr(by_gem, f"{side}_team_id") == facts[f"{side}_team_id"]
        assert getattr(by_gem, f"{side}_score") == facts[f"{side}_score"]
    assert by_gem.duration == int(facts["duration_s"])
    accounts, before_coach = read.rows("players", "account_id"), facts["coach_row"]
    assert [(p.account_id,) for p in by_gem.players[:before_coach]] == accounts[:before_coach]
    for player, row in zip(by_gem.players, read.tables["scoreboard"], strict=True):
        figures = {name: value for name, value in row.items() if isinstance(value, int)}
        assert {name: getattr(player, name) for name in figures.keys() - {"slot"}} | {
            "slot": player.player_id
        } == figures
        assert [item for at, item in sorted(player.final_items.items()) if at < 6] == row["items"]


def test_gem_dota_finds_the_items_and_abilities(by_gem, read):
    for slot, player in enumerate(by_gem.players):
        bought = Counter(item[5:] for (item,) in read.rows("purchases", "item", slot=slot))
        assert player.purchase == bought
        used = Counter(name for (name,) in read.rows("casts", "name", slot=slot))
        assert player.ability_uses | player.item_uses == used
        assert len(player.ability_upgrades_arr) == len(
            read.rows("ability_build", "slot", slot=slot)
        )


def test_gem_dota_finds_the_damage_and_the_income(by_gem, read):
    for slot, player in enumerate(by_gem.players):
        for table in ("damage", "healing"):
            sums = Counter()
            for *key, amount in read.rows(table, "is_target_illusion target amount", slot=slot):
                sums["illusion_" * key[0] + key[1]] += amount
            assert getattr(player, table) == sums, table
        for table in ("gold_reasons", "xp_reasons"):
            amounts = dict(read.rows(table, "reason_id amount", slot=slot))
            assert {int(key): amount for key, amount in getattr(player, table).items()} == amounts


def test_gem_dota_finds_the_wards_and_runes(match, by_gem, read):
    assert [
        (read.time_s(w.tick), w.ward_type, w.player_id, w.x, w.y) for w in by_gem.wards
    ] == read.rows("wards", "time_s kind slot x y")
    killed = [(read.time_s(w.killed_tick),) for w in by_gem.wards if w.killed_tick]
    assert killed == read.rows("wards", "end_s", fate="killed")
    # It follows the wards that stand at the match's end until the replay stops.
    late = [(at + WARD_LIVES_S[kind],) for at, kind in read.rows("wards", "time_s kind", fate=None)]
    late = [each for each in late if each[0] <= match.truth["match"]["last_s"]]
    ticks = sorted(w.expires_tick for w in by_gem.wards if w.expires_tick)
    expired = sorted(read.rows("wards", "end_s", fate="expired") + late)
    assert [(read.time_s(tick),) for tick in ticks] == expired
    fates = {"picked_up": "taken", "bottled": "bottled", "denied": "denied"}
    assert [
        (read.time_s(r.end_tick), fates[r.outcome], read.slot(r.player_id), r.x, r.y)
        for r in sorted(by_gem.runes, key=lambda rune: rune.end_tick)
    ] == read.rows("runes", "time_s fate slot x y")


def test_gem_dota_finds_the_objectives(by_gem, read):
    for kind, falls, name in (
        ("tower", by_gem.towers, "tower_name"),
        ("barracks", by_gem.barracks, "barracks_name"),
    ):
        found = [(read.time_s(each.tick), getattr(each, name)) for each in falls]
        assert found == read.rows("objectives", "time_s name", kind=kind)
    for kind, deaths in (("roshan", by_gem.roshans), ("courier", by_gem.courier_deaths)):
        found = [(read.time_s(each.tick), each.killer) for each in deaths]
        assert found == read.rows("objectives", "time_s hero", kind=kind)
    found = [(read.time_s(each.tick), read.slot(each.player_id)) for each in by_gem.aegis_events]
    assert found == read.rows("objectives", "time_s slot", kind="aegis")


def test_gem_dota_finds_the_fights_and_smokes(by_gem, read):
    assert [
        (
            read.time_s(f.first_death_tick),
            read.time_s(f.last_death_tick),
            f.radiant_kills,
            f.dire_kills,
        )
        for f in by_gem.fights
    ] == read.rows("fights", "first_death_s last_death_s radiant_kills dire_kills")
    found = [(fight.last_death, fight.deaths) for fight in by_gem.opendota_teamfights]
    assert found == read.rows("teamfights", "last_death_s deaths")
    at_once = read.rows("smoke_members", "time_s slot")  # it misses those who join later
    assert [
        (
            read.time_s(s.tick),
            s.activator,
            [each.player_id for each in s.participants],
            read.time_s(s.participants[0].removed_tick),
        )
        for s in by_gem.smoke_events
    ] == [
        (time_s, hero, [slot for slot in members if (time_s, slot) in at_once], end_s)
        for time_s, hero, members, end_s in read.rows("smokes", "time_s hero members end_s")
    ]
    buybacks = sorted((b.tick, b.player_slot) for p in by_gem.players for b in p.buybacks)
    found = [(read.time_s(tick), read.slot(player_id)) for tick, player_id in buybacks]
    bought = read.rows("buybacks", "time_s slot")
    del bought[1::3]  # the script gives these no combat entry, and it reads only those
    assert found == [row for row in bought if row[1] != read.slot(10)]  # it knows no id of 10


def test_gem_dota_finds_the_stacks_pulls_and_chat(by_gem, read):
    stacks = sorted(by_gem.camp_stacks, key=lambda stack: (stack.tick, stack.player_id))
    found = [(read.time_s(stack.tick), stack.player_id) for stack in stacks]
    assert found == sorted(read.rows("stacks", "time_s slot"))
    for side, guys in (("radiant", "goodguys"), ("dire", "badguys")):
        firsts = {}  # of each spawn that this side's lane creeps killed
        for creep in sorted(by_gem.neutral_creeps, key=lambda creep: creep.died_tick or 0):
            if creep.killer_name == f"npc_dota_creep_{guys}_melee":
                firsts.setdefault(creep.spawned_tick, (read.time_s(creep.died_tick),))
        assert list(firsts.values()) == read.rows("pulls", "time_s", side=side)
    assert [
        (read.time_s(line.tick), read.slot(line.player_slot), line.text) for line in by_gem.chat
    ] == read.rows("chat", "time_s slot text", kind="chat")


def test_gem_dota_finds_when_heroes_are_seen(by_gem, read, request):
    """It reads only the field of 2026, so over the template of 2024 it sees nobody."""
    is_readable = "own schema" in request.node.name
    for slot in range(10):
        state = "dire_state" if slot < 5 else "radiant_state"
        events = (each for each in by_gem.hero_visibility_events if each.player_id == slot)
        runs = groupby(events, attrgetter(f"{state}.name"))
        starts = [(read.time_s(next(run).tick),) for name, run in runs if name == "VISIBLE"]
        assert starts == (read.rows("vision", "start_s", slot=slot) if is_readable else [])


def test_items_have_the_ids_that_gem_dota_lists():
    listed = json.loads((Path(gem.__file__).parent / "data" / "items.json").read_bytes())
    assert {name: listed[name.removeprefix("item_")]["id"] for name in ITEM_IDS} == ITEM_IDS


def test_python_manta_reads_to_the_end(match):
    read = python_manta.Parser(str(match.path)).parse(parser_info=True, game_info=True)
    assert read.success
    assert read.parser_info.tick == read.game_info.playback_ticks
    assert [(step.is_pick, step.team, step.hero_id) for step in read.game_info.picks_bans] == [
        (row["is_pick"], row["team"], row["hero_id"]) for row in match.truth["tables"]["draft"]
    ]


def test_python_manta_finds_the_totals(match):
    """Only up to the coach's row: it takes a row for a slot, so later players get a neighbour's."""
    parser, before_coach = python_manta.Parser(str(match.path)), match.truth["match"]["coach_row"]
    end = list(gs.open(match.path).events(combat="GAME_STATE"))[-1]
    heroes = sorted(parser.snapshot(end.tick).heroes, key=lambda hero: hero.player_id)
    assert [(h.net_worth, h.xp, h.last_hits, h.denies) for h in heroes[:before_coach]] == [
        (row["net_worth"], row["xp"], row["last_hits"], row["denies"])
        for row in match.truth["tables"]["totals"][:before_coach]
    ]


def test_the_final_state_is_the_same_in_gem_dota(match, gem_run):
    _, parser = gem_run
    assert parser.parse_error is None
    theirs = [entity for entity in parser.entity_manager.entities if entity]
    ours = gs.open(match.path).state()
    assert [(each.index, each.serial, each.class_name) for each in ours] == [
        (each.index, each.serial, each.get_class_name()) for each in theirs
    ]
    for our, their in zip(ours, theirs, strict=True):
        values = their.to_map()
        assert our.fields.keys() == values.keys(), our.class_name
        for name, value in our.fields.items():
            if values[name] not in (value, *as_gem_misreads(name, value)):
                assert isinstance(value, float | tuple), (our.class_name, name, value, values[name])
                assert value == pytest.approx(values[name], abs=1e-3, rel=1e-6), name


def as_gem_misreads(name, value):
    """It cuts the match id to 32 bits, and reads slots, indexes, ticks and enums unsigned."""
    if name.endswith("m_unMatchID64"):
        return [value % 2**32]
    if re.search("m_nPlayerSlot|EntIndex|ThinkTick|LoopMode|CourierState", name):
        return [2 * value if value >= 0 else -2 * value - 1]
    return []


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")  # two minutes have no 6:00
def test_our_reducers_find_the_truth(match, by_gem):
    results = fold_all(match.path)
    assert_results_are_true(results, match.truth)
    assert [
        (row["start_s"], row["damage"], row["healing"], row["gold"], row["xp"], row["xp_end"])
        for row in results["fights"].tables()["teamfight_players"]
    ] == [
        (fight.start, p.damage, p.healing, p.gold_delta, p.xp_delta, p.xp_end)
        for fight in by_gem.opendota_teamfights
        for p in fight.players
    ]


def test_over_a_template_the_weight_is_that_of_a_real_match(match, request):
    updates = writes = entries = 0
    for batch in gs.open(match.path).batches():
        is_update = batch.entities.change == gs.Change.UPDATED
        components = np.array([field.components for field in batch.schema.fields])
        in_update = np.repeat(is_update, np.diff(batch.entities.first_write))
        updates += is_update.sum()
        writes += (1 / components[batch.writes.field[in_update]]).sum()
        entries += len(batch.combat.type)
    found = np.array([match.path.stat().st_size, updates, writes, entries])
    minutes = match.truth["match"]["minutes"]
    real = np.array([200e6, 5e6, 24e6, 75e3]) * minutes / 45
    _, template = request.node.callspec.params["match"]
    assert (found >= real).all() == (template is not None), found
    if template:
        assert writes / updates >= 4
    if minutes == 45:
        assert updates <= 5.6e6

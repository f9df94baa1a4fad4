"""A simulated match counts only as far as two independent parsers read it as its script says."""

import json
import re
from unittest.mock import patch

import gem
import numpy as np
import pytest
import python_manta
from gem.parser import ReplayParser
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.simulator import write_sample
from tests.real_data import REPLAY_2024, needs_real_data
from tests.simulated import Simulated, simulated

GEM_SERIES = {
    "net_worth_t_min": "net_worth",
    "total_earned_gold_t_min": "earned_gold",
    "total_earned_xp_t_min": "xp",
    "lh_t_min": "last_hits",
    "dn_t_min": "denies",
}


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
    with patch.object(ReplayParser, "parse", autospec=True, side_effect=ReplayParser.parse) as spy:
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
    deaths = [
        (entry.game_time_s, entry.target_name, entry.damage_source_name, entry.will_reincarnate)
        for entry in by_gem.combat_log
        if entry.log_type == "DEATH" and entry.target_is_hero and not entry.target_is_illusion
    ]
    assert deaths
    assert deaths == [
        (d["time_s"], d["hero"], d["by"], d["reincarnates"]) for d in match.truth["deaths"]
    ]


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
    """It cuts the match id to 32 bits, and reads slots and entity indexes without their sign."""
    if name.endswith("m_unMatchID64"):
        return [value % 2**32]
    if re.search("m_nPlayerSlot|EntIndex", name):
        return [2 * value if value >= 0 else -2 * value - 1]
    return []


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")  # two minutes have no 6:00
def test_our_reducers_find_the_truth(match):
    results = gs.fold(match.path, Draft(), Lanes(), Ledger(), Positions(), Laning())
    tables = {name: table for result in results for name, table in result.tables().items()}
    reached = match.truth["match"]["minutes"] >= 10
    for name in tables if reached else ("draft", "ledger", "totals", "positions", "lane_grid"):
        for ours, row in zip(tables[name], match.truth["tables"][name], strict=True):
            assert {column: ours[column] for column in row} == pytest.approx(row, abs=1e-3), name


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
    real = np.array([80e6, 5e6, 10e6, 40e3]) * match.truth["match"]["minutes"] / 45
    _, template = request.node.callspec.params["match"]
    assert (found >= real).all() == (template is not None), found

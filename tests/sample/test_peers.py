"""A simulated match counts only as far as two independent parsers read it as its script says."""

import json
from collections import Counter
from itertools import chain

import gem
import numpy as np
import pytest
import python_manta
from gem.parser import ReplayParser

import gem_stream as gs
from gem_stream.sample import write_sample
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
    write_sample(path, minutes, 1, template, truth=path.with_suffix(".json"))
    return Simulated(path, json.loads(path.with_suffix(".json").read_bytes()))


@pytest.fixture(scope="module")
def by_gem(match):
    return gem.parse(match.path)


def test_gem_dota_finds_the_draft(match, by_gem):
    """Teams are not compared: gem-dota reads the active team after it has moved on."""
    columns = "tick", "slot_index", "is_pick", "hero_id", "hero_name"
    assert [[getattr(step, name) for name in columns] for step in by_gem.draft] == [
        [row[name] for name in columns] for row in match.truth["tables"]["draft"]
    ]
    assert by_gem.match_id == match.truth["match"]["match_id"]
    assert by_gem.radiant_win == (match.truth["match"]["winner"] == 2)


def test_gem_dota_finds_the_ledger(match, by_gem):
    assert len(by_gem.players) == 10
    for slot, player in enumerate(by_gem.players):
        rows = [row for row in match.truth["tables"]["ledger"] if row["slot"] == slot]
        assert player.hero_name == rows[0]["hero"]
        for series, column in GEM_SERIES.items():
            assert getattr(player, series) == [row[column] for row in rows], (slot, series)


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
    read = python_manta.Parser(str(match.path)).parse(
        parser_info=True, game_info=True, entities={"class_filter": "CDOTA_Data"}
    )
    assert read.success
    assert read.parser_info.tick == read.game_info.playback_ticks
    assert [(step.is_pick, step.team, step.hero_id) for step in read.game_info.picks_bans] == [
        (row["is_pick"], row["team"], row["hero_id"]) for row in match.truth["tables"]["draft"]
    ]
    final = python_manta.Parser(str(match.path)).snapshot(target_tick=read.parser_info.tick)
    print(final.heroes[0], read.entities and read.entities.entities[:1])
    assert Counter(
        (hero.hero_name, hero.net_worth, hero.last_hits) for hero in final.heroes
    ) == Counter(
        (row["hero"], row["net_worth"], row["last_hits"]) for row in match.truth["tables"]["totals"]
    )


def test_the_final_state_is_the_same_in_gem_dota(match):
    parser = ReplayParser(match.path)
    parser.parse()
    theirs = {entity.index: entity for entity in parser.entity_manager.entities if entity}
    ours = gs.open(match.path).state()

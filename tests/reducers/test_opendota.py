"""Recomputes OpenDota's results for real matches."""

import csv
import gzip
import json
from collections import defaultdict
from functools import cache

import pytest
from gem.extractors.lane import lane_for_cell as peer_lane_for_cell
from gem_stream.reducers import (
    Draft,
    Lanes,
    Laning,
    lane_efficiency_pct,
    lane_for_cell,
    opendota_lane,
)

import gem_stream as gs
from gem_stream.simulator import Schema, own_schema
from tests.real_data import DATA, needs_real_data
from tests.reducers.helpers import SECOND, new_match, rows

OPENDOTA = DATA / "opendota"


@cache
def matches():
    with gzip.open(OPENDOTA / "lanes.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def slot_of(player_slot):
    return player_slot if player_slot < 128 else player_slot - 123


def test_every_cell_has_the_lane_that_gem_dota_gives():
    cells = [(x, y) for x in range(-3, 260) for y in range(-3, 260)]
    assert [lane_for_cell(*cell) for cell in cells] == [peer_lane_for_cell(*c) for c in cells]


@needs_real_data
def test_lanes_and_efficiency_of_2000_players():
    players = [player for match in matches() for player in match["players"]]
    assert len(players) == 2000
    for player in players:
        found = opendota_lane(player["lane_pos"], 2 if player["player_slot"] < 128 else 3)
        expected = player["lane"], player["lane_role"], player["is_roaming"]
        assert (found.lane, found.lane_role, found.is_roaming) == expected
        assert lane_efficiency_pct(player["gold_t"][10]) == player["lane_efficiency_pct"]


def real_drafts():
    drafts = [match["picks_bans"] for match in matches() if match["game_mode"] == 2]
    assert len(drafts) == 197
    return [
        [(each["is_pick"], each["team"] + 2, each["hero_id"]) for each in draft]
        for draft in (sorted(draft, key=lambda each: each["order"]) for draft in drafts)
    ]


def schema_without_heroes():
    """It is quicker to write and to read."""
    return Schema({name: c for name, c in own_schema().serializers.items() if "_Hero_" not in name})


@needs_real_data
@pytest.mark.parametrize("is_watched", [True, False], ids=["as it happens", "joined at its end"])
def test_197_drafts(save, is_watched):
    schema = schema_without_heroes()
    for actions in real_drafts()[:: 1 if is_watched else 8]:
        match = new_match(schema, drafting=True)
        match.set_rules(m_iActiveTeam=actions[0][1])
        for action, following in zip(actions, [*actions[1:], (0, 0)], strict=True):
            if is_watched:
                match.advance(SECOND)
            match.draft(*action, next_team=following[1])
        (draft,) = gs.fold(save(match), Draft())
        found = [(event.is_pick, event.team, event.hero_id) for event in draft.events]
        assert found == actions if is_watched else sorted(found) == sorted(actions)
        assert not any("disagrees" in warning for warning in draft.warnings)


@needs_real_data
def test_the_real_position_track(save):
    expected = json.loads((OPENDOTA / "positions-4080856812.expected.json").read_bytes())["players"]
    moves = defaultdict(list)
    with gzip.open(OPENDOTA / "positions-4080856812.csv.gz", "rt") as lines:
        for row in csv.DictReader(lines):
            place = float(row["x"]), float(row["y"])
            moves[int(row["second"])].append((slot_of(int(row["player_slot"])), *place))
    match = new_match(hero_ids=[player["hero_id"] for player in expected])
    for second in range(-82, 612):
        if second == 0:
            match.horn()
        for move in moves[second]:
            match.move(*move)
        match.advance(SECOND)
    lanes, laning = gs.fold(save(match), Lanes(), Laning(bases_are_mid=True))

    found = zip(expected, rows(lanes, "lane_roles"), rows(laning, "hero_lanes"), strict=True)
    for player, role, lane in found:
        # This track puts one player's share at 0.455, where OpenDota's own has 0.433.
        on_threshold = {"is_roaming": False} if player["player_slot"] == 128 else {}
        assert {key: role[key] for key in player["opendota"]} == player["opendota"] | on_threshold
        derived = role | lane | {"lane_6min": lane["lane"], "share": round(lane["share"], 2)}
        assert {key: derived[key] for key in player["derived"]} == player["derived"]

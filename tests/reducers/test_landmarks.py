"""The landmarks and their areas, against the game's own map files."""

import json
import math
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from gem_stream.reducers import Landmarks, area_at

import gem_stream as gs
from gem_stream.testing import check_laws
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.helpers import at_the_horn
from tests.simulated import simulated

CENTRE = 16384
KINDS = {
    "npc_dota_tower": "tower", "npc_dota_barracks": "barracks", "npc_dota_fort": "ancient",
    "ent_dota_fountain": "fountain", "ent_dota_shop": "shop", "npc_dota_neutral_spawner": "camp",
    "dota_item_rune_spawner_powerup": "rune", "dota_item_rune_spawner_bounty": "rune",
    "npc_dota_roshan_spawner": "roshan", "npc_dota_miniboss_spawner": "tormentor",
    "npc_dota_unit_twin_gate": "gate", "npc_dota_watch_tower": "outpost",
    "npc_dota_lantern": "watcher", "npc_dota_mango_tree": "lotus", "npc_dota_lotus_pool": "lotus",
    "dota_item_rune_spawner_xp": "wisdom", "npc_dota_xp_fountain": "wisdom",
}  # fmt: skip


def map_file(patch):
    return json.loads((DATA / "map" / f"map-{patch}.json").read_bytes())["data"]


def place(entry):
    return entry["x"] + CENTRE, entry["y"] + CENTRE


@cache
def real():
    return gs.analyze(REPLAY_2024, ["landmarks"])


@needs_real_data
@pytest.mark.parametrize(
    ("patch", "read", "lacking"),
    [
        ("7.35", lambda: gs.Map.of(real()), {"roshan": 1}),
        ("7.41", gs.Map, {}),
    ],
)
def test_the_real_recording_and_the_newest_map_equal_the_games_files(patch, read, lacking):
    data, found = map_file(patch), read().landmarks
    left = [(kind, place(entry)) for name, kind in KINDS.items() for entry in data.get(name, ())]
    for each in found:
        (same,) = (k for k in left if k[0] == each.kind and math.dist(k[1], (each.x, each.y)) < 1.5)
        left.remove(same)
    assert Counter(kind for kind, _ in left) == lacking
    camps = {each.name: each for each in found if each.kind == "camp"}
    assert len(camps) == 28
    for spawner in data["npc_dota_neutral_spawner"]:
        camp = camps[spawner["triggerName"]]
        assert (camp.x, camp.y) == pytest.approx(place(spawner), abs=1)
    for trigger in data["trigger_multiple"]:
        corners = np.array([*map(place, trigger["points"])])
        assert camps[trigger["name"]].box == pytest.approx(
            [*corners.min(0), *corners.max(0)], abs=1
        )
    for each in found:
        if each.side and each.kind != "outpost":
            assert (each.side == "radiant") == ("good" in each.name)


@needs_real_data
@pytest.mark.parametrize("patch", ["7.35", "7.41"])
def test_camps_towers_and_fountains_are_in_their_areas(patch):
    data, results = map_file(patch), [real()] * (patch == "7.35")
    for spawner in data["npc_dota_neutral_spawner"]:
        assert area_at(*place(spawner), *results) == "jungle"
        assert area_at(*place(spawner), *results, camps=True) == spawner["triggerName"]
    for each in gs.Map.of(*results).landmarks:
        area = area_at(each.x, each.y, *results)
        if each.kind == "tower" and each.name[-5] in "12":
            assert area == each.name[-3:]
        elif each.kind in ("tower", "barracks", "ancient", "fountain"):
            assert area == "base"
        elif each.kind in ("roshan", "tormentor", "outpost", "wisdom", "gate"):
            assert area == "jungle"


@needs_real_data
def test_the_creeps_walk_from_base_to_base_in_their_lane():
    paths = json.loads((DATA / "map" / "creep-paths-7.41.json").read_bytes())["features"]
    assert len(paths) == 6
    for path in paths:
        corners = np.array(path["geometry"]["coordinates"]) + CENTRE
        areas = [area_at(*at) for ends in pairwise(corners) for at in np.linspace(*ends, 30)]
        changes = [after for before, after in pairwise([None, *areas]) if after != before]
        assert changes == ["base", path["id"][-3:], "base"]


def test_a_place_off_the_map_or_unknown_has_no_area():
    for x, y in (None, 16000), (math.nan, 16000), (0, 0), (16000, 26000):
        assert area_at(x, y) is None
    with pytest.raises(gs.UsageError, match="a map comes from an analysis"):
        area_at(16000, 16000, "match.dem")


@needs_real_data
def test_a_build_of_2015_has_camps_without_names_or_boxes():
    rows = list(gs.analyze(REPLAY_2015, ["landmarks"]).tables()["landmarks"])
    assert Counter(row["kind"] for row in rows) == {
        "tower": 22, "barracks": 12, "ancient": 2, "fountain": 2, "shop": 6, "camp": 12, "roshan": 1
    }  # fmt: skip
    assert {(row["name"], row["box"]) for row in rows if row["kind"] == "camp"} == {(None, None)}


def test_a_source_without_landmarks_gets_the_newest_map_and_says_so(save):
    analysis = gs.analyze(save(at_the_horn()), ["landmarks"])
    assert "landmarks" not in analysis.tables()
    assert "maps show the newest patch known" in " ".join(analysis.warnings)
    assert gs.Map.of(analysis).note == "Map of patch 7.41, not the match's own"
    with pytest.raises(gs.UsageError, match="lack the match's own map"):
        area_at(16000, 16000, analysis)


def test_a_lane_goes_on_through_a_tower_that_the_source_never_saw():
    rows = simulated().truth["tables"]["landmarks"]
    late = gs.Map(row for row in rows if "tower1" not in (row["name"] or ""))
    assert (gs.Map(rows).note, late.note) == ("", "Lanes partly from patch 7.41")
    assert late.lanes == gs.Map(rows).lanes


@needs_real_data
def test_the_laws_hold_on_the_real_recording():
    check_laws([Landmarks()], REPLAY_2024, new_process=False)

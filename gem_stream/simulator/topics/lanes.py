"""The truth about lanes: dwell, roles and the laning report.

These tables measure the heroes' tracks by regions of the map, so this file repeats the reducers'
rules, constant for constant. Agreement with it shows that the right positions reach those rules
at the right seconds. That the rules find the lanes, visits and teleports that the script meant is
shown apart from it, in `tests/simulator/test_lanes.py`.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from gem_stream.simulator.hero import CHANNEL_STEPS, Hero
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.terms import LANES, LANING_S, RADIANT, SPAWN, STEPS_PER_SECOND, at
from gem_stream.simulator.terrain import Point
from gem_stream.simulator.topic import Row, Topic, Truth, player

_ASSIGNMENT_S, _READINGS_S = 360, (360, 600)
_ROLES_S = 720  # a shorter match tells no positions
_ROAMING_SHARE = 0.45
_VISITS_FROM_S, _SHORTEST_VISIT_S = 30, 20
_OPENDOTA_LANES = {"bot": 1, "mid": 2, "top": 3, "radiant jungle": 4, "dire jungle": 5}
_TABLE_SUMS = {
    "net_worth": "net_worth", "xp": "xp", "last_hits": "last_hits", "denies": "denies",
    "lane_creep_gold": "creep_kill_gold", "hero_kill_gold": "hero_kill_gold",
    "neutral_gold": "neutral_kill_gold",
}  # fmt: skip


class Lanes(Topic):
    def add_truth(self, truth: Truth) -> None:
        truth["tables"] |= _tables(self.script, truth["tables"]["ledger"])
        truth["lane_pos"] = [_lane_pos(self.script, hero) for hero in self.script.heroes]


def _tables(script: MatchScript, ledger: list[Row]) -> dict[str, list[Row]]:
    grids = [_dwell(script, hero) for hero in script.heroes]
    hero_lanes = [_hero_lane(script, hero) for hero in script.heroes]
    table = list(_lane_table(hero_lanes, ledger))
    return {
        "lane_grid": [
            {"slot": slot, "gx": gx, "gy": gy, "ticks": ticks}
            for slot, grid in enumerate(grids)
            for (gx, gy), ticks in sorted(grid.items())
        ],
        "lane_roles": [_roles(script, hero, grids[hero.slot]) for hero in script.heroes],
        "roles": [player(hero) | _position(script, hero) for hero in script.heroes],
        "hero_lanes": hero_lanes,
        "lane_table": table,
        "lane_events": sorted(
            _lane_events(script, [row["lane"] for row in hero_lanes]),
            key=lambda row: (row["time_s"], row["kind"], row["hero"]),
        ),
        "lane_gaps": [_gaps(lane, table) for lane in LANES],
    }


def _lane_pos(script: MatchScript, hero: Hero) -> dict[str, dict[str, int]]:
    """OpenDota's `lane_pos`."""
    lane_pos: dict[str, dict[str, int]] = {}
    for (x, y), samples in sorted(_cells(script, hero).items()):
        lane_pos.setdefault(str(x), {})[str(y)] = samples
    return lane_pos


def _cell(place: Point, before_horn: bool = False) -> tuple[int, int]:
    x, y = (int((axis + (64 if before_horn else 70.4)) // 128) for axis in place)
    return x, y


def _cells(script: MatchScript, hero: Hero) -> Counter[tuple[int, int]]:
    seconds = (second for second in script.seconds() if second <= LANING_S)
    return Counter(_cell(hero.position(script.sample_step(s)), s < 0) for s in seconds)


def _region(x: int, y: int) -> str:
    """OpenDota's region for one of its cells. The simulation never leaves its grid."""
    fits = [
        ("mid", abs(x - y + 1) < 8),
        ("top", x <= 90 or y >= 166),
        ("bot", x >= 164 or y <= 92),
        ("dire jungle", y >= 143),
        ("radiant jungle", y <= 115),
    ]
    return next((name for name, holds in fits if holds), "mid")


def _area(hero: Hero, step: int) -> str:
    """The laning report's area: a base comes before any lane, and both jungles are one."""
    x, y = _cell(hero.position(step))
    is_base = max(x - 97, y - 101, x + y - 188) <= 0 or min(x - 156, y - 152, x + y - 318) >= 0
    return "base" if is_base else _region(x, y).split()[-1]


def _zone(gx: int, gy: int) -> str:
    x, y = gx * 64 + 32, gy * 64 + 32
    fits = [
        ("mid", abs(x - y) < 2000 and 10500 < x < 22000),
        ("bot", y < 12500 or (x > 20000 and y < 16000)),
        ("top", x < 12500 and y > 19000),
        ("jungle", 12500 <= x <= 20000 and 12500 <= y <= 19000),
    ]
    return next((name for name, holds in fits if holds), "other")


def _role(hero: Hero, place: str) -> int:
    safe, off = ("bot", "top") if hero.team == RADIANT else ("top", "bot")
    return {safe: 1, "mid": 2, off: 3, "other": 0}.get(place, 4)


def _dwell(script: MatchScript, hero: Hero) -> Counter[tuple[int, int]]:
    """The ticks of the laning that the hero spends in each cell. A step has two."""
    places = hero.track[-SPAWN : min(at(LANING_S), script.end) - SPAWN]
    return Counter([(int(x), int(y)) for x, y in (places // 64).tolist()] * 2)


def _roles(script: MatchScript, hero: Hero, grid: Counter[tuple[int, int]]) -> Row:
    zones: Counter[str] = Counter()
    for cell, ticks in sorted(grid.items()):
        zones[_zone(*cell)] += ticks
    zone, most = zones.most_common(1)[0]
    zone_role = 5 if most / zones.total() < _ROAMING_SHARE else _role(hero, zone)
    regions: Counter[str] = Counter()
    leader = ""
    for cell, samples in sorted(_cells(script, hero).items()):
        region = _region(*cell)
        regions[region] += samples
        leader = region if regions[region] > regions[leader] else leader
    return {
        "slot": hero.slot,
        "hero": hero.name,
        "zone_role": zone_role,
        "lane": _OPENDOTA_LANES[leader],
        "lane_role": _role(hero, leader),
        "is_roaming": regions[leader] / regions.total() < _ROAMING_SHARE,
    }


def _position(script: MatchScript, hero: Hero) -> Row:
    """The position that the script gave. It is left out for the supports of the roamer's side,
    as no reader could tell those two apart."""
    if script.end < at(_ROLES_S):
        return {"position": None}
    is_clear = hero.is_core or not any(each.roams for each in script.team(hero.team))
    return {"position": hero.role + 1} if is_clear else {}


def _areas(script: MatchScript, hero: Hero, last_s: int) -> list[str]:
    """The hero's area at each second from the horn on."""
    return [_area(hero, script.sample_step(s)) for s in script.seconds() if 0 <= s <= last_s]


def _hero_lane(script: MatchScript, hero: Hero) -> Row:
    seconds = Counter(_areas(script, hero, _ASSIGNMENT_S - 1))
    lane = max(LANES, key=seconds.__getitem__)
    row = {"hero": hero.name, "side": hero.side, "lane": lane}
    counts = {area: seconds[area] for area in (*LANES, "jungle", "base")}
    share = seconds[lane] / _ASSIGNMENT_S if seconds.total() == _ASSIGNMENT_S else None
    return {**row, "share": share, **counts}


def _lane_table(hero_lanes: list[Row], ledger: list[Row]) -> Iterator[Row]:
    totals = {(row["hero"], 60 * row["minute"]): row for row in ledger}
    for lane in LANES:
        for reading_s in (s for s in _READINGS_S if s <= 60 * ledger[-1]["minute"]):
            for side in ("radiant", "dire"):
                heroes = [h["hero"] for h in hero_lanes if (h["lane"], h["side"]) == (lane, side)]
                rows = [totals[hero, reading_s] for hero in heroes]
                sums = {name: sum(row[of] for row in rows) for name, of in _TABLE_SUMS.items()}
                named = sums["lane_creep_gold"] + sums["hero_kill_gold"] + sums["neutral_gold"]
                other = sum(row["earned_gold"] for row in rows) - named
                key = {"lane": lane, "reading_s": reading_s, "side": side}
                yield {**key, "heroes": ", ".join(heroes), **sums, "other_gold": other}


def _gaps(lane: str, table: list[Row]) -> Row:
    gaps: Row = {"lane": lane}
    for reading_s in _READINGS_S:
        worths = [r["net_worth"] for r in table if (r["lane"], r["reading_s"]) == (lane, reading_s)]
        gaps[f"gap_{reading_s}"] = worths[0] - worths[1] if worths else None
    return gaps


def _event(kind: str, hero: Hero, step: int, lane: str, from_lane: str, **more: Any) -> Row:
    row: Row = {"time_s": step // STEPS_PER_SECOND, "end_s": None, "kind": kind, "lane": lane}
    row |= {"hero": hero.name, "side": hero.side, "by": None, "from_lane": from_lane}
    return row | {"slot": hero.slot} | more


def _lane_events(script: MatchScript, lanes: list[str]) -> Iterator[Row]:
    """Deaths, and from the horn on teleports and visits. A death's `from_lane` is the killer's."""
    last = at(LANING_S)
    for death in script.deaths:
        if death.step <= last and death.killer:
            area, killer = _area(death.victim, death.step), death.killer
            yield _event(
                "death", death.victim, death.step, area, lanes[killer.slot], by=killer.name
            )
    for hero, own in zip(script.heroes, lanes, strict=True):
        for step, is_cancelled in hero.teleports:
            has_landed = not is_cancelled and step + CHANNEL_STEPS + at(1) <= script.end
            if 0 <= step <= last and has_landed:
                yield _event("teleport", hero, step, _area(hero, step + CHANNEL_STEPS), own)
        start = 0
        for area, stay in groupby(_areas(script, hero, LANING_S - 1)):
            end = start + len(list(stay))
            is_long = start >= _VISITS_FROM_S and end - start >= _SHORTEST_VISIT_S
            if is_long and area in LANES and area != own:
                yield _event("visit", hero, at(start), area, own, end_s=end)
            start = end

"""The laning report: who stood in each lane, what each side had there, and what happened."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from ..lanes.rules import areas_of
from ..ledger.reducer import Ledger, LedgerResult
from ..ledger.rows import LEDGER_FIGURES, LedgerRow
from ..positions.reducer import Positions, PositionsResult
from ..positions.track import Track
from ..records import rows_like
from .events import Incident, Placer, hero_lane, visits
from .incidents import TELEPORT, Incidents
from .rows import LANES, SUMMED, HeroLane, LaneEvent, LaneReading, add_up

_LONGEST_S = 6 * 3600
_LONGEST_LANDING_S = 60
_LOG = gs.Selection(combat=("DEATH", "ITEM"))
_SUMS_NEED = gs.HEROES, LEDGER_FIGURES
_EVENT_KEY = "time_s", "kind", "hero", "slot"
_READING_KEY = "lane", "reading_s", "side"


class LaningResult(gs.TableResult, frozen=True, kw_only=True):
    """The result of `Laning`.

    hero_lanes, lane_table, lane_events: those tables' rows, each a `HeroLane`, a `LaneReading` or a
        `LaneEvent`.
    readings_s, lanes_until_s: the parameters of those names.
    """

    readings_s: tuple[int, ...]
    lanes_until_s: int
    hero_lanes: tuple[HeroLane, ...]
    lane_table: tuple[LaneReading, ...]
    lane_events: tuple[LaneEvent, ...]
    _side_sums: tuple[LaneReading, ...]

    def by_side(self) -> tuple[LaneReading, ...]:
        """The sums of each side's heroes at each reading, whatever their lanes."""
        return self._side_sums

    def gap(self, lane: str, reading_s: int) -> int | None:
        """Radiant's net worth in a lane, minus Dire's. None if unknown, or if nobody was there."""
        if lane not in LANES or reading_s not in self.readings_s:
            raise gs.UsageError(
                f"the report has the lanes {LANES} and the readings {self.readings_s}, "
                f"not {lane!r} at {reading_s!r}"
            )
        return _gap(self.lane_table, lane, reading_s)


class LaningPositions(Positions):
    """`Positions` without its warnings. The report gives its own, for the stretch that it shows."""

    def result(self, state: gs.Sampler.State, match: gs.Match) -> PositionsResult:
        return msgspec.structs.replace(super().result(state, match), warnings=(), misses=())


class Laning(gs.Composition[LaningResult]):
    """The laning report: who stood in each lane, what each side had there, and what happened.

    It states figures, and names no winner of a lane. It uses the exact clock, the nearest position
    sample and OpenDota's lane map, with both jungles as one. Each base, up to its tier 3 towers, is
    an area of its own: a hero who heals in the fountain is not visiting mid, though gem-dota says
    so. Times are whole seconds from the horn. The tables are described for the defaults of these
    parameters:

    readings_s: when each lane's heroes are summed; whole minutes.
    lanes_until_s: a hero's lane is the one in which it spent most of the time before this.
    events_until_s: the last moment of a death, teleport or visit.
    visits_from_s, min_visit_s: how early a visit may start, and how long it must last.
    teleport_within_s, min_teleport_distance: how soon after its cast, and by how many units, a
        scroll must make a hero jump.
    bases_are_mid: whether to keep OpenDota's map, on which a fountain is in the mid lane.
    """

    view = ".views:LaningView"

    def __init__(
        self,
        readings_s: Iterable[int] = (360, 600),
        *,
        lanes_until_s: int = 360,
        events_until_s: int = 600,
        visits_from_s: int = 30,
        min_visit_s: int = 20,
        teleport_within_s: int = 8,
        min_teleport_distance: float = 1500,
        bases_are_mid: bool = False,
    ) -> None:
        self.readings_s = _check_readings(readings_s)
        self.lanes_until_s = _seconds("lanes_until_s", lanes_until_s, 1)
        self.events_until_s = _seconds("events_until_s", events_until_s, 1)
        self.visits_from_s = _seconds("visits_from_s", visits_from_s, 0)
        self.min_visit_s = _seconds("min_visit_s", min_visit_s, 1)
        self.teleport_within_s = _seconds(
            "teleport_within_s", teleport_within_s, 1, _LONGEST_LANDING_S
        )
        distance: object = min_teleport_distance
        if not isinstance(distance, Real) or not float(distance) > 0:
            raise gs.UsageError(f"min_teleport_distance is above 0, not {distance!r}")
        self.min_teleport_distance = float(distance)
        self.bases_are_mid = bool(bases_are_mid)

    @cached_property
    def tables(self) -> Mapping[str, gs.Rows]:  # type: ignore[override]
        gaps = {f"gap_{at}": int for at in self.readings_s}
        about_gaps = f"""A row for each lane. `summarize_gaps` sums up those of many matches.

        lane: top, mid or bot.
        {", ".join(gaps)}: Radiant's net worth there minus Dire's, at that second. Null for a lane
            with no hero, which is not level, and where a sum is unknown.
        """
        without = {_LOG: "deaths or teleports are missing from the laning report"}
        return {
            "hero_lanes": rows_like(HeroLane, "slot", needs=gs.HEROES),
            "lane_table": rows_like(LaneReading, _READING_KEY, needs=_SUMS_NEED),
            "lane_events": rows_like(LaneEvent, _EVENT_KEY, needs=gs.HEROES, without=without),
            "lane_gaps": gs.Rows({"lane": str} | gaps, "lane", needs=_SUMS_NEED, about=about_gaps),
        }

    def parts(self) -> Sequence[gs.Reducer[Any, Any]]:
        # The sample nearest to a moment can be that of the next second.
        last_s = max(self.lanes_until_s, self.events_until_s + self.teleport_within_s + 1)
        return Ledger(), LaningPositions(last_s), Incidents(self.events_until_s)

    def combine(self, results: Sequence[Any], match: gs.Match) -> LaningResult:
        ledger, track = results[0], results[1].track
        incidents = [row for row in results[2].by_name["incidents"] if row["time_s"] is not None]
        seconds = np.arange(max(self.lanes_until_s, self.events_until_s))
        areas = areas_of(track.nearest(seconds), self.bases_are_mid)
        early, missed_s = areas[: self.lanes_until_s], track.missed_s(self.lanes_until_s - 1)
        found = [hero_lane(p, early[:, p.slot], missed_s[p.slot]) for p in match.players]
        lanes, certain = [row for row, _ in found], [row for row, is_certain in found if is_certain]
        teleport = self.teleport_within_s, self.min_teleport_distance
        placer = Placer(lanes, *teleport, self.bases_are_mid)
        events = placer.events(incidents, track)
        last_s = track.readings.reached_s if match.facts.over else math.inf  # it ends a visit too
        played = areas[(seconds < self.events_until_s) & (seconds <= last_s)]
        for own in certain:
            events += visits(own, played[:, own.slot], self.visits_from_s, self.min_visit_s)
        events.sort(key=lambda event: (event.time_s, event.kind, event.hero or ""))
        by_reading = {at: ledger.at_minute(at // 60) for at in self.readings_s}
        table, side_sums = _sum_lanes(match, by_reading, lanes, certain)
        gaps = ((lane, *(_gap(table, lane, at) for at in self.readings_s)) for lane in LANES)
        tables = {
            "hero_lanes": gs.Table.of(HeroLane, lanes, "slot"),
            "lane_table": gs.Table.of(LaneReading, table, _READING_KEY),
            "lane_events": gs.Table.of(LaneEvent, events, _EVENT_KEY),
            "lane_gaps": gs.Table(self.tables["lane_gaps"].columns, gaps, "lane"),
        }
        warnings = [*_lost_readings(ledger, by_reading), *self._lost_events(track, incidents)]
        warnings += (
            f"the laning report cannot place a teleport of {hero}: two who play it jumped"
            for hero in sorted(placer.unknown_casters)
        )
        return self.tabulate(
            match,
            tables,
            warnings,
            LaningResult,
            readings_s=self.readings_s,
            lanes_until_s=self.lanes_until_s,
            hero_lanes=tuple(lanes),
            lane_table=tuple(table),
            lane_events=tuple(events),
            _side_sums=tuple(side_sums),
        )

    def across_matches(self, rows_of: Any) -> "gs.views.Summary":
        """The summary for a batch or a report: how often a lane's early leader stayed ahead."""
        from .views import GapsView

        return GapsView(rows_of)

    def _lost_events(self, track: Track, incidents: Sequence[Incident]) -> Iterator[str | gs.Miss]:
        match, reached_s = track.readings.match, track.readings.reached_s
        effect = "the laning report's lanes and events rest on incomplete positions"
        yield from track.losses(effect, max(self.lanes_until_s, self.events_until_s))
        casts_s = (each["time_s"] for each in incidents if each["kind"] == TELEPORT)
        is_landing = any(at + self.teleport_within_s > reached_s for at in casts_s)
        if is_landing and match.end and not match.facts.over:
            yield "the laning report may lack a teleport: the replay stops just after its cast"


def _gap(table: Iterable[LaneReading], lane: str, reading_s: int) -> int | None:
    """A lane with no hero has no gap: it is not level."""
    rows = [row for row in table if (row.lane, row.reading_s) == (lane, reading_s)]
    radiant, dire = map({row.side: row.net_worth for row in rows}.get, SIDE_OF_TEAM.values())
    is_played = any(row.heroes for row in rows)
    return None if radiant is None or dire is None or not is_played else radiant - dire


def _sum_lanes(
    match: gs.Match,
    by_reading: Mapping[int, Sequence[LedgerRow]],
    lanes: list[HeroLane],
    certain: list[HeroLane],
) -> tuple[list[LaneReading], list[LaneReading]]:
    """The sums of each lane and side, and those of each whole side."""
    table, side_sums = [], []
    for reading_s, ledger in by_reading.items():
        by_slot = {row.slot: row for row in ledger}
        without_hero = _without_hero(match, by_slot, lanes)
        for side in SIDE_OF_TEAM.values() if by_slot else ():
            heroes = [each for each in lanes if each.side == side and each.slot in by_slot]
            side_sums.append(add_up(None, reading_s, side, [by_slot[h.slot] for h in heroes]))
            is_known = all(h in certain or h.slot in without_hero for h in heroes)
            for lane in LANES:
                rows = [by_slot[each.slot] for each in heroes if each.lane == lane]
                table.append(add_up(lane, reading_s, side, rows, is_known))
    return sorted(table, key=lambda row: LANES.index(row.lane or "")), side_sums


def _lost_readings(
    ledger: LedgerResult, by_reading: Mapping[int, Sequence[LedgerRow]]
) -> Iterator[gs.Miss]:
    for reading_s, rows in by_reading.items():
        at = gs.format_time(reading_s)
        if not rows and ledger.by_name and (why := ledger.why_missing(reading_s // 60)):
            miss = gs.Causes.miss(f"the laning report has no reading at {at}", why)
            yield gs.Miss(miss.warning, miss.cause, (f"lanes at {at}",), is_total=True)
        if rows and (time_s := rows[0].time_s or 0) > reading_s + gs.Seconds.CLOSE_S:
            taken = gs.format_time(time_s)
            yield gs.Miss(
                f"the laning report's reading at {at} was taken at {taken}: "
                "the replay's packets are far apart",
                gs.Causes.FAR_APART,
                (f"lanes at {at} (read at {taken})",),
            )
    rows = [row for each in by_reading.values() for row in each]
    if nulls := [name for name in SUMMED if any(getattr(r, name) is None for r in rows)]:
        warning = f"some of the laning report's sums are null: the ledger lacks {', '.join(nulls)}"
        yield gs.Miss(warning, gs.Causes.NO_FIGURE)


def _without_hero(match: gs.Match, rows: dict[int, LedgerRow], lanes: list[HeroLane]) -> set[int]:
    """The slots that picked no hero, or whose hero never came into the game."""
    if match.facts.set_aside or all(each.top is None for each in lanes):
        return set()  # the heroes may only be unreadable
    absent = (each for each in match.players if each.entity is None and each.slot in rows)
    return {each.slot for each in absent if each.hero is None or rows[each.slot].xp == 0}


def _seconds(name: str, value: Any, least: int, most: int = _LONGEST_S) -> int:
    if value not in range(least, most + 1):
        raise gs.UsageError(f"{name} is whole seconds from {least} to {most}, not {value!r}")
    return int(value)


def _check_readings(readings_s: Iterable[int]) -> tuple[int, ...]:
    is_list = isinstance(readings_s, Iterable) and not isinstance(readings_s, str)
    given = tuple(readings_s) if is_list else ()
    if not given:
        raise gs.UsageError(f"readings_s are seconds, such as (360, 600), not {readings_s!r}")
    for reading_s in given:
        if reading_s not in range(0, _LONGEST_S + 1, 60):
            raise gs.UsageError(
                f"a reading is a whole minute in seconds, such as 360, not {reading_s!r}: "
                "the ledger is read once a minute"
            )
    return tuple(sorted({int(reading_s) for reading_s in given}))

"""The laning report for a coach: a block a lane, with both sides, the gap and what happened."""

from collections import Counter
from collections.abc import Iterator, Mapping

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Grid,
    LivePage,
    Section,
    Sides,
    Summary,
    View,
    clock,
    hero,
    listing,
    number,
    numbers,
    paragraph,
    side,
    unit,
)

from .. import LanesResult, LaningResult, LedgerResult, lane_for_cell, summarize_gaps
from ..lanes.rules import grid_area_at
from ..view_helpers import (
    LANE_NAMES,
    OPENDOTA_LANES,
    SIDE_KEYS,
    Row,
    Tables,
    camp_name,
    leader,
    net_worth_lead,
    opening,
)

_FIGURES = {
    "net_worth": "Net\nworth",
    "xp": "XP",
    "last_hits": "Last\nhits",
    "denies": "Denies",
    "lane_creep_gold": "Creep\ngold",
    "hero_kill_gold": "Kill\ngold",
    "neutral_gold": "Neutral\ngold",
    "other_gold": "Other\ngold",
}
_SETTLED_SHARE = 0.8  # of the time in a lane; under this, the text gives a hero's share
LANING_S = 600
_LABEL_WIDTH = 9
_LEGEND = (
    "Each hero belongs to the lane where it spent most of the opening minutes. A side's figures "
    "add up its heroes in that lane, wherever they earned them."
)
_AREAS = *LANE_NAMES, "jungle", "base"
_SCATTER_LEGEND = (
    "A dot is one lane of one match, hollow if the lead changed hands or was level. A lane "
    "without both readings is left out."
)


class LaningView(View[LaningResult]):
    place = 50
    for_tables = "hero_lanes", "lane_table", "lane_events", "lane_gaps"
    needs = "hero_lanes", "lane_table", "lane_events"
    is_quiet = True

    def text(self) -> list[Section]:
        heroes, events = self.rows("hero_lanes"), self.rows("lane_events")
        if not self._knows_any():
            return [Section("Laning")]
        sections = [Section("Laning", paragraph(_LEGEND), list(self._disagreements()))]
        sections += map(self._lane, LANE_NAMES)
        if outside := [row for row in events if row["lane"] not in LANE_NAMES]:
            sections.append(Section("Outside the lanes", _happenings(outside)))
        for label, is_seen in ("In no lane: ", True), ("Lane unknown: ", False):
            if names := [_laner(r) for r in heroes if not r["lane"] and _is_laneless(r) == is_seen]:
                sections[-1].parts += ["", *listing(names, label)]
        return sections

    def report(self) -> Iterator[Section]:
        from .charts import gold_by_source, lane_sides, timeline

        for lane in LANE_NAMES if (self.match.time_s or 0) > 0 and self._knows_any() else ():
            laners = (self.rows("hero_lanes", lane=lane, side=team) for team in SIDE_KEYS)
            names = (", ".join(hero(r["hero"], "Unknown hero") for r in rows) for rows in laners)
            is_played = bool(self.rows("hero_lanes", lane=lane))
            charts = [draw(self, lane=lane) for draw in (lane_sides, gold_by_source) if is_played]
            charts.append(timeline(self.match, lane, self._events(lane)))
            yield Section(
                lane_title(lane), Sides(*(n or "no hero seen here" for n in names)), charts
            )

    def live(self) -> LivePage:
        lanes = {row["slot"]: row["lane"] for row in self.rows("hero_lanes")}
        ledger = self.find(LedgerResult)
        totals = ledger.rows("totals") if ledger else []
        leads = [
            f"{lane} {leader(net_worth_lead(laners))}"
            for lane in LANE_NAMES
            if (laners := [row for row in totals if lanes.get(row["slot"]) == lane])
        ]
        below = listing(leads, "Among laners:   ") if leads else []
        return LivePage(words={"Lane": lanes}, below=below)

    def _knows_any(self) -> bool:
        return bool(self.rows("lane_events")) or any(r["lane"] for r in self.rows("hero_lanes"))

    def _lane(self, lane: str) -> Section:
        parts: list[object] = []
        for team in SIDE_KEYS:
            names = [_laner(row) for row in self.rows("hero_lanes", lane=lane, side=team)]
            parts += listing(names or ["nobody"], side(team).ljust(_LABEL_WIDTH))
        is_played = bool(self.rows("hero_lanes", lane=lane))  # an empty lane is not level
        if is_played and (readings := self.rows("lane_table", lane=lane)):
            parts += ["", _readings(readings)]
        for lines in _gaps(self.rows("lane_gaps", lane=lane)), _happenings(self._events(lane)):
            parts += ["", *lines] if lines else []
        return Section(lane_title(lane), parts)

    def _events(self, lane: str) -> list[Row]:
        camps = self.find("stacks") or self.find("pulls")
        return events_in(lane, {**(camps.tables() if camps else {}), **self.tables()})

    def _disagreements(self) -> Iterator[str]:
        """Why a hero's lane here is not the one that the lane roles give it."""
        if not (lanes := self.find(LanesResult)):
            return
        heroes = self.rows("hero_lanes")
        theirs = {row["slot"]: OPENDOTA_LANES.get(row["lane"]) for row in lanes.rows("lane_roles")}
        for row in heroes:
            other = theirs.get(row["slot"])
            is_known = row["lane"] or _is_laneless(row)
            if other and is_known and other != LANE_NAMES.get(row["lane"]):
                samples = _opendota_areas(lanes.result, row["slot"])
                period = opening(self.result.lanes_until_s)
                yield from ("", *paragraph(_disagreement(row, period, other, samples)))


class GapsView(Summary):
    """Did the side that led a lane at the first reading still lead at the last?"""

    def text(self) -> Iterator[Section]:
        if len(gap_readings(gaps := self.rows_of("lane_gaps"))) > 1:
            yield Section("The net-worth lead in each lane, across matches", _gap_summary(gaps))

    def report(self) -> Iterator[Section]:
        from .charts import gap_scatter

        if len(gap_readings(gaps := self.rows_of("lane_gaps"))) > 1:
            charts = [gap_scatter(gaps, lane) for lane in LANE_NAMES]
            title = "Does a lane's leader stay ahead?"
            yield Section(title, _SCATTER_LEGEND, charts, _gap_summary(gaps))


def lane_title(lane: str) -> str:
    if lane not in LANE_NAMES:
        raise gs.UsageError(f"there is no lane {lane!r}: choose from {', '.join(LANE_NAMES)}")
    return f"{LANE_NAMES[lane].capitalize()} lane"


def events_in(lane: str, tables: Tables) -> list[Row]:
    """A lane's rows of `lane_events`, and the stacks and pulls of its heroes if `Camps` ran too."""
    events = [row for row in tables["lane_events"] if row["lane"] == lane]
    lanes = {row["slot"]: row["lane"] for row in tables.get("hero_lanes", ())}
    for kind in "stack", "pull":
        for row in tables.get(f"{kind}s", ()):
            is_early = row["time_s"] is not None and row["time_s"] < LANING_S + 1
            if is_early and (lanes.get(row["slot"]) or grid_area_at(row["x"], row["y"])) == lane:
                events.append(row | {"kind": kind, "lane": lane, "from_lane": None, "end_s": None})
    return sorted(events, key=lambda row: row["time_s"] or 0)


def gap_readings(gaps: list[Row]) -> list[int]:
    """The seconds for which rows of `lane_gaps` have a column, such as 360 for `gap_360`."""
    columns = {name.removeprefix("gap_") for row in gaps for name in row}
    return sorted(int(name) for name in columns if name.isdecimal())


def _disagreement(row: Row, period: str, other: str, samples: Counter[str]) -> str:
    seconds = {LANE_NAMES.get(area, area): row.get(area, 0) for area in _AREAS}
    is_mostly_outside = max(seconds.values()) > row.get(row["lane"], 0)
    return (
        f"{hero(row['hero'])} counts in {LANE_NAMES.get(row['lane'], 'no lane')} here, by {period} "
        f"({_shares(seconds)}){', where only time in a lane counts' * is_mostly_outside}. The lane "
        f"roles say {other}, as OpenDota's rule counts from the spawn to 10:00 and takes the bases "
        f"for mid ({_shares(samples)})."
    )


def _opendota_areas(lanes: LanesResult, slot: int) -> Counter[str]:
    samples: Counter[str] = Counter()
    for x, column in lanes.lane_pos(slot).items():
        for y, count in column.items():
            if lane := lane_for_cell(int(x), int(y)):
                samples[OPENDOTA_LANES[lane]] += count
    return samples


def _shares(counts: Mapping[str, int]) -> str:
    """Such as `top 60%, bottom 35%`, for the areas with a twentieth or more."""
    total = sum(counts.values())
    large = [(area, n) for area, n in Counter(counts).most_common() if n and 20 * n >= total]
    return ", ".join(f"{area} {count / total:.0%}" for area, count in large) or "off the map"


def _is_laneless(row: Row) -> bool:
    """Whether a player has no hero, or one that was seen, and never in a lane."""
    return not row["hero"] or all(row[lane] == 0 for lane in LANE_NAMES)


def _laner(row: Row) -> str:
    name, share = hero(row["hero"], "a player with no hero"), row["share"]
    if not share or share >= _SETTLED_SHARE:
        return name
    return f"{name} (here {min(share, _SETTLED_SHARE - 0.01):.0%} of the time)"


def _readings(readings: list[Row]) -> Grid:
    rows = [
        (clock(row["reading_s"]), side(row["side"]), *(number(row[name]) for name in _FIGURES))
        for row in readings
    ]
    return Grid([*numbers("At"), "Side", *numbers(*_FIGURES.values())], rows)


def _gaps(rows: list[Row]) -> list[str]:
    gaps = [(row[f"gap_{at}"], at) for row in rows for at in gap_readings(rows)]
    known = [f"{leader(gap)} at {clock(at)}" for gap, at in gaps if gap is not None]
    return listing(known, "Net worth gap: ") if known else []


def _happenings(events: list[Row]) -> list[str]:
    return [
        line for row in events for line in paragraph(_story(row), f"{clock(row['time_s']):>5}  ")
    ]


def _story(row: Row) -> str:
    """An event in words. `from_lane` is the killer's lane for a death, or else the hero's own."""
    name, lane = hero(row["hero"], "An unknown hero"), row["lane"]
    team = side(row["side"]) if row["side"] else "side unknown"
    came_from = LANE_NAMES.get(row["from_lane"]) if row["from_lane"] != lane else None
    origin = f" from {came_from}" if came_from else ""
    place = None if lane in LANE_NAMES else f"the {lane}" if lane else "an unknown place"
    match row["kind"]:
        case "death":
            deed = f"died in {place}" if place else "died"
            deed += f", killed by {unit(row['by'])}{origin}" if row["by"] else ""
        case "teleport":
            deed = f"teleported to {place}" if place else "teleported here"
            team += f", {came_from} laner" if came_from else ""
        case "visit":
            deed = f"visited{origin} until {clock(row['end_s'])}"
        case "stack" | "pull":
            deed = f"{row['kind']}ed {camp_name(row['camp'])}"
        case other:
            deed = other
    return f"{name} ({team}) {deed}"


def _gap_summary(gaps: list[Row]) -> Grid:
    first_s, *_, last_s = gap_readings(gaps)
    first, last = clock(first_s), clock(last_s)
    headings = numbers(
        "With both\nreadings",
        f"A side led\nat {first}",
        f"Still led\nat {last}",
        f"Median gap\nat {first}",
        f"Median gap\nat {last}",
    )
    rows = []
    for lane, name in [*LANE_NAMES.items(), (None, "all")]:
        found = summarize_gaps((r for r in gaps if lane in (r["lane"], None)), first_s, last_s)
        share = found.still_ahead_share
        stayed = NULL if share is None else f"{found.still_ahead:,} ({share:.0%})"
        medians = found.median_first_gap, found.median_second_gap
        cells = [NULL if median is None else f"{median:,.0f}" for median in medians]
        rows.append([name.capitalize(), number(found.lanes), number(found.led), stayed, *cells])
    return Grid(["Lane", *headings], rows)

"""Each player's gold, experience and creep score: at every minute, and at the end."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from .rows import FIGURES, LEDGER_FIGURES, Columns, LedgerRow

FULL_LANE_GOLD = 4948  # OpenDota's: 3448 from creeps, 900 passive and 600 to start with
_EFFICIENCY_MINUTE = 10
_KEPT_SECONDS = 5  # before the horn is known, as any of them may turn out to be 0:00
_RARE = {"experimental_gold", "experimental2_gold"}  # no warning where a build lacks them


def lane_efficiency_pct(earned_gold: int) -> int:
    """OpenDota's lane efficiency, from the gold earned by 10:00. It can pass 100."""
    return earned_gold * 100 // FULL_LANE_GOLD


class LaneEfficiency(msgspec.Struct, frozen=True):
    slot: int
    hero: str | None
    lane_efficiency_pct: int | None


class LedgerResult(gs.Result, frozen=True, kw_only=True):
    rows: tuple[LedgerRow, ...]  # by minute, then slot
    totals: tuple[LedgerRow, ...]  # at the match's end, or the latest so far
    _reached_s: float

    def at_minute(self, minute: int) -> tuple[LedgerRow, ...]:
        """A row for each player, or none if that minute was not read."""
        return tuple(row for row in self.rows if row.minute == minute)

    @property
    def lane_efficiency(self) -> tuple[LaneEfficiency, ...]:
        return tuple(
            LaneEfficiency(row.slot, row.hero, lane_efficiency_pct(gold) if gold else None)
            for row in self.at_minute(_EFFICIENCY_MINUTE)
            for gold in [row.earned_gold]
        )

    def why_missing(self, minute: int) -> str | None:
        """Why a minute has no rows. None if it has, or if it may still come."""
        if 60 * minute > self._reached_s:
            return gs.Causes(self.match).unreached(self._reached_s)
        return None if self.at_minute(minute) else _why_skipped(self.match, minute)

    def tables(self) -> dict[str, gs.Table]:
        newer = self.totals[0].newer if self.totals else {}
        columns: dict[str, type] = {"slot": int, "hero": str, "minute": int, "time_s": float}
        columns |= dict.fromkeys((*FIGURES, *newer), int)
        ledger = gs.Table(columns, map(_flatten, self.rows), key=("minute", "slot"))
        timeless = {name: kind for name, kind in columns.items() if name != "minute"}
        totals = gs.Table(
            timeless, (row[:2] + row[3:] for row in map(_flatten, self.totals)), "slot"
        )
        efficiency = gs.Table.of(LaneEfficiency, self.lane_efficiency, "slot")
        return {"ledger": ledger, "totals": totals, "lane_efficiency": efficiency}

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import LedgerView

        return [LedgerView(self)]


def _flatten(row: LedgerRow) -> tuple[object, ...]:
    return (*msgspec.structs.astuple(row)[:-1], *row.newer.values())


class Candidate(msgspec.Struct, frozen=True):
    """A sample from before the horn is known. It is minute 0 if the horn falls in its seconds."""

    first: float  # raw seconds
    last: float
    raw_s: float
    values: NDArray[np.float64]  # by slot and figure


class LedgerState(msgspec.Struct):
    seconds: gs.Seconds
    rows: list[LedgerRow]
    candidates: list[Candidate]
    columns: Columns | None = None  # from the first batch
    latest: NDArray[np.float64] | None = None  # by slot and figure, after the last step taken
    raw_s: float | None = None  # of that step
    is_over: bool = False


class Ledger(gs.Reducer[LedgerState, LedgerResult]):
    """Net worth, gold by source, XP, last hits and denies, at OpenDota's minutes."""

    selection = gs.Selection(looks_up=LEDGER_FIGURES)
    state_version = 2

    def start(self) -> LedgerState:
        return LedgerState(gs.Seconds(), [], [])

    def fold(self, state: LedgerState, batch: gs.Batch) -> None:
        if state.is_over:
            return
        columns = state.columns = state.columns or Columns.of(batch.game)
        players, horn_s = batch.facts.players, batch.facts.horn_s
        if horn_s is not None:
            for each in state.candidates:
                if each.first <= gs.whole_second(horn_s) <= each.last:
                    state.rows += columns.rows(each.values, players, 0, _since(horn_s, each.raw_s))
            state.candidates = []
        # The step that ends the match counts for the totals, and for no minute.
        state.is_over = batch.facts.over
        due = [] if state.is_over else _due(state.seconds, batch)
        last_step = 0 if state.is_over else len(batch) - 1
        steps = [*(step for step, _, _ in due), last_step]
        *samples, latest = batch.game.figures(columns.figures, steps)
        state.latest, state.raw_s = latest.copy(), batch.game.at(last_step).raw_s
        for (step, first, last), values in zip(due, samples, strict=True):
            raw_s = float(batch.steps.raw_s[step])
            if horn_s is None:
                candidate = Candidate(first, last, raw_s, values.copy())
                state.candidates = [*state.candidates, candidate][-_KEPT_SECONDS:]
            else:
                minute = int(last - gs.whole_second(horn_s)) // 60
                state.rows += columns.rows(values, players, minute, _since(horn_s, raw_s))

    def is_done(self, state: LedgerState) -> bool:
        return state.is_over

    def upgrade(self, saved: Any, version: int) -> gs.Refold:
        """Version 1 reads minute 0 a packet early, and has the figures by class and row."""
        rows = [LedgerRow(**row) for row in saved["rows"]]
        state = LedgerState(gs.Seconds(**saved["seconds"]), rows, [])
        state.raw_s, state.is_over = saved["raw_s"], saved["is_over"]
        if books := saved["books"]:
            fields = [re.findall(r"m_i\w+", name)[0] for name in books["fields"][len(FIGURES) :]]
            state.columns = Columns(
                dict(zip(books["newer"], fields, strict=True)), books["lacking"]
            )
            state.latest = _by_slot(books["values"])
            for each in saved["recent"]:
                state.candidates.append(Candidate(**each | {"values": _by_slot(each["values"])}))
        return gs.Refold(state)

    def result(self, state: LedgerState, match: gs.Match) -> LedgerResult:
        columns, horn_s = state.columns, match.facts.horn_s
        time_s = None if horn_s is None or state.raw_s is None else _since(horn_s, state.raw_s)
        reached_s, totals = state.seconds.reached_from(horn_s), []
        warnings = list(_missing_minutes(state.rows, match, reached_s))
        if columns and state.latest is not None:
            totals = columns.rows(state.latest, match.players, None, time_s)
            if match.end or horn_s is not None:  # the figures come with the heroes
                warnings += _missing_figures([*state.rows, *totals], match, columns.lacking)
        return LedgerResult(
            match=match,
            warnings=tuple(warnings),
            rows=tuple(state.rows),
            totals=tuple(totals),
            _reached_s=reached_s,
        )


def _by_slot(by_class: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each side's class has its five slots. A build of 2015 has rows, whose slots are unknown."""
    joined: NDArray[np.float64] = np.concatenate(by_class)
    return joined if len(joined) == gs.SLOTS else np.full_like(joined[: gs.SLOTS], np.nan)


def _since(horn_s: float, raw_s: float) -> float:
    """To the millisecond, as the horn is only a float32."""
    return round(1000 * (raw_s - horn_s)) / 1000


def _due(seconds: gs.Seconds, batch: gs.Batch) -> list[tuple[int, float, float]]:
    """For each sample to take: its step, and the first and last raw second that it stands for."""
    step, first, last, wait_s = seconds.advance(batch)
    is_seen = wait_s < math.inf
    if batch.facts.horn_s is None:
        rows = is_seen.nonzero()[0][-_KEPT_SECONDS:]
    else:
        horn = gs.whole_second(batch.facts.horn_s)
        minute = (last - horn) // 60
        rows = (is_seen & (minute >= 0) & (60 * minute + horn >= first)).nonzero()[0]
    return [(int(step[row]), float(first[row]), float(last[row])) for row in rows.tolist()]


def _why_skipped(match: gs.Match, minute: int) -> str:
    return gs.Causes(match).unsampled(60 * minute) if match.players else gs.Causes.NO_PLAYERS


def _missing_minutes(rows: list[LedgerRow], match: gs.Match, reached_s: float) -> Iterator[str]:
    late_s = {row.minute: (row.time_s or 0) - 60 * (row.minute or 0) for row in rows}
    skipped = defaultdict(list)
    for minute in range(int(max(reached_s, -1)) // 60 + 1):
        if minute not in late_s:
            skipped[_why_skipped(match, minute)].append(minute)
    for cause, minutes in skipped.items():
        yield f"the ledger has no minute {gs.Causes.spans(minutes)}: {cause}"
    if (latest_s := max(late_s.values(), default=0)) > gs.Seconds.CLOSE_S:
        yield (
            f"the ledger's minutes are read up to {latest_s:.0f} s late, as the replay's packets "
            "are far apart: time_s says when"
        )
    if reached_s < 60 * _EFFICIENCY_MINUTE and (why := gs.Causes(match).unreached(reached_s)):
        lost = "ledger by minute" if reached_s < 0 else "lane efficiency, which is read at 10:00"
        yield f"there is no {lost}: {why}"


def _missing_figures(
    rows: Iterable[LedgerRow], match: gs.Match, lacking: list[str]
) -> Iterator[str]:
    if common := [name for name in lacking if name not in _RARE]:
        yield f"null in the ledger, as this build has no such field: {', '.join(common)}"
    columns = zip(*map(msgspec.structs.astuple, rows), strict=True)
    nulls = {n for n, c in zip(LedgerRow.__struct_fields__, columns, strict=False) if None in c}
    declared = [name for name in FIGURES if name not in lacking]
    if lost := [name for name in declared if name in nulls]:
        names = "every figure" if lost == declared else ", ".join(lost)
        why = gs.Causes(match).unreadable(*LEDGER_FIGURES.classes)
        why = why or "the replay gives no readable value"
        yield f"some of the ledger's rows have null for {names}: {why}"

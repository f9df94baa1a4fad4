"""Each player's gold, experience and creep score: at every minute, and at the end."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from .._books import FIGURES, LEDGER_FIELDS, Books, LedgerRow
from .._causes import NO_PLAYERS, spans, why_unreached, why_unreadable, why_unsampled
from .._seconds import CLOSE_S, Seconds, whole

_FULL_LANE_GOLD = 4948  # OpenDota's: 3448 from creeps, 900 passive and 600 to start with
_EFFICIENCY_MINUTE = 10
_KEPT_SECONDS = 5  # before the horn is known, as any of them may turn out to be 0:00
_RARE = {"experimental_gold", "experimental2_gold"}  # no warning where a build lacks them


def lane_efficiency_pct(earned_gold: int) -> int:
    """OpenDota's lane efficiency, from the gold earned by 10:00. It can pass 100."""
    return earned_gold * 100 // _FULL_LANE_GOLD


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
            return why_unreached(self.match, self._reached_s)
        return None if self.at_minute(minute) else _why_skipped(self.match, minute)

    def tables(self) -> dict[str, gs.Table]:
        newer = self.totals[0].newer if self.totals else {}
        columns: dict[str, type] = {"slot": int, "hero": str, "minute": int, "time_s": float}
        columns |= dict.fromkeys((*FIGURES, *newer), int)
        ledger = gs.Table(columns, map(_flatten, self.rows))
        timeless = {name: kind for name, kind in columns.items() if name != "minute"}
        totals = gs.Table(timeless, (row[:2] + row[3:] for row in map(_flatten, self.totals)))
        efficiency = gs.Table.of(LaneEfficiency, self.lane_efficiency)
        return {"ledger": ledger, "totals": totals, "lane_efficiency": efficiency}

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import LedgerView

        return [LedgerView(self)]


def _flatten(row: LedgerRow) -> tuple[object, ...]:
    return (*msgspec.structs.astuple(row)[:-1], *row.newer.values())


class Reading(msgspec.Struct, frozen=True):
    """The books as minute 0 would have them, if it is one of these raw seconds."""

    first: float
    last: float
    raw_s: float
    values: NDArray[np.float64]


class LedgerState(msgspec.Struct):
    seconds: Seconds
    rows: list[LedgerRow]
    recent: list[Reading]
    books: Books | None = None  # opened by the first batch
    raw_s: float | None = None  # of the last step taken
    is_over: bool = False


class Ledger(gs.Reducer[LedgerState, LedgerResult]):
    """Net worth, gold by source, XP, last hits and denies, at OpenDota's minutes."""

    selection = LEDGER_FIELDS

    def start(self) -> LedgerState:
        return LedgerState(Seconds(), [], [])

    def check(self, state: LedgerState) -> None:
        books = state.books
        if books is not None and books.values.shape[2:] != (len(books.fields),):
            raise ValueError("its books do not have a column for each field")

    def fold(self, state: LedgerState, batch: gs.Batch) -> None:
        if state.is_over:
            return
        books = state.books = state.books or Books.open(batch.schema)
        # The step that ends the match counts for the totals, and for no minute.
        state.is_over = batch.facts.over
        posted, stop = 0, 1 if state.is_over else len(batch)
        if batch.facts.horn_s is not None and state.recent:
            _settle_minute_zero(state, books, batch.facts, batch.facts.horn_s)
        books.forget_lost(batch)
        for step, until, first, last in [] if state.is_over else _due(state.seconds, batch):
            books.post(batch, posted, until)
            posted, raw_s, horn_s = until, float(batch.steps.raw_s[step]), batch.facts.horn_s
            if horn_s is None:
                reading = Reading(first, last, raw_s, books.values.copy())
                state.recent = [*state.recent, reading][-_KEPT_SECONDS:]
            else:
                when = int(last - whole(horn_s)) // 60, _since(horn_s, raw_s)
                state.rows += books.rows(books.values, batch.facts.players, *when)
        books.post(batch, posted, stop)
        raw_s = float(batch.steps.raw_s[stop - 1])
        state.raw_s = None if math.isnan(raw_s) else raw_s

    def is_done(self, state: LedgerState) -> bool:
        return state.is_over

    def result(self, state: LedgerState, match: gs.Match) -> LedgerResult:
        books, horn_s = state.books, match.facts.horn_s
        time_s = None if horn_s is None or state.raw_s is None else _since(horn_s, state.raw_s)
        totals = books.rows(books.values, match.players, None, time_s) if books else []
        reached_s = state.seconds.reached_from(horn_s)
        warnings = list(_missing_minutes(state.rows, match, reached_s))
        if books and (match.end or horn_s is not None):  # the figures come with the heroes
            warnings += _missing_figures([*state.rows, *totals], match, books)
        return LedgerResult(
            match=match,
            warnings=tuple(warnings),
            rows=tuple(state.rows),
            totals=tuple(totals),
            _reached_s=reached_s,
        )


def _since(horn_s: float, raw_s: float) -> float:
    """To the millisecond, as the horn is only a float32."""
    return round(1000 * (raw_s - horn_s)) / 1000


def _due(seconds: Seconds, batch: gs.Batch) -> Iterator[tuple[int, int, float, float]]:
    """For each reading: its step, the step to post up to, and the raw seconds that it stands for.

    Minute 0 alone is read before its step's updates, unless the step before is long past.
    """
    step, first, last, wait_s = seconds.advance(batch)
    horn_s = batch.facts.horn_s
    is_seen = wait_s < math.inf
    if horn_s is None:
        rows = is_seen.nonzero()[0][-_KEPT_SECONDS:]
    else:
        minute = (last - whole(horn_s)) // 60
        rows = (is_seen & (minute >= 0) & (60 * minute + whole(horn_s) >= first)).nonzero()[0]
    for row in rows.tolist():
        is_before = (horn_s is None or minute[row] == 0) and wait_s[row] <= CLOSE_S
        at = int(step[row])
        yield at, at if is_before else at + 1, float(first[row]), float(last[row])


def _settle_minute_zero(state: LedgerState, books: Books, facts: gs.Facts, horn_s: float) -> None:
    for reading in state.recent:
        if reading.first <= whole(horn_s) <= reading.last:
            state.rows += books.rows(
                reading.values, facts.players, 0, _since(horn_s, reading.raw_s)
            )
    state.recent = []


def _why_skipped(match: gs.Match, minute: int) -> str:
    return why_unsampled(match, 60 * minute) if match.players else NO_PLAYERS


def _missing_minutes(rows: list[LedgerRow], match: gs.Match, reached_s: float) -> Iterator[str]:
    late_s = {row.minute: (row.time_s or 0) - 60 * (row.minute or 0) for row in rows}
    skipped = defaultdict(list)
    for minute in range(int(max(reached_s, -1)) // 60 + 1):
        if minute not in late_s:
            skipped[_why_skipped(match, minute)].append(minute)
    for cause, minutes in skipped.items():
        yield f"the ledger has no minute {spans(minutes)}: {cause}"
    if (latest_s := max(late_s.values(), default=0)) > CLOSE_S:
        yield (
            f"the ledger's minutes are read up to {latest_s:.0f} s late, as the replay's packets "
            "are far apart: time_s says when"
        )
    if reached_s < 60 * _EFFICIENCY_MINUTE and (why := why_unreached(match, reached_s)):
        lost = "ledger by minute" if reached_s < 0 else "lane efficiency, which is read at 10:00"
        yield f"there is no {lost}: {why}"


def _missing_figures(rows: Iterable[LedgerRow], match: gs.Match, books: Books) -> Iterator[str]:
    if lacking := [name for name in books.lacking if name not in _RARE]:
        yield f"null in the ledger, as this build has no such field: {', '.join(lacking)}"
    columns = zip(*map(msgspec.structs.astuple, rows), strict=True)
    nulls = {n for n, c in zip(LedgerRow.__struct_fields__, columns, strict=False) if None in c}
    declared = [name for name in FIGURES if name not in books.lacking]
    if lost := [name for name in declared if name in nulls]:
        names = "every figure" if lost == declared else ", ".join(lost)
        why = why_unreadable(match, tuple(books.classes)) or "the replay gives no readable value"
        yield f"some of the ledger's rows have null for {names}: {why}"

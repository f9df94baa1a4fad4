"""Each player's gold, experience and creep score: at every minute, and at the end."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..records import rows_like
from .rows import (
    ABOUT_FIGURES,
    COLUMNS,
    FIGURES,
    LEDGER_FIGURES,
    LedgerRow,
    figures_of_build,
    record_of,
)

FULL_LANE_GOLD = 4948  # OpenDota's: 3448 from creeps, 900 passive and 600 to start with
_BY_MINUTE = "figures by minute"
_EFFICIENCY_MINUTE = 10
_RARE = {"experimental_gold", "experimental2_gold"}  # no warning where a build lacks them
_LARGEST = 1 << 53
_ABOUT_LEDGER = f"""A row for each player and minute, from minute 0.

minute: the figures are those of OpenDota's sample of second 60 * minute.
{ABOUT_FIGURES}
After a gap, or where the source starts, a minute is read only if the source resumes within its
second. Minute 0 is read after its packet, as OpenDota reads it. gem-dota 0.14 reads it before.
"""
_ABOUT_TOTALS = f"""A row for each player, at the match's end or the latest so far.

{ABOUT_FIGURES}"""


def lane_efficiency_pct(earned_gold: int) -> int:
    """OpenDota's lane efficiency: the gold earned by 10:00, in per cent of 4,948, rounded down."""
    return earned_gold * 100 // FULL_LANE_GOLD


class LaneEfficiency(msgspec.Struct, frozen=True):
    """A row for each player, once minute 10 has been read.

    lane_efficiency_pct: earned_gold at minute 10, times 100, divided by 4,948 and rounded down, as
        OpenDota has it. It can pass 100, and is null if no gold was earned.
    """

    slot: int
    hero: str | None
    lane_efficiency_pct: int | None


class LedgerResult(gs.TableResult, frozen=True, kw_only=True):
    """The result of `Ledger`, which also gives its tables' rows as records."""

    _reached_s: float

    @property
    def rows(self) -> tuple[LedgerRow, ...]:
        """The rows of `ledger`, by minute and then by slot."""
        return tuple(map(record_of, self.by_name.get("ledger", ())))

    @property
    def totals(self) -> tuple[LedgerRow, ...]:
        """The rows of `totals`: at the match's end, or the latest so far."""
        return tuple(map(record_of, self.by_name.get("totals", ())))

    @property
    def lane_efficiency(self) -> tuple[LaneEfficiency, ...]:
        """The rows of `lane_efficiency`."""
        return tuple(LaneEfficiency(**row) for row in self.by_name.get("lane_efficiency", ()))

    def at_minute(self, minute: int) -> tuple[LedgerRow, ...]:
        """A row for each player, or none if that minute was not read."""
        return tuple(_at_minute(self.by_name["ledger"], minute)) if self.by_name else ()

    def why_missing(self, minute: int) -> str | None:
        """Why a minute has no rows. None if it has, or if it may still come."""
        causes = gs.Causes(self.match)
        if 60 * minute > self._reached_s:
            return causes.unreached(self._reached_s)
        if not self.match.players:
            return causes.NO_PLAYERS
        return None if self.at_minute(minute) else causes.unsampled(60 * minute)


class Ledger(gs.Sampler[LedgerResult]):
    """Net worth, gold by source, XP, last hits and denies, at OpenDota's minutes and at the end.

    Its moments are a minor `lead` for each minute.
    """

    selection = gs.Selection(looks_up=LEDGER_FIGURES)
    every_s = 60
    view = ".views:LedgerView"
    tables = {  # a newer build's sources of gold add columns to the first two
        "ledger": gs.Rows(COLUMNS, ("minute", "slot"), needs=LEDGER_FIGURES, about=_ABOUT_LEDGER),
        "totals": gs.Rows(
            {name: kind for name, kind in COLUMNS.items() if name != "minute"},
            "slot",
            needs=LEDGER_FIGURES,
            about=_ABOUT_TOTALS,
        ),
        "lane_efficiency": rows_like(LaneEfficiency, "slot", needs=LEDGER_FIGURES),
    }

    class State(gs.Sampler.State):
        figures: dict[str, str] = {}  # by column, as `game.figures` takes them
        lacking: list[str] = []  # the columns that this build has no field for
        minutes: gs.Rows | None = None
        latest: NDArray[np.float64] | None = None  # by slot and figure, after the last step
        raw_s: float | None = None  # of that step

        def open(self, figures: dict[str, str], lacking: list[str]) -> None:
            self.figures, self.lacking = figures, lacking
            self.minutes = gs.Rows(COLUMNS | {"minute": gs.Second} | dict.fromkeys(figures, int))

    def fold(self, state: State, batch: gs.Batch) -> None:
        """The step that ends the match counts for the totals, and for no minute."""
        game = batch.game.at(0) if batch.facts.over else batch.game
        if not state.figures:
            state.open(figures_of_build(game), [n for n in FIGURES if not game.has_figure(n)])
        super().fold(state, batch)
        state.latest, state.raw_s = _read(state, game, [game.step])[0], game.raw_s

    def sample(self, state: State, due: gs.Due, game: gs.Game) -> None:
        assert state.minutes is not None
        columns = zip(state.figures, _read(state, game, due.step).transpose(2, 0, 1), strict=True)
        due.add(state.minutes, time_s=due.raw_s[:, None], **dict(columns))

    def result(self, state: State, match: gs.Match) -> LedgerResult:
        readings, newer = self.readings(state, match), dict.fromkeys(state.figures, int)
        ledger = _by_minute(state.minutes if state.knows_horn else None, newer, match)
        totals = gs.Rows(self.tables["totals"].columns | newer, "slot")
        if state.latest is not None and match.players:
            slots, heroes = zip(*((each.slot, each.hero) for each in match.players), strict=True)
            figures = dict(zip(state.figures, state.latest[list(slots)].T, strict=True))
            totals.extend(slot=slots, hero=heroes, time_s=state.raw_s, **figures)
        efficiency = [
            LaneEfficiency(row.slot, row.hero, lane_efficiency_pct(gold) if gold else None)
            for row in _at_minute(ledger, _EFFICIENCY_MINUTE)
            for gold in [row.earned_gold]
        ]
        tables = {
            "ledger": ledger,
            "totals": totals.table(match),
            "lane_efficiency": gs.Table.of(LaneEfficiency, efficiency, "slot"),
        }
        warnings = [*_missing_minutes(readings)]
        if state.figures and (match.end or state.knows_horn):  # the figures come with the heroes
            warnings += _missing_figures([ledger, tables["totals"]], match, state.lacking)
        return self.tabulate(match, tables, warnings, LedgerResult, _reached_s=readings.reached_s)


def _read(state: Ledger.State, game: gs.Game, steps: Any) -> NDArray[np.float64]:
    """By step, slot and figure, as whole numbers whatever the field's type."""
    values = game.figures([*state.figures.values()], steps)
    return np.where(abs(values) < _LARGEST, np.trunc(values), np.nan)


def _by_minute(minutes: gs.Rows | None, newer: dict[str, Any], match: gs.Match) -> gs.Table:
    """The samples, with minutes in place of their seconds."""
    table = (gs.Rows(COLUMNS | newer) if minutes is None else minutes).table(match)
    data = dict(zip(table.columns, table.data, strict=True))
    data["minute"] = data["minute"]._replace(values=data["minute"].values // 60)
    return gs.Table.sharing(table.columns, [*data.values()], ("minute", "slot"))


def _at_minute(ledger: gs.Table, minute: int) -> Iterator[LedgerRow]:
    minutes = ledger.data[list(ledger.columns).index("minute")]
    return map(record_of, ledger.take((minutes.values == minute) & ~minutes.null))


def _missing_minutes(readings: gs.Readings) -> Iterator[gs.Miss]:
    causes, reached_s = gs.Causes(readings.match), readings.reached_s
    missing = readings.missing()
    if readings.due() and not readings.match.players:
        missing = {causes.NO_PLAYERS: [range(readings.due())]}
    for why, holes in missing.items():
        yield causes.miss(
            f"the ledger has no minute {causes.spans(chain(*holes))}", why, _BY_MINUTE
        )
    yield from readings.late("the ledger")
    if reached_s < 60 * _EFFICIENCY_MINUTE and (why_not := causes.unreached(reached_s)):
        lost = "ledger by minute" if reached_s < 0 else "lane efficiency, which is read at 10:00"
        what = _BY_MINUTE if reached_s < 0 else "lane efficiency"
        yield gs.Miss(f"there is no {lost}: {why_not}", why_not, (what,), is_total=True)


def _missing_figures(
    tables: list[gs.Table], match: gs.Match, lacking: list[str]
) -> Iterator[gs.Miss]:
    if common := [name for name in lacking if name not in _RARE]:
        warning = f"null in the ledger, as this build has no such field: {', '.join(common)}"
        yield gs.Miss(warning, gs.Causes.NO_FIGURE, ("where gold came from and went",))
    columns = chain(*(zip(table.columns, table.data, strict=True) for table in tables))
    nulls = {name for name, column in columns if column.null.any()}
    declared = [name for name in FIGURES if name not in lacking]
    if lost := [name for name in declared if name in nulls]:
        names = "every figure" if lost == declared else ", ".join(lost)
        why = gs.Causes(match).unreadable(*LEDGER_FIGURES.classes)
        effect = f"some of the ledger's rows have null for {names}"
        yield gs.Causes.miss(effect, why or "the replay gives no readable value", _BY_MINUTE)

"""Gold and experience as text, in the report and in a tail."""

from collections.abc import Iterable, Iterator

from gem_stream.views import (
    NULL,
    Grid,
    LivePage,
    Section,
    View,
    clock,
    hero,
    number,
    numbers,
    side_of_slot,
)

from .. import LedgerResult
from ..kills.reducer import KillsResult
from ..objectives.reducer import ObjectivesResult
from ..scoreboard.reducer import ScoreboardResult
from ..view_helpers import Row, Tables, leader, percent, timed

_TOTALS = {
    "net_worth": "Net\nworth",
    "earned_gold": "Gold\nearned",
    "xp": "XP",
    "last_hits": "Last\nhits",
    "denies": "Denies",
}
_LIVE = {"net_worth": "Worth", "xp": "XP", "last_hits": "LH", "denies": "DN"}
_HERO_WIDTH = 6  # ten of them, the minute and the lead fill the page
_BAR_WIDTH = 22  # letters, for each side
_MOST_BARS = 12


class LedgerView(View[LedgerResult]):
    place = 21
    for_tables = "ledger", "totals", "lane_efficiency"

    def text(self) -> Iterator[Section]:
        """A scoreboard has the totals, so beside it only the lead is told."""
        if self.find(ScoreboardResult):
            if (bars := self._bars()).rows:
                yield Section("Net worth lead", bars)
            return
        title = "Net worth by minute: Radiant's heroes, then Dire's"
        yield Section(title, _by_minute(self.rows("ledger")))
        rows = [[*_who(row), *(number(row[n]) for n in _TOTALS)] for row in self.rows("totals")]
        yield Section("Totals", Grid(["Side", "Hero", *numbers(*_TOTALS.values())], rows))
        rows = [[*_who(r), percent(r["lane_efficiency_pct"])] for r in self.rows("lane_efficiency")]
        title = "Lane efficiency: gold earned by 10:00, against a free lane's"
        yield Section(title, Grid(["Side", "Hero", *numbers("Efficiency")], rows))

    def report(self) -> Iterator[Section]:
        from .charts import lead

        if (self.match.time_s or 0) > 0:
            marks = filter(None, [self.find(KillsResult), self.find(ObjectivesResult)])
            yield Section("Lead", lead(self, *marks), lead(self, of="xp"), joins="Draft")

    def live(self) -> LivePage:
        totals = self.rows("totals")
        return LivePage(
            figures={title: {r["slot"]: r[name] for r in totals} for name, title in _LIVE.items()},
            below=[f"Net worth lead: {leader(net_worth_lead(totals))}"] if totals else [],
        )

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        fresh = _worths(changed.get("ledger", ())) - _worths(dropped.get("ledger", ()))
        for minute in sorted({minute for minute, *_ in fresh}):
            lead = net_worth_lead(self.rows("ledger", minute=minute))
            yield timed(60 * minute, f"Net worth lead: {leader(lead)}")

    def _bars(self) -> Grid:
        """A bar for every few minutes and for the last. Dire's point left, Radiant's right."""
        minutes = sorted({row["minute"] for row in self.rows("ledger")} - {0})
        step = next(n for n in (1, 2, 5, 10, 60) if len(minutes) <= n * _MOST_BARS or n == 60)
        shown = [minute for minute in minutes if minute % step == 0 or minute == minutes[-1]]
        leads = {minute: net_worth_lead(self.rows("ledger", minute=minute)) for minute in shown}
        most = max((abs(lead) for lead in leads.values() if lead), default=1)
        rows = []
        for minute, lead in leads.items():
            size = round(_BAR_WIDTH * (lead or 0) / max(most, 2000))
            bar = f"{'#' * -size:>{_BAR_WIDTH}}|{'#' * size:<{_BAR_WIDTH}}"
            rows.append([clock(60 * minute), bar, leader(lead)])
        return Grid([*numbers("At"), f"{'Dire ':>{_BAR_WIDTH}}| Radiant", ""], rows)


def for_radiant(slot: int, figure: int) -> int:
    """A player's figure, as it counts towards Radiant's lead."""
    return figure if side_of_slot(slot) == "Radiant" else -figure


def net_worth_lead(rows: list[Row]) -> int | None:
    if any(row["net_worth"] is None for row in rows):
        return None
    return sum(for_radiant(row["slot"], row["net_worth"]) for row in rows)


def _worths(rows: Iterable[Row]) -> set[tuple[int, int, int | None]]:
    return {(row["minute"], row["slot"], row["net_worth"]) for row in rows}


def _by_minute(ledger: list[Row]) -> Grid:
    heroes = {row["slot"]: row["hero"] for row in ledger}
    worth = {(row["minute"], row["slot"]): row["net_worth"] for row in ledger}
    slots, rows = sorted(heroes), []
    for minute in sorted({minute for minute, _ in worth}):
        players = [{"slot": slot, "net_worth": worth.get((minute, slot))} for slot in slots]
        lead = net_worth_lead(players)
        cells = [each["net_worth"] for each in players]
        rows.append([minute, *cells, NULL if lead is None else f"{lead:+}"])
    titles = [_short_name(hero(heroes[slot])) for slot in slots]
    return Grid(numbers("Min", *titles, "Radiant\nlead"), rows, gap=1)


def _short_name(name: str) -> str:
    """One or two short lines, such as `Jugge.`, or `Shadow` over `Fiend`."""
    words = name.replace("-", "- ").split()
    del words[1:-1]
    return "\n".join(w if len(w) <= _HERO_WIDTH else f"{w[: _HERO_WIDTH - 1]}." for w in words)


def _who(row: Row) -> tuple[str, str]:
    return side_of_slot(row["slot"]), hero(row["hero"])

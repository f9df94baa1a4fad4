"""Gold and experience as text, in the report and in a tail."""

from collections import defaultdict
from collections.abc import Iterator

from gem_stream.views import (
    NULL,
    Grid,
    LivePage,
    Moment,
    Section,
    View,
    clock,
    hero,
    number,
    numbers,
    side_of_slot,
)

from .. import LedgerResult
from ..view_helpers import Row, leader, net_worth_lead, percent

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
    needs = moments_from = ("ledger",)

    def text(self) -> Iterator[Section]:
        """A scoreboard has the totals, so beside it only the lead is told."""
        if self.find("scoreboard"):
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
            yield Section("Lead", lead(self, *self.others), lead(self, of="xp"), joins="Draft")

    def live(self) -> LivePage:
        totals = self.rows("totals")
        return LivePage(
            figures={title: {r["slot"]: r[name] for r in totals} for name, title in _LIVE.items()},
            below=[f"Net worth lead: {leader(net_worth_lead(totals))}"] if totals else [],
        )

    def moments(self) -> Iterator[Moment]:
        for minute, lead in self._leads().items():
            ahead = ("radiant" if lead > 0 else "dire") if lead else None
            text = f"Net worth lead: {leader(lead)}"
            yield Moment("lead", text, 60 * minute, ahead, weight="minor")

    def _leads(self) -> dict[int, int | None]:
        """Radiant's lead in net worth, by minute."""
        by_minute = defaultdict(list)
        for row in self.rows("ledger"):
            by_minute[row["minute"]].append(row)
        return {minute: net_worth_lead(rows) for minute, rows in sorted(by_minute.items())}

    def _bars(self) -> Grid:
        """A bar for every few minutes and for the last. Dire's point left, Radiant's right."""
        leads = self._leads()
        minutes = [minute for minute in leads if minute]
        step = next(n for n in (1, 2, 5, 10, 60) if len(minutes) <= n * _MOST_BARS or n == 60)
        leads = {m: leads[m] for m in minutes if m % step == 0 or m == minutes[-1]}
        most = max((abs(lead) for lead in leads.values() if lead), default=1)
        rows = []
        for minute, lead in leads.items():
            size = round(_BAR_WIDTH * (lead or 0) / max(most, 2000))
            bar = f"{'#' * -size:>{_BAR_WIDTH}}|{'#' * size:<{_BAR_WIDTH}}"
            rows.append([clock(60 * minute), bar, leader(lead)])
        return Grid([*numbers("At"), f"{'Dire ':>{_BAR_WIDTH}}| Radiant", ""], rows)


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

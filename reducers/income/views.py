"""Where the gold and the experience came from, as text and in the report."""

from collections.abc import Iterator

from gem_stream.views import Grid, Section, View, hero, number, numbers

from .. import IncomeResult

_GOLD = {
    "creep_kill": "Lane\ncreeps",
    "neutral_kill": "Neutral\ncreeps",
    "hero_kill": "Heroes",
    "death": "Deaths",
}
_XP = {"creep_kill": "Creeps", "hero_kill": "Heroes"}


class IncomeView(View[IncomeResult]):
    place = 72

    def text(self) -> Iterator[Section]:
        yield Section("Gold by source, without passive income", self._grid("gold_reasons", _GOLD))
        yield Section("Experience by source", self._grid("xp_reasons", _XP))

    report = text

    def news(self, changed: object, dropped: object) -> list[str]:
        """Sums that grow all the time are no news."""
        return []

    def _grid(self, table: str, titles: dict[str, str]) -> Grid:
        rows = []
        for player in self.match.players if self.rows(table) else ():
            amounts = {row["reason"]: row["amount"] for row in self.rows(table, slot=player.slot)}
            named = [amounts.pop(reason, 0) for reason in titles]
            rows.append([hero(player.hero), *map(number, [*named, sum(amounts.values())])])
        return Grid(["Hero", *numbers(*titles.values(), "Other")], rows)

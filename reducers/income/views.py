"""Where the gold and the experience came from, as text and in the report."""

from collections.abc import Iterator

from gem_stream.views import Grid, Pictured, Section, View, number, numbers, side

from ..view_helpers import SIDE_KEYS

_GOLD = {
    "creep_kill": "Lane\ncreeps",
    "neutral_kill": "Neutral\ncreeps",
    "hero_kill": "Heroes",
    "death": "Deaths",
}
_XP = {"creep_kill": "Creeps", "hero_kill": "Heroes"}
_GOLD_TITLE = "Gold by source, without passive income"


class IncomeView(View):
    place = 72
    needs = ("gold_reasons",)
    is_quiet = True

    def text(self) -> Iterator[Section]:
        """Experience has so few sources that a line says enough of it."""
        xp = self.rows("xp_reasons")
        shares = []
        for key in SIDE_KEYS:
            own = [row for row in xp if row["side"] == key]
            if total := sum(row["amount"] for row in own):
                kills = sum(row["amount"] for row in own if row["reason"] == "hero_kill")
                shares.append(f"{side(key)} {kills / total:.0%}")
        note = ["", f"Share of XP that came from kills: {', '.join(shares)}."] if shares else []
        yield Section(_GOLD_TITLE, self._grid("gold_reasons", _GOLD), note)

    def report(self) -> Iterator[Section]:
        if self.rows("gold_reasons") or self.rows("xp_reasons"):
            gold = Section(_GOLD_TITLE, self._grid("gold_reasons", _GOLD))
            xp = Section("XP by source", self._grid("xp_reasons", _XP))
            yield Section("Income", gold, xp, is_folded=True)

    def _grid(self, table: str, titles: dict[str, str]) -> Grid:
        rows = []
        for player in self.match.players if self.rows(table) else ():
            amounts = {row["reason"]: row["amount"] for row in self.rows(table, slot=player.slot)}
            named = [amounts.pop(reason, 0) for reason in titles]
            rows.append([Pictured(player.hero), *map(number, [*named, sum(amounts.values())])])
        sides = [player.side for player in self.match.players]
        return Grid(["Hero", *numbers(*titles.values(), "Other")], rows, sides=sides)

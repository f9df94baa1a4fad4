"""Who stacked and who pulled."""

from collections import Counter
from collections.abc import Iterator

from gem_stream.views import Moment, Section, View, hero, listing, side

from ..view_helpers import SIDE_KEYS, camp_name, moment_of


class CampsView(View):
    place = 61

    def text(self) -> Iterator[Section]:
        if self.tables():
            lines = [line for label, items in self._counts() for line in listing(items, label)]
            yield Section("Camps", lines)

    def report(self) -> Iterator[Section]:
        if any(map(len, self.tables().values())):
            lines = [label + ", ".join(items) for label, items in self._counts()]
            yield Section("Camps", lines, joins="Runes")

    def moments(self) -> Iterator[Moment]:
        for kind in "stack", "pull":
            for row in self.rows(f"{kind}s"):
                text = f"{hero(row['hero'], side(row['side']))} {kind}ed {camp_name(row['camp'])}"
                yield moment_of(row, kind, text, weight="minor")

    def _counts(self) -> Iterator[tuple[str, list[str]]]:
        for table in self.tables():
            for team in SIDE_KEYS:
                heroes = Counter(row["hero"] for row in self.rows(table, side=team))
                items = [f"{n} by {hero(name, 'unknown')}" for name, n in heroes.most_common()]
                yield f"{side(team)} {table}: ", items or ["none"]

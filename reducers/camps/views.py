"""Who stacked and who pulled."""

from collections import Counter
from collections.abc import Iterator

from gem_stream.views import Section, View, hero, listing, side

from ..view_helpers import SIDE_KEYS, Tables, new_rows, timed
from .reducer import CampsResult

_WORDS = {"stacks": ("stack", "stacked"), "pulls": ("pull", "pulled")}


class CampsView(View[CampsResult]):
    place = 61

    def text(self) -> Iterator[Section]:
        if self.tables():
            lines = [line for label, items in self._counts() for line in listing(items, label)]
            yield Section("Camps", lines)

    def report(self) -> Iterator[Section]:
        if any(map(len, self.tables().values())):
            lines = [label + ", ".join(items) for label, items in self._counts()]
            yield Section("Camps", lines, joins="Runes")

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for table, (key, verb) in _WORDS.items():
            for row in new_rows(changed, dropped, table, key):
                who = hero(row["hero"], side(row["side"]))
                yield timed(row["time_s"], f"{who} {verb} {camp_name(row['camp'])}")

    def _counts(self) -> Iterator[tuple[str, list[str]]]:
        for table in self.tables():
            for team in SIDE_KEYS:
                heroes = Counter(row["hero"] for row in self.rows(table, side=team))
                items = [f"{n} by {hero(name, 'unknown')}" for name, n in heroes.most_common()]
                yield f"{side(team)} {table}: ", items or ["none"]


def camp_name(size: str | None) -> str:
    return f"the {size} camp" if size else "a camp"

"""Each side's heroes by position, as text and in the report."""

from collections.abc import Iterator

from gem_stream.views import Section, Sides, View, hero, listing, side

from ..view_helpers import SIDE_KEYS


class RolesView(View):
    place = 31
    is_quiet = True

    def text(self) -> Iterator[Section]:
        lines = [listing(self._heroes(k), side(k).ljust(9)) for k in SIDE_KEYS if self._heroes(k)]
        if lines:
            yield Section("Positions 1 to 5", *lines)

    def report(self) -> Iterator[Section]:
        if all(map(self._heroes, SIDE_KEYS)):
            sides = Sides(*(", ".join(self._heroes(key)) for key in SIDE_KEYS))
            yield Section("Positions", sides, joins="Draft")

    def _heroes(self, key: str) -> list[str]:
        rows = [row for row in self.rows("roles", side=key) if row["position"]]
        return sorted(f"{row['position']} {hero(row['hero'])}" for row in rows)

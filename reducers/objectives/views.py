"""Each objective as a moment, and how many each side took."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Moment, Section, Sides, View, hero, listing, side

from ..view_helpers import SIDE_KEYS, Row, moment_of

_USED = "glyph", "scan"  # too many for the story
_COUNTED = "tower", "barracks", "roshan", "aegis", "tormentor", "courier", *_USED
_TITLES = {"barracks": "Barracks", "roshan": "Roshan", "aegis": "Aegis"}  # the others take an s
_VERBS = {"roshan": "kills", "tormentor": "kills a", "courier": "kills a", "aegis": "takes the"}


class ObjectivesView(View):
    place = 23
    needs = ("objectives",)

    def text(self) -> Iterator[Section]:
        lines = (listing(self._counts(key), f"{side(key):9}") for key in SIDE_KEYS)
        yield Section("Objectives", *lines)

    def report(self) -> Iterator[Section]:
        if self.rows("objectives"):
            yield Section("Objectives", Sides(*(", ".join(self._counts(k)) for k in SIDE_KEYS)))

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("objectives"):
            if row["time_s"] is not None:  # an earlier one is told once the horn gives its time
                weight = "minor" if row["kind"] in _USED else "major"
                yield moment_of(row, row["kind"], _story(row), weight=weight, group="objective")

    def _counts(self, key: str) -> list[str]:
        """What a side took, such as `Towers 7`. Its denies do not count."""
        taken = (row for row in self.rows("objectives", side=key) if row["how"] != "denied")
        counts = Counter(row["kind"] for row in taken)
        named = ((_TITLES.get(kind, f"{kind.title()}s"), counts[kind]) for kind in _COUNTED)
        return [f"{title} {count}" for title, count in named if count] or ["none"]


def _story(row: Row) -> str:
    """Such as `Dire destroys Radiant's bottom tier 1 tower (Drow Ranger)`."""
    kind, name = row["kind"], gs.display_name(row["name"] or row["kind"])
    who = side(row["side"]) if row["side"] else "Someone"
    if kind in _USED:
        deed = f"uses a {kind}"
    elif kind in _VERBS:
        deed = f"{_VERBS[kind]} {kind if kind == 'courier' else name}"
    else:
        owner, _, building = name.partition(" ")
        whose = "its own" if owner == who else f"{owner}'s"
        deed = f"destroys {whose} {building if kind == 'ancient' else building.lower()}"
    remarks = ", ".join(filter(None, [row["how"], hero(row["hero"], "")]))
    return f"{who} {deed}" + f" ({remarks})" * bool(remarks)

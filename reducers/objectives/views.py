"""Each objective as a moment, and how many each side took."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Moment, Section, Sides, View, hero, listing, side

from ..view_helpers import ENEMY, SIDE_KEYS, Row, moment_of

_USED = "glyph", "scan"  # too many for the story
_COUNTED = "tower", "barracks", "roshan", "aegis", "tormentor", "courier", "denied", *_USED
_UNCHANGED = "barracks", "roshan", "aegis", "denied"  # the others take an s
_VERBS = {"roshan": "kills", "tormentor": "kills a", "courier": "kills a", "aegis": "takes the"}
_VERB_OF_HOW = {"denied": "denies", "stolen": "steals"}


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
                how = {"side": _gainer(row), "weight": weight, "group": "objective"}
                yield moment_of(row, row["kind"], _story(row), **how)

    def _counts(self, key: str) -> list[str]:
        """What a side took, such as `Towers 7`. What it denied is counted apart."""
        own = self.rows("objectives", side=key)
        counts = Counter("denied" if row["how"] == "denied" else row["kind"] for row in own)
        named = ((kind.title() + "s" * (kind not in _UNCHANGED), counts[kind]) for kind in _COUNTED)
        return [f"{title} {count}" for title, count in named if count] or ["none"]


def _gainer(row: Row) -> str | None:
    """What a side denies of its own is still its loss, as a denied hero is."""
    is_own_loss = row["how"] == "denied" and row["kind"] != "aegis"
    return ENEMY.get(row["side"]) if is_own_loss else row["side"]


def _story(row: Row) -> str:
    """Such as `Dire destroys Radiant's bottom tier 1 tower (Drow Ranger)`."""
    kind, name = row["kind"], gs.display_name(row["name"] or row["kind"])
    who = side(row["side"]) if row["side"] else "Someone"
    verb = _VERB_OF_HOW.get(row["how"])
    if kind in _USED:
        deed = f"uses a {kind}"
    elif verb and kind in _VERBS:
        deed = f"{verb} the {name}" if kind == "aegis" else f"{verb} its own {kind}"
    elif kind in _VERBS:
        deed = f"{_VERBS[kind]} {kind if kind == 'courier' else name}"
    else:
        owner, _, building = name.partition(" ")
        whose = "its own" if owner == who else f"{owner}'s"
        deed = f"{verb or 'destroys'} {whose} {building if kind == 'ancient' else building.lower()}"
    return f"{who} {deed}" + f" ({hero(row['hero'])})" * bool(row["hero"])

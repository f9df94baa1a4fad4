"""Moments: what happened, described once for the story, a tail's news, the feed and the charts."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

_TIMED_FROM_S = 1  # a live match may not know the game time of anything earlier, so no id has it


class Moment(NamedTuple):
    """Something that happened. A view gives all but `id`, which the core adds."""

    kind: str  # specific, such as "first_blood" or "tower"
    text: str
    time_s: float | None
    side: str | None = None  # that did it, or that gains by what its enemy lost
    slot: int | None = None  # who did it
    others: tuple[int, ...] = ()  # the slots of the other players in it
    x: float | None = None
    y: float | None = None
    end_s: float | None = None  # of a stretch whose text tells the outcome
    weight: Literal["major", "normal", "minor"] = "normal"
    group: str | None = None  # a broader kind, such as "objective"
    key: object = None  # tells it from others of its kind in the same instant, or before the horn
    id: str = ""

    @property
    def known_s(self) -> float | None:
        """When it can be told without giving away what came later."""
        return self.time_s if self.end_s is None else self.end_s

    @property
    def order(self) -> float:
        """Sorts moments by `known_s`. Those with no time come first."""
        return -math.inf if self.known_s is None else self.known_s


def with_ids(moments: Iterable[Moment], owner: str, *, has_horn: bool) -> Iterator[Moment]:
    """An id has the time and no row's number, so that a source that starts late gives it too."""
    counts: Counter[str] = Counter()
    for moment in moments:
        if not isinstance(moment, Moment):
            raise TypeError(f"moments() gives instances of gs.views.Moment, not {moment!r:.60}")
        is_timed = has_horn and (moment.time_s or 0) >= _TIMED_FROM_S
        when = f"{moment.time_s:.2f}" if is_timed else None
        parts = owner, moment.group or moment.kind, when, moment.key
        name = ":".join(str(part) for part in parts if part is not None)
        counts[name] += 1
        yield moment._replace(id=name if counts[name] == 1 else f"{name}#{counts[name]}")


def in_order(moments: Iterable[Moment]) -> list[Moment]:
    return sorted(moments, key=lambda each: each.order)

"""Moments: what happened, described once for the story, a tail's news, the feed and the charts."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

_TIMED_FROM_S = 1  # a live match may not know the game time of anything earlier, so no id has it


class Moment(NamedTuple):
    """Something that happened. A view gives all but `id`, which gem-stream adds.

    kind, text: what happened, as a name such as "first_blood", and in words. The text may gain a
        detail later in a live match.
    time_s: a time from the tables. The viewer leaves out a moment that has none.
    side, slot: who did it. For a loss, `side` is the one that gains by it.
    others: the slots of the other players in it. For a kill, the victim and then who assisted.
    x, y: its place.
    end_s: the end of a stretch whose text tells the outcome, such as a fight. The news and the feed
        tell it at this time.
    weight: a tail tells every moment, the viewer's feed the "normal" and "major" ones, and the
        match's story only the "major" ones.
    group: a broader kind, such as "objective". It is the `kind` in the viewer's feed.
    key: tells it from others of its kind in the same instant, or before the horn. Give one if those
        can come out of order, or be withdrawn.
    id: made of the reducer's label, the group or kind, the time and the key. Equal ones are
        numbered. It does not change with a restart or the source, so a tail tells each id once.
        Before 0:01 an id has no time, as a live match may not know it yet. A source that starts in
        the pre-game can therefore number those moments otherwise, unless they have keys.

    The built-in reducers give these kinds:

    - Major: first_blood, buyback, tower, barracks, shrine, ancient, roshan, aegis, tormentor,
      courier, and fight with three deaths or more.
    - Normal: kill, item (finished, of 1,400 gold or more), rune (a power rune), smoke and chat.
    - Minor: pick, ban, ward, deward, stack, pull, glyph, scan, pause, unpause, lead (each minute),
      and fight with two deaths.
    """

    kind: str
    text: str
    time_s: float | None
    side: str | None = None
    slot: int | None = None
    others: tuple[int, ...] = ()
    x: float | None = None
    y: float | None = None
    end_s: float | None = None
    weight: Literal["major", "normal", "minor"] = "normal"
    group: str | None = None
    key: object = None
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
    """The moments with their ids. No row's number is in an id, so a late source gives the same."""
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

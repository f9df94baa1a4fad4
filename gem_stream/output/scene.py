"""The shapes in which a view gives the whole match to `watch`, which shows one moment of it.

Times are seconds from the horn, as in the tables. Nothing shows before its time.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from gem_stream.game_map import Map


class Values(NamedTuple):
    """Keys of the viewer's state, or with a `slot`, keys of that player.

    times_s: rising times. Each value holds until the next.
    columns: for each key, a sequence or an array with a value for each time, or a mapping of those
        for nested keys. A masked value is null.
    """

    times_s: ArrayLike
    columns: Mapping[str, Any]
    slot: int | None = None


class Curve(NamedTuple):
    """A key of the state that holds a number, and that can also be drawn over time under `title`.

    It has one of `values` for each of `times_s`. A value above 0 favours Radiant.
    """

    key: str
    title: str
    times_s: ArrayLike
    values: ArrayLike


class Mark(NamedTuple):
    """Something on the map at `x` and `y`. A `kind` of your own is drawn as a dot.

    text, side: its label, and "radiant", "dire" or None.
    start_s, end_s: with no start it was always there, and with no end it still is.
    slot: whose it is. It stands out when that hero is chosen, and then shows even after its end.
    """

    kind: str
    text: str
    side: str | None
    x: float | None
    y: float | None
    start_s: float | None = None
    end_s: float | None = None
    slot: int | None = None


class Line(NamedTuple):
    """An entry of one of the state's lists, from `time_s` on, or with None from the beginning.

    key: the list, such as "picks_bans". For the feed give a `Moment`, which a tail tells too.
    icon: the game's name of the hero to show beside it.
    """

    kind: str
    text: str
    side: str | None
    time_s: float | None
    key: str = "feed"
    icon: str | None = None


class Span(NamedTuple):
    """A stretch on the chart. It shows once it has ended, so its text may tell the outcome."""

    kind: str
    text: str
    side: str | None
    start_s: float
    end_s: float


class Overlay(NamedTuple):
    """The page `/overlay/NAME`, which shows one `key` of the state under `title`.

    The `layout` says what kind of key that is:

    - "ranking": a players' key, by which they are listed.
    - "curve": the key of a `Curve`.
    - "odds": the key of a `Curve` from 0 to 1.
    - "afford": a players' key of yes or no, shown beside their `gold` and `buyback_cost`.
    - "turns": a list of picks and bans.
    - "groups": a players' key that names a group, with each group's lead in `KEY_leads`.
    """

    name: str
    title: str
    layout: Literal["turns", "curve", "odds", "ranking", "groups", "afford"]
    key: str


Shape = Values | Curve | Mark | Line | Span | Overlay | Map

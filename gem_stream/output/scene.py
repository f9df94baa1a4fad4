"""The shapes in which a view gives the whole match to `watch`, which shows one moment of it.

Times are seconds from the horn, as in the tables. Nothing shows before its time.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from gem_stream.game_map import Map


class Values(NamedTuple):
    """Keys of the state, or with a `slot` of that player. Each value holds until the next time.

    `columns` has a sequence or an array for each key, or a mapping of them for nested keys.
    """

    times_s: ArrayLike
    columns: Mapping[str, Any]
    slot: int | None = None


class Curve(NamedTuple):
    """A number of the state that is also drawn over time. Above 0 is Radiant's."""

    key: str
    title: str
    times_s: ArrayLike
    values: ArrayLike


class Mark(NamedTuple):
    """Something on the map. With no start it was always there, and with no end it still is.

    The mark of a `slot` stands out when that hero is chosen, and shows even after its end.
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
    """An entry of one of the state's lists, from its time on."""

    kind: str
    text: str
    side: str | None
    time_s: float | None
    key: str = "feed"
    icon: str | None = None  # the game's name of the hero that a pick shows


class Span(NamedTuple):
    """A stretch that is marked on the chart. Its text may tell the outcome: it shows once over."""

    kind: str
    text: str
    side: str | None
    start_s: float
    end_s: float


class Overlay(NamedTuple):
    """The page `/overlay/NAME`, which shows one key of the state in one of the layouts."""

    name: str
    title: str
    layout: Literal["turns", "curve", "odds", "ranking", "groups", "afford"]
    key: str


Shape = Values | Curve | Mark | Line | Span | Overlay | Map

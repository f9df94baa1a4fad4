"""What a checkpoint holds."""

from typing import Any

import msgspec

from gem_stream.engine.checkpoint.bookmark import Bookmark
from gem_stream.engine.window import WHOLE, Stretch
from gem_stream.events.lacks import Lack, Miss


class SavedReducer(msgspec.Struct, frozen=True):
    name: str  # of its class
    parameters: dict[str, str]
    state_version: int
    state: Any
    code: str | None = None  # its identity's; empty if that is uncertain, and None in version 1
    stretch: Stretch = WHOLE
    warnings: tuple[str | Miss, ...] = ()
    lacks: tuple[Lack, ...] = ()


class Told(msgspec.Struct):
    """What a tail has told once, and must not tell again."""

    digests: bytearray = bytearray()  # of each moment's id, and each row's table and key
    row_counts: dict[str, int] = {}  # of the tables with no key


class Checkpoint(msgspec.Struct, frozen=True):
    bookmark: Bookmark | None  # None before the first step
    reducers: tuple[SavedReducer, ...]
    closed: tuple[tuple[Stretch, Bookmark], ...] = ()  # the match as each window left it
    told: Told = msgspec.field(default_factory=Told)

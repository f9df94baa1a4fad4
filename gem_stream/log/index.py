"""The list of a log's keyframes, which lies just before its end record."""

import os
from typing import BinaryIO

from gem_stream.errors import DamageError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import Moments
from gem_stream.events.match import CLOCK_ERROR_S
from gem_stream.log import stored
from gem_stream.log.framing import Kind, frame_before
from gem_stream.log.parts import load_payload


def index_entry(offset: int, keyframe: Batch) -> stored.Keyframe:
    tick, raw_s, _ = Moments(keyframe.steps, None)[0]
    return stored.Keyframe(offset, tick, raw_s)


def find_keyframe(file: BinaryIO, demand: Demand) -> int | None:
    """The offset of the last keyframe before the demand's moment. None is the log's start."""
    if demand.from_tick is None and demand.from_time_s is None:
        return None
    size, found = file.seek(0, os.SEEK_END), None
    index = _read_index(file, size)
    for keyframe in index.keyframes:
        # Strictly before: a snapshot has none of its step's own events.
        if keyframe.offset >= size or (
            demand.from_tick is not None and keyframe.tick >= demand.from_tick
        ):
            break
        if demand.from_time_s is not None:
            if index.horn_s is None or keyframe.raw_s is None:
                continue
            if keyframe.raw_s - index.horn_s >= demand.from_time_s - CLOCK_ERROR_S:
                break
        found = keyframe.offset
    return found


def _read_index(file: BinaryIO, size: int) -> stored.Index:
    """An index that is missing or damaged is an empty one."""
    end = frame_before(file, size)
    frame = end and frame_before(file, end.offset)
    try:
        if frame and frame.kind == Kind.INDEX:
            return load_payload(frame.payload, stored.Index)
    except DamageError:
        pass
    return stored.Index(None, [])

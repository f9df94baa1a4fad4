"""Events and entities as JSON Lines."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import freeze
from gem_stream.events.combat_fields import DETAILS, FLOAT
from gem_stream.events.schema import FieldKind
from gem_stream.events.single import CombatEntry, Created, EntityEvent, Event
from gem_stream.output.safe import ascii_json

_ENCODER = msgspec.json.Encoder()  # it writes NaN and infinity as null, and bytes as base64
_FLOAT_DETAILS = {detail.name for detail in DETAILS.values() if detail.kind == FLOAT}
_TIME_DIGITS = 4  # a tick is 0.0333 s


def event_lines(batch: Batch, kinds: Collection[str]) -> bytes:
    return _encode(map(_event_line, _with_short_floats(batch).events(kinds)))


def state_lines(keyframe: Batch) -> bytes:
    """A line for each entity that the keyframe creates."""
    entities = (each for each in _with_short_floats(keyframe) if isinstance(each, Created))
    return _encode(_entity(each, {}) | {"lengths": each.lengths} for each in entities)


def _encode(lines: Iterable[dict[str, Any]]) -> bytes:
    return ascii_json(_ENCODER.encode_lines(lines))


def _event_line(event: Event) -> dict[str, Any]:
    line: dict[str, Any] = {
        "kind": event.kind,
        "tick": event.tick,
        "raw_s": event.raw_s and round(event.raw_s, _TIME_DIGITS),
        "time_s": event.time_s and round(event.time_s, _TIME_DIGITS),
    }
    if isinstance(event, EntityEvent):
        line = _entity(event, line)
        if event.lengths:
            line["lengths"] = event.lengths
        if event.pointers:
            line["pointers"] = event.pointers
        return line
    line = {**line, **msgspec.structs.asdict(event), **line}  # in the order and form of `line`
    if isinstance(event, CombatEntry):
        line |= line.pop("details")
        for name in _FLOAT_DETAILS & event.details.keys():
            line[name] = float(str(np.float32(line[name])))
    return line


def _entity(event: EntityEvent, line: dict[str, Any]) -> dict[str, Any]:
    line["index"], line["serial"] = event.index, event.serial
    line["class"], line["fields"] = event.class_name, event.fields
    return line


def _with_short_floats(batch: Batch) -> Batch:
    writes = batch.writes
    rows = np.flatnonzero(writes.kind_of_field[writes.field] == FieldKind.FLOAT)
    real = writes.real.copy()
    real[rows] = _shortest(real[rows])
    return msgspec.structs.replace(batch, writes=writes._replace(real=freeze(real)))


def _shortest(reals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The game's floats have 32 bits: 0.1, where their exact value would print as 0.100000001…"""
    distinct, places = np.unique(reals.astype(np.float32), return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]

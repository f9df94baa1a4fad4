"""Events, entities and the rows of a table as JSON Lines."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import freeze
from gem_stream.events.combat_fields import DETAILS, FLOAT
from gem_stream.events.entities import wanted_events
from gem_stream.events.event_types import Created, EntityEvent, Event, Message, Modifier
from gem_stream.events.schema import FieldKind
from gem_stream.output.safe import ascii_json

if TYPE_CHECKING:
    from gem_stream.tables.table import Table

_ENCODER = msgspec.json.Encoder()  # it writes NaN and infinity as null, and bytes as base64
_FLOATS = {detail.name for detail in DETAILS.values() if detail.kind == FLOAT}
_TIME_DIGITS = 4  # a tick is 0.0333 s


class _Entity(msgspec.Struct, gc=False, rename={"class_name": "class"}):
    index: int
    serial: int
    class_name: str
    fields: dict[str, Any]
    lengths: dict[str, int]


class _EntityEvent(msgspec.Struct, gc=False, omit_defaults=True, rename={"class_name": "class"}):
    kind: str
    tick: int
    raw_s: float | None
    time_s: float | None
    index: int
    serial: int
    class_name: str
    fields: dict[str, Any]
    lengths: dict[str, int] | None = None
    pointers: dict[str, bool] | None = None


def event_lines(batch: Batch, kinds: Collection[str]) -> bytes:
    return _encode(_event_lines(_with_short_floats(batch, kinds).events(kinds)))


def state_lines(keyframe: Batch) -> bytes:
    """A line for each entity that the keyframe creates."""
    return _encode(
        _Entity(each.index, each.serial, each.class_name, each.fields, each.lengths)
        for each in _with_short_floats(keyframe, [Created.kind])
        if isinstance(each, Created)
    )


def row_lines(table: "Table") -> bytes:
    return _encode(iter(table))


def _encode(lines: Iterable[Any]) -> bytes:
    return ascii_json(_ENCODER.encode_lines(lines))


def _event_lines(events: Iterable[Event]) -> Iterator[Any]:
    exact_s: float | None = None
    raw_s = time_s = None
    for event in events:
        if event.raw_s != exact_s:  # rounding is slow, and a step has many events
            exact_s, raw_s, time_s = event.raw_s, _rounded(event.raw_s), _rounded(event.time_s)
        if isinstance(event, EntityEvent):
            yield _EntityEvent(
                event.kind,
                event.tick,
                raw_s,
                time_s,
                event.index,
                event.serial,
                event.class_name,
                event.fields,
                event.lengths or None,
                event.pointers or None,
            )
        else:
            line = {"kind": event.kind, **msgspec.structs.asdict(event)}
            line |= {"raw_s": raw_s, "time_s": time_s}
            if isinstance(event, Message) and event.is_parsed:
                del line["data"]
                line["fields"] = _with_short_values(event.fields)
            yield _with_short_times(line) if isinstance(event, Modifier) else _flat(line)


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, _TIME_DIGITS)


def _flat(line: dict[str, Any]) -> dict[str, Any]:
    """A combat entry's details stand beside its other fields."""
    details: dict[str, Any] = line.pop("details", {})
    shortened = {name: _with_short_values(details[name]) for name in _FLOATS & details.keys()}
    return line | details | shortened


def _with_short_times(modifier: dict[str, Any]) -> dict[str, Any]:
    return modifier | {n: _with_short_values(modifier[n]) for n in ("applied_raw_s", "duration_s")}


def _with_short_values(value: Any) -> Any:
    """Each float in it is a float32, and gets no more digits than that needs."""
    if isinstance(value, dict):
        return {name: _with_short_values(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return [_with_short_values(each) for each in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value


def _with_short_floats(batch: Batch, kinds: Collection[str]) -> Batch:
    """This is slow, so only the events of those kinds get them."""
    entities, writes = batch.entities, batch.writes
    rows = np.flatnonzero(np.repeat(wanted_events(entities, kinds), np.diff(entities.first_write)))
    rows = rows[writes.kind_of_field[writes.field[rows]] == FieldKind.FLOAT.value]
    real = writes.real.copy()
    real[rows] = _shortest(real[rows])
    return msgspec.structs.replace(batch, writes=writes._replace(real=freeze(real)))


def _shortest(reals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The game's floats have 32 bits: 0.1, where their exact value would print as 0.100000001…"""
    distinct, places = np.unique(reals.astype(np.float32), return_inverse=True)
    return distinct.astype(str).astype(np.float64)[places]

"""The game's other messages as columns, and as a kind of event: see `kinds.Kind`."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Columns, column, freeze
from gem_stream.events.event_types import Event, EventRows, Message, Moments
from gem_stream.events.schema import Schema
from gem_stream.jit import kernel
from gem_stream.tables.column import integers, named, objects, repeated
from gem_stream.wire.bits import Bytes, padded
from gem_stream.wire.ids import Message as Wire
from gem_stream.wire.messages import PARSED_IDS, name_of, parse_message, plain_fields
from gem_stream.wire.protobuf import MALFORMED, read_field

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch
    from gem_stream.events.selection import Selection

ATTRIBUTES: tuple[str, ...] = ("messages",)
HAS_STATE = False
EVENT_KINDS: tuple[str, ...] = (Message.kind,)
TABLE_COLUMNS: dict[str, Any] = {"type": str, "id": int, "fields": str, "data": str}

ID_SLOTS = 4096  # the length of a mask by id; the last slot stands for all higher numbers
# The stream is made of these, so they are never events of this kind.
DECODED_IDS = frozenset(int(each) for each in Wire if each is not Wire.GAME_EVENT)
_MANY = 50  # fewer messages are parsed sooner one by one


class Messages(NamedTuple):
    """`batch.messages`: read-only arrays with a row for each `gs.Message`.

    step (int32): a row of `batch.steps`.
    id (int64): the message's number.
    first_byte (int64): message `m` has the bytes of `data` from `first_byte[m]` up to, but not
        including, `first_byte[m + 1]`. So it is one longer than the others.
    data (uint8): the bytes of all the messages, end to end.
    """

    step: NDArray[np.int32]
    id: NDArray[np.int64]
    first_byte: NDArray[np.int64]
    data: NDArray[np.uint8]


def build_messages(
    step: NDArray[np.integer], ids: NDArray[np.integer], sizes: NDArray[np.integer], data: bytes
) -> Messages:
    first_byte = np.zeros(len(sizes) + 1, np.int64)
    first_byte[1:] = sizes.cumsum()
    by_row = column(step, np.int32), column(ids, np.int64), freeze(first_byte)
    return Messages(*by_row, np.frombuffer(data, np.uint8))


_NO_ROWS = np.zeros(0, np.int64)
NO_MESSAGES = build_messages(_NO_ROWS, _NO_ROWS, _NO_ROWS, b"")


def id_slots(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """By message: its place in a mask by id."""
    return np.minimum(ids, ID_SLOTS - 1)


def take(messages: Messages, rows: NDArray[np.intp]) -> Messages:
    """Those rows, in that order."""
    starts = messages.first_byte[rows]
    sizes = messages.first_byte[rows + 1] - starts
    data = np.empty(int(sizes.sum()), np.uint8)
    _gather(messages.data, starts, sizes, data)
    return build_messages(messages.step[rows], messages.id[rows], sizes, data.tobytes())


@kernel
def _gather(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    out: NDArray[np.uint8],
) -> None:
    used = 0
    for row in range(len(starts)):
        for place in range(sizes[row]):
            out[used + place] = data[starts[row] + place]
        used += sizes[row]


def empty(schema: Schema) -> Columns:
    return {"messages": NO_MESSAGES}


def steps(batch: Batch) -> NDArray[np.int32]:
    return batch.messages.step


def first_values(batch: Batch) -> NDArray[np.int32]:
    """A row of values is 64 bytes."""
    return (batch.messages.first_byte >> 6).astype(np.int32)


def cut(batch: Batch, start: int, stop: int) -> Columns:
    step, ids, first_byte, data = batch.messages
    if not len(step):
        return empty(batch.schema)
    first, last = np.searchsorted(step, np.array([start, stop], np.int32))
    bounds = first_byte[first : last + 1]
    moved = freeze(step[first:last] - np.int32(start)), ids[first:last], freeze(bounds - bounds[0])
    return {"messages": Messages(*moved, data[bounds[0] : bounds[-1]])}


def join(batches: Sequence[Batch]) -> Columns:
    parts = [batch.messages for batch in batches]
    starts = np.cumsum([0, *map(len, batches[:-1])])
    shifts = np.repeat(starts, [len(part.step) for part in parts])
    joined = build_messages(
        np.concatenate([part.step for part in parts]) + shifts,
        np.concatenate([part.id for part in parts]),
        np.concatenate([_NO_ROWS, *(np.diff(part.first_byte) for part in parts if len(part.id))]),
        b"".join(part.data.data for part in parts),
    )
    return {"messages": joined}


def keyframe(batches: Sequence[Batch]) -> Columns:
    return empty(batches[-1].schema)


def narrower(selection: Selection, schema: Schema) -> Callable[[Batch], Columns]:
    wanted = selection.message_mask()

    def narrow(batch: Batch) -> Columns:
        messages = batch.messages
        if not selection.messages or not len(messages.step):
            return empty(schema)
        rows = wanted[id_slots(messages.id)].nonzero()[0]
        if not len(rows):
            return empty(schema)
        return {"messages": messages if len(rows) == len(messages.id) else take(messages, rows)}

    return narrow


def iterate(batch: Batch, moments: Moments, kinds: Collection[str]) -> Iterator[tuple[int, Event]]:
    if Message.kind in kinds:
        for step, message_id, data in _rows(batch.messages):
            yield step, Message(*moments[step], name_of(message_id), message_id, data)


def tabulate(batch: Batch, kinds: Collection[str]) -> EventRows:
    """`fields` is JSON. A message that is not parsed has its bytes in base64 as `data`."""
    fields: list[str | None] = []
    unparsed: list[str | None] = []
    for _, message_id, data in _rows(batch.messages):
        if (parsed := parse_message(message_id, data)) is None:
            fields.append(None)
            unparsed.append(b64encode(data).decode())
        else:
            fields.append(msgspec.json.encode(plain_fields(parsed, dict)).decode())
            unparsed.append(None)
    ids, places = np.unique(batch.messages.id, return_inverse=True)
    columns = {
        "kind": repeated(Message.kind, len(places)),
        "type": named([name_of(each) for each in ids.tolist()], places),
        "id": integers(batch.messages.id),
        "fields": objects(fields),
        "data": objects(unparsed),
    }
    return EventRows(batch.messages.step, columns)


def malformed(batch: Batch) -> list[str]:
    """A warning for each type of message of which one does not parse."""
    messages = batch.messages
    if len(messages.step) >= _MANY and _all_parse(messages):
        return []
    broken = (
        message_id
        for _, message_id, data in (_rows(messages) if len(messages.step) else ())
        if message_id in PARSED_IDS and parse_message(message_id, data) is None
    )
    return [
        f"a {name_of(each)} message is malformed, so its fields are unknown"
        for each in dict.fromkeys(broken)
    ]


def _all_parse(messages: Messages) -> bool:
    """Messages of one type, put end to end, are one message: it parses only if each of them does.

    That needs each to end where a field does. Else the next could make up for what it lacks.
    """
    for message_id in PARSED_IDS.intersection(
        np.bincount(id_slots(messages.id)).nonzero()[0].tolist()
    ):
        own = take(messages, (messages.id == message_id).nonzero()[0])
        data = own.data.tobytes()
        if not _end_with_fields(padded(data), own.first_byte):
            return False
        if parse_message(message_id, data) is None:
            return False
    return True


@kernel
def _end_with_fields(data: Bytes, first_byte: NDArray[np.int64]) -> bool:
    for row in range(len(first_byte) - 1):
        at, stop = 8 * first_byte[row], 8 * first_byte[row + 1]
        while at < stop:
            number, _, _, at = read_field(data, at, stop)
            if number == MALFORMED:
                return False
    return True


def _rows(messages: Messages) -> Iterator[tuple[int, int, bytes]]:
    data, bounds = messages.data.tobytes(), messages.first_byte.tolist()
    pieces = (data[start:stop] for start, stop in pairwise(bounds))
    return zip(messages.step.tolist(), messages.id.tolist(), pieces, strict=True)

"""The columns of a batch. Each is a read-only array, and each tuple can be passed to a kernel."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gem_stream.jit import kernel

T = TypeVar("T", bound=np.generic)
Columns = dict[str, Any]  # some of a batch's tuples of columns, by the attribute that holds each
Keep = Callable[[NDArray[Any]], NDArray[Any]]  # `freeze` or `hand_over`

ELEMENT_BITS = 16  # of each index in `Writes.element`
SPAN_BITS = 32  # a text value is its offset in `Writes.text`, shifted by this, plus its length
SPAN_MASK = (1 << SPAN_BITS) - 1


def freeze(array: NDArray[T]) -> NDArray[T]:
    """A copy over immutable bytes, which nobody can make writable again."""
    return np.frombuffer(array.tobytes(), array.dtype)


def hand_over(array: NDArray[T]) -> NDArray[T]:
    """The same without the copy, for an array that its owner will not touch again."""
    return np.frombuffer(array.data.toreadonly(), array.dtype)


def column(values: Any, dtype: type[T]) -> NDArray[T]:
    return freeze(np.asarray(values, dtype))


class Steps(NamedTuple):
    """A row for each packet of the game, in order. Every event belongs to one step."""

    tick: NDArray[np.int64]  # as the source counts: a broadcast's differs from its replay's
    net_tick: NDArray[np.int64]  # the server's, equal in every source
    raw_s: NDArray[np.float64]  # the clock that stands still in a pause; NaN if unknown
    paused: NDArray[np.bool_]


class Change(IntEnum):
    """What happened to an entity."""

    UPDATED = 0
    LEFT = 1  # out of the recorder's view; it keeps its state
    CREATED = 2  # with its whole state, in place of whichever entity had the index
    DELETED = 3
    REPLACED = 4  # gone with no delete: a create of another class, selected or not, took its index


class Entities(NamedTuple):
    """A row for each entity event. Row `e` wrote `first_write[e]` up to `first_write[e + 1]`."""

    step: NDArray[np.int32]
    change: NDArray[np.uint8]
    index: NDArray[np.uint16]  # type: ignore[assignment]  # below 16384; the game reuses them
    serial: NDArray[np.int32]
    class_id: NDArray[np.uint16]
    first_write: NDArray[np.int32]  # one longer than the others


class Writes(NamedTuple):
    """A row for each value written, or for each component of a vector."""

    field: NDArray[np.uint16]
    element: NDArray[np.int64]  # the array index; in nested arrays, the outer ones shifted left
    value: NDArray[np.int64]
    real: NDArray[np.float64]  # the same bytes as `value`, for floats
    text: NDArray[np.uint8]  # not by row: the bytes that text values point into
    kind_of_field: NDArray[np.uint8]  # not by row: the FieldKind of each field id


def text_of(writes: Writes, row: int) -> bytes:
    """The bytes of a text or binary value."""
    span = int(writes.value[row])
    return writes.text[span >> SPAN_BITS :][: span & SPAN_MASK].tobytes()


class WriteBuffer(NamedTuple):
    """Writes in the making."""

    field: NDArray[np.uint16]
    element: NDArray[np.int64]
    value: NDArray[np.int64]
    text: NDArray[np.uint8]


def entity_buffer(rows: int) -> Entities:
    """Writable columns for a kernel to fill."""
    dtypes = np.int32, np.uint8, np.uint16, np.int32, np.uint16
    first_write = np.empty(rows + 1, np.int32)
    first_write[0] = 0
    return Entities._make([*(np.empty(rows, dtype) for dtype in dtypes), first_write])


def write_buffer(rows: int, text_bytes: int = 0) -> WriteBuffer:
    return WriteBuffer(
        np.empty(rows, np.uint16),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty(text_bytes, np.uint8),
    )


def freeze_entities(buffer: Entities, rows: int, keep: Keep = freeze) -> Entities:
    by_row = [keep(each[:rows]) for each in buffer[:-1]]
    return Entities._make([*by_row, keep(buffer.first_write[: rows + 1])])


def freeze_writes(
    buffer: WriteBuffer,
    rows: int,
    text: NDArray[np.uint8],
    kinds: NDArray[np.uint8],
    keep: Keep = freeze,
) -> Writes:
    """`text` and `kinds` must be frozen already."""
    field, element = keep(buffer.field[:rows]), keep(buffer.element[:rows])
    value = keep(buffer.value[:rows])
    return Writes(field, element, value, value.view(np.float64), text, kinds)


@kernel
def copy_event(source: Entities, row: int, target: Entities, place: int, write_stop: int) -> None:
    target.step[place] = source.step[row]
    target.change[place] = source.change[row]
    target.index[place] = source.index[row]
    target.serial[place] = source.serial[row]
    target.class_id[place] = source.class_id[row]
    target.first_write[place + 1] = write_stop

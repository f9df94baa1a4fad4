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
    """`batch.steps`: read-only arrays with a row for each packet of the game, in order.

    tick (int64): as the source counts. A broadcast's differs from its replay's.
    net_tick (int64): the server's tick, which is equal in every source.
    raw_s (float64): the raw clock, which stands still in a pause. NaN if it is unknown.
    paused (bool): whether the game is paused.
    """

    tick: NDArray[np.int64]
    net_tick: NDArray[np.int64]
    raw_s: NDArray[np.float64]
    paused: NDArray[np.bool_]


class Change(IntEnum):
    """What happened to an entity, in `batch.entities.change`.

    UPDATED: some of its fields were written.
    LEFT: it left the recorder's view, and keeps its state.
    CREATED: it came with its whole state, in place of whichever entity had the index.
    DELETED: it is gone.
    REPLACED: it is gone with no delete, as an entity of another class took its index. That class
        need not be selected.
    """

    UPDATED = 0
    LEFT = 1
    CREATED = 2
    DELETED = 3
    REPLACED = 4


class Entities(NamedTuple):
    """`batch.entities`: read-only arrays with a row for each entity event.

    step (int32): a row of `batch.steps`.
    change (uint8): a `gs.Change`.
    index (uint16), serial (int32): the entity. Indexes are below 16384, and are reused.
    class_id (uint16): an index into `schema.classes`, or into `schema.class_mask(*patterns)`.
    first_write (int32): event `e` wrote the rows of `batch.writes` from `first_write[e]` up to, but
        not including, `first_write[e + 1]`. So it is one longer than the others.
    """

    step: NDArray[np.int32]
    change: NDArray[np.uint8]
    index: NDArray[np.uint16]  # type: ignore[assignment]
    serial: NDArray[np.int32]
    class_id: NDArray[np.uint16]
    first_write: NDArray[np.int32]


class Writes(NamedTuple):
    """`batch.writes`: read-only arrays with a row for each value, or component of a vector.

    field (uint16): the field's id, which is an index into `schema.columns(names)`. The lengths of
        the arrays above a selected field are written too, so test for -1 there.
    element (int64): the array index. In nested arrays, each outer one is shifted left by 16 bits.
    value (int64): an integer or a bool. For a text, its offset in `text` shifted left by 32 bits,
        plus its length.
    real (float64): the same bytes as `value`, for floats.

    Two arrays are not by row:

    text (uint8): the bytes of the text values.
    kind_of_field (uint8): the `gs.FieldKind` of each field id.
    """

    field: NDArray[np.uint16]
    element: NDArray[np.int64]
    value: NDArray[np.int64]
    real: NDArray[np.float64]
    text: NDArray[np.uint8]
    kind_of_field: NDArray[np.uint8]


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

"""Reads a few numbers from every message of one type, for those that come by the thousand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.selection import PLAYER_ID_FIELDS
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, padded
from gem_stream.wire.messages import id_of
from gem_stream.wire.messages_pb2 import DESCRIPTOR
from gem_stream.wire.protobuf import as_int32, read_field

Integers = NDArray[np.int64]

_ORDER = "SpectatorPlayerUnitOrders"


def message_numbers(batch: Batch, message: str, fields: Sequence[str]) -> Integers:
    """An array with a row for each message of one type in a batch: its step, then these fields.

    The fields are single int32 ones, and an absent one has its default. `game.slots_with_ids` turns
    players' ids into slots:

        step, player_id = gs.message_numbers(batch, "LocationPing", ["player_id"]).T
    """
    messages = batch.messages
    rows = (messages.id == id_of(message)).nonzero()[0]
    declared = [_declared(message, name) for name in fields]
    values = np.empty((len(rows), 1 + len(fields)), np.int64)
    if len(rows):
        values[:], values[:, 0] = [0, *(default for _, default in declared)], messages.step[rows]
        numbers = np.array([number for number, _ in declared], np.int64)
        starts, stops = 8 * messages.first_byte[rows], 8 * messages.first_byte[rows + 1]
        _read(padded(messages.data.data), starts, stops, numbers, values)
    return values


class Orders(NamedTuple):
    step: Integers
    slot: Integers  # -1 for one that no player gave
    type: Integers  # the game's number


def orders_of(batch: Batch) -> Orders:
    """The orders in a batch, as the arrays `step`, `slot` and `type`.

    `slot` is -1 for one that no player gave, and `type` is the game's number. Select the messages
    "SpectatorPlayerUnitOrders", and look up `gs.OWNERS`.
    """
    game = batch.game
    game._scope.require("OWNERS", "telling who gave an order")
    step, index, kind = message_numbers(batch, _ORDER, ("entindex", "order_type")).T
    # An order names the entity of its player's controller.
    new, old = game.read(PLAYER_ID_FIELDS, step, index).T
    return Orders(step, game.slots_with_ids(np.where(np.isnan(new), old, new)), kind)


def _declared(message: str, name: str) -> tuple[int, int]:
    """A field's number and its default."""
    declared = DESCRIPTOR.message_types_by_name.get(message)
    field = declared and declared.fields_by_name.get(name)
    if not field or field.type != field.TYPE_INT32 or not isinstance(field.default_value, int):
        raise UsageError(f"{message} has no single int32 field {name!r}: read it in on_message")
    return field.number, field.default_value


@kernel
def _read(
    data: Bytes, starts: Integers, stops: Integers, numbers: Integers, values: Integers
) -> None:
    """Reads the fields into `values`. A malformed message gives those before its fault."""
    for row in range(len(starts)):
        at = starts[row]
        while at < stops[row]:
            number, value, _, at = read_field(data, at, stops[row])
            for column in range(len(numbers)):
                if number == numbers[column]:
                    values[row, 1 + column] = as_int32(value)

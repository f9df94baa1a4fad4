"""A section's values lie field by field, each as its change from the one before.

That makes a log a third smaller than values in the order of their writes do.
"""

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import freeze
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.jit import kernel

# The game's floats have 32 bits, so a double's lowest 29 are zero. They are turned to the top.
_SPARE_BITS = 29
_USED_BITS = 64 - _SPARE_BITS
_ZIGZAG = len(FieldKind)  # a kind of our own, for `Schema.stored_as_zigzag`
MAX_INT64 = (1 << 63) - 1


def stored_kinds(schema: Schema) -> NDArray[np.uint8]:
    """By field id: the `kind` for `to_number` and `from_number`."""
    return freeze(np.where(schema.stored_as_zigzag, np.uint8(_ZIGZAG), schema.kinds))


@kernel
def to_number(value: int, kind: int) -> int:
    turned = value >> _SPARE_BITS & (1 << _USED_BITS) - 1 | value << _USED_BITS
    return turned if kind == FieldKind.FLOAT else zigzag(value) if kind == _ZIGZAG else value


@kernel
def from_number(number: int, kind: int) -> int:
    turned = number >> _USED_BITS & (1 << _SPARE_BITS) - 1 | number << _SPARE_BITS
    return turned if kind == FieldKind.FLOAT else unzigzag(number) if kind == _ZIGZAG else number


@kernel
def zigzag(change: int) -> int:
    return change << 1 ^ change >> 63


@kernel
def unzigzag(cell: int) -> int:
    return cell >> 1 & MAX_INT64 ^ -(cell & 1)

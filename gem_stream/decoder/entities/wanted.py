"""Which classes and fields the entity kernel is to write."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection

# What is wanted of a class
SKIP, LIFETIME, EVERYTHING = range(3)  # a lifetime is the create and the delete


class Wanted(NamedTuple):
    """What the kernel is to write. All arrays but `masks` are by class id."""

    need: NDArray[np.uint8]
    mask: NDArray[np.int32]  # its row of `masks`
    alike: NDArray[np.intp]  # the first class with the same members and mask
    masks: NDArray[np.bool_]  # each row is by field id

    @property
    def is_everything(self) -> bool:
        return bool((self.need == EVERYTHING).all() and self.masks.all(1).take(self.mask).all())

    def has_masks_of(self, other: "Wanted") -> bool:
        return np.array_equal(self.mask, other.mask) and np.array_equal(self.masks, other.masks)


def find_wanted(
    schema: Schema, selections: Iterable[Selection], lifetimes: Selection | None = None
) -> Wanted:
    """All that the selections need, and the creates and deletes of the classes of `lifetimes`."""
    parts = [(part, EVERYTHING) for each in selections for part in each.needs()]
    need = np.full(len(schema.classes), SKIP, np.uint8)
    mask, masks = np.zeros(len(need), np.int32), {bytes(len(schema.fields)): 0}
    for part, least in dict.fromkeys([*parts, (lifetimes or Selection(), LIFETIME)]):
        if (covered := schema.class_mask(*part.classes)).any():
            need[covered] = np.maximum(need[covered], least)
            fields, wider = part.field_mask(schema), np.arange(len(masks))
            for earlier, row in list(masks.items()):
                if (mask[covered] == row).any():
                    union = np.frombuffer(earlier, np.bool_) | fields
                    wider[row] = masks.setdefault(union.tobytes(), len(masks))
            mask[covered] = wider[mask[covered]]
    _, first, group = np.unique(schema.first_alike * len(masks) + mask, True, True)
    rows = np.frombuffer(b"".join(masks), np.bool_).reshape(len(masks), len(schema.fields))
    return Wanted(need, mask, first[group], rows)

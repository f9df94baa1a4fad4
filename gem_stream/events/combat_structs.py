"""Combat entries as structs. Values are converted a column at a time, as a hook may want each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.combat_fields import (
    BOOL,
    DETAIL_NUMBERS,
    DETAILS,
    FLOAT,
    INT,
    LIST,
    NAME,
    TYPE_NAMES,
    UINT,
    UNKNOWN,
    CombatType,
)
from gem_stream.events.event_types import CombatEntry, FrozenDict, Moments
from gem_stream.tables.column import object_array
from gem_stream.wire.parse import unknown_fields

if TYPE_CHECKING:
    from gem_stream.events.combat import Details

# These are a struct's attributes, and the other fields go into its `details`.
_OWN = [DETAIL_NUMBERS[name] for name in CombatEntry.__struct_fields__[3:-1]]
_DEFAULTS = object_array([-1, *CombatEntry.__struct_defaults__[:-1]])
_PLACE = np.array([_OWN.index(number) if number in _OWN else -1 for number in range(256)])
_KIND = np.array([DETAILS[number].kind if number in DETAILS else INT for number in range(256)])
_KEY = object_array([DETAILS[number].name if number in DETAILS else "" for number in range(256)])
_PURCHASE, _VALUE = CombatType.PURCHASE.value, _OWN.index(DETAIL_NUMBERS["value"])
_REPEATS = (_KIND == LIST) | (np.arange(256) == UNKNOWN)


def structs(
    steps: NDArray[np.int32], details: Details, names: Sequence[str], moments: Moments
) -> Iterator[tuple[int, CombatEntry]]:
    """The step and the struct of each entry."""
    first, numbers = details.first, details.number.astype(np.intp)
    values, place = _values(details.value, _KIND[numbers], names), _PLACE[numbers]
    entry, is_own = np.arange(len(steps)).repeat(np.diff(first)), place >= 0
    own = np.tile(_DEFAULTS, (len(steps), 1))
    own[entry[is_own], place[is_own]] = values[is_own]
    types, items = own[:, 0].tolist(), own[:, _VALUE].tolist()
    own[:, 0] = [TYPE_NAMES.get(number) or str(number) for number in types]
    pairs = zip(_KEY[numbers[~is_own]].tolist(), values[~is_own].tolist(), strict=True)
    counts = np.bincount(entry[~is_own], minlength=len(steps)).tolist()
    found: list[Any] = [*map(FrozenDict, map(islice, repeat(pairs), counts))]
    for at in set(entry[_REPEATS[numbers]].tolist()):
        rows = slice(first[at], first[at + 1])
        found[at] = _gathered(_KEY[numbers[rows]][~is_own[rows]], values[rows][~is_own[rows]])
    for at in (at for at, number in enumerate(types) if number == _PURCHASE):
        is_named = items[at] is not None and 0 <= items[at] < len(names)
        found[at] = FrozenDict(found[at], item=names[items[at]] if is_named else None)
    made = map(CombatEntry, *moments.of_steps(steps), *own.T.tolist(), found)
    return zip(steps.tolist(), made, strict=True)


def _values(bits: NDArray[np.int32], kinds: NDArray[Any], names: Sequence[str]) -> NDArray[Any]:
    """Each detail as Python's own value."""
    values = np.where(kinds == UINT, bits.view(np.uint32), bits).astype(object)
    is_float, is_bool, is_name = kinds == FLOAT, kinds == BOOL, kinds == NAME
    with np.errstate(invalid="ignore"):  # the bits may be a signalling NaN's
        values[is_float] = bits[is_float].view(np.float32).astype(object)
    values[is_bool] = (bits[is_bool] != 0).astype(object)
    count = len(names)
    values[is_name] = [names[n] if 0 <= n < count else None for n in bits[is_name].tolist()]
    return values


def _gathered(keys: NDArray[Any], values: NDArray[Any]) -> FrozenDict:
    """Joins the items of each list, and parses the bytes of the fields that we do not know."""
    found: dict[str, Any] = {}
    unknown = bytearray()
    for key, value in zip(keys, values, strict=True):
        if not key:
            unknown.append(value & 0xFF)
        elif _KIND[DETAIL_NUMBERS[key]] == LIST:
            found[key] = (*found.get(key, ()), value)
        else:
            found[key] = value
    return FrozenDict(found | unknown_fields(bytes(unknown)))

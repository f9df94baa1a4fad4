"""Finds the rows in which two tables differ, with Python objects only for those that do."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.tables.table import Table

Places = NDArray[np.intp]

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


def differences(new: Table, old: Table) -> tuple[Table, Table]:
    """The rows that only `new` has, and those that only `old` has. Equal rows are counted.

    Equal rows cancel in three passes, each slower than the last and given what that one left:
    rows at the same place, rows whose numbers have the same hash, and then any others.
    """
    shared = min(len(new), len(old))
    is_same = np.ones(0, bool)
    if not new.has_lineage_of(old):
        is_same = _are_equal(new, slice(shared), old, slice(shared), shared)
    if is_same.all():
        return new.take(slice(shared, None)), old.take(slice(shared, None))
    added, dropped = (np.r_[np.flatnonzero(~is_same), shared : len(each)] for each in (new, old))
    if len(added) and len(dropped):
        ours, theirs = _pair_by_hash(_hashes(new, added), _hashes(old, dropped))
        is_same = _are_equal(new, added[ours], old, dropped[theirs], len(ours))
        added, dropped = np.delete(added, ours[is_same]), np.delete(dropped, theirs[is_same])
    if len(added) and len(dropped):
        new_rows, old_rows = _rows(new, added), _rows(old, dropped)
        added, dropped = (
            added[_unpaired(new_rows, old_rows)],
            dropped[_unpaired(old_rows, new_rows)],
        )
    return new.take(added), old.take(dropped)


def _are_equal(new: Table, ours: Any, old: Table, theirs: Any, count: int) -> NDArray[np.bool_]:
    is_same = np.ones(count, bool)
    for one, other in zip(new.data, old.data, strict=True):
        is_same &= one.take(ours).equals(other.take(theirs))
    return is_same


def _hashes(table: Table, places: Places) -> NDArray[np.uint64]:
    """A hash of each row's numbers. Text and lists are slow to hash, and seldom needed."""
    hashes = np.zeros(len(places), np.uint64)
    numbers = (column for column in table.data if column.values.dtype.kind in "biuf")
    for values, null in (column.take(places) for column in numbers):
        bits = values.view(np.uint64) if values.dtype.kind == "f" else values.astype(np.uint64)
        hashes = (hashes ^ (hashes >> np.uint64(32)) ^ (bits * ~null)) * _ODD_MULTIPLIER
    return hashes


def _pair_by_hash(ours: NDArray[np.uint64], theirs: NDArray[np.uint64]) -> tuple[Places, Places]:
    """Places in each that hold the same hash. No place is used twice."""
    our_order, their_order = np.argsort(ours), np.argsort(theirs)
    ours, theirs = ours[our_order], theirs[their_order]
    found = np.searchsorted(theirs, ours).clip(max=len(theirs) - 1)
    is_pair = (theirs[found] == ours) & np.r_[True, ours[1:] != ours[:-1]]
    return our_order[is_pair], their_order[found[is_pair]]


def _rows(table: Table, places: Places) -> list[tuple[Any, ...]]:
    return list(zip(*(column.take(places).cells() for column in table.data), strict=True))


def _unpaired(rows: list[tuple[Any, ...]], others: list[tuple[Any, ...]]) -> list[bool]:
    left, is_unpaired = Counter(others), []
    for row in rows:
        left[row] -= 1
        is_unpaired.append(left[row] < 0)
    return is_unpaired

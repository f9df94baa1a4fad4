"""The classes of a match's entities, and their fields."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase, translate
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import ELEMENT_BITS, freeze

NO_PARENT = -1
NO_COLUMN = -1
ANY_INDEX = "*"  # stands for an array index in a field's name


class FieldKind(IntEnum):
    """What a row of `batch.writes` holds.

    INT, UINT, BOOL: a number in `value`. From 2**63 on, a UINT reads as negative there.
    FLOAT: a number in `real`.
    TEXT, BYTES: a span of `text`.
    LENGTH: an array's new length. Its elements from there on are gone.
    POINTER: 0 if a nested table is absent, and so are its members.
    ARRAY: a fixed array, of which only the elements are ever written.
    """

    INT = 0
    UINT = 1
    BOOL = 2
    FLOAT = 3
    TEXT = 4
    BYTES = 5
    LENGTH = 6
    POINTER = 7
    ARRAY = 8


class Field(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A field's id is its place in `Schema.fields`. Classes may have one name under several ids."""

    name: str  # such as `m_vecDataTeam.*.m_iNetWorth`
    type: str  # as the game declares it
    kind: FieldKind
    parent: int = NO_PARENT  # the array or table that holds it; always a lower id
    component: int = 0  # a vector's components have consecutive ids, and are written together
    components: int = 1


def matcher(patterns: Iterable[str]) -> re.Pattern[str]:
    """One case-sensitive expression for several glob patterns."""
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


def field_matcher(patterns: Iterable[str]) -> re.Pattern[str]:
    """The same for fields, where the name of an array or a table stands for its members too."""
    return matcher(pattern + members for pattern in patterns for members in ("", ".*"))


def _fitting(pattern: str, names: list[str]) -> Iterable[int]:
    """The places of the sorted names that fit. Only those that start as it does are tried."""
    prefix = re.split(r"[*?[]", pattern, maxsplit=1)[0]
    first = bisect_left(names, prefix)
    if prefix == pattern:
        return range(first, bisect_right(names, pattern, first))
    places = range(first, bisect_right(names, prefix, first, key=lambda name: name[: len(prefix)]))
    if pattern == f"{prefix}*":
        return places
    plain = re.split(r"[*?\]]", pattern.rstrip("*"))[-1]  # a quick test before the full one
    return [at for at in places if plain in names[at] and fnmatchcase(names[at], pattern)]


class Schema(msgspec.Struct, frozen=True, dict=True):
    """The classes of a match's entities and their fields, which differ from build to build.

    classes: the name of each class, by class id.
    fields: by field id, each with its `name`, its declared `type` and its `kind`. An array index in
        a name is `*`, as in `m_vecDataTeam.*.m_iNetWorth`. Several ids may share a name, and a
        vector has an id for each `component`.
    members: by class id, the ids of its top-level fields, as little-endian uint16.
    """

    classes: tuple[str, ...]
    fields: tuple[Field, ...]
    members: tuple[bytes, ...]

    def __repr__(self) -> str:
        return f"Schema({len(self.classes)} classes, {len(self.fields)} fields)"

    def class_mask(self, *patterns: str) -> NDArray[np.bool_]:
        """By class id: whether the class's name fits one of the glob patterns."""
        if patterns not in self._class_masks:
            names, ids = self._sorted_classes
            mask = np.zeros(len(self.classes), np.bool_)
            mask[[ids[at] for pattern in patterns for at in _fitting(pattern, names)]] = True
            self._class_masks[patterns] = freeze(mask)
        return self._class_masks[patterns]

    def names_fitting(self, *patterns: str) -> frozenset[str]:
        """The names of the fields that fit the patterns, or lie in an array or table that does."""
        if patterns not in self._fitting_names:
            both = (pattern + members for pattern in patterns for members in ("", ".*"))
            names = self._sorted_fields
            fitting = frozenset(names[at] for pattern in both for at in _fitting(pattern, names))
            self._fitting_names[patterns] = fitting
        return self._fitting_names[patterns]

    def columns(self, names: Sequence[str]) -> NDArray[np.int16]:
        """By field id: the place of its name in `names`, or -1. This is how kernels find fields.

        Write an array index as `*`, and a vector's component as `m_angRotation[1]`. The answer
        is remembered, so ask again for each batch and keep field ids out of your state.
        """
        key = tuple(names)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(key)
        return self._resolved[key]

    def _resolve(self, names: Sequence[str]) -> NDArray[np.int16]:
        columns = np.full(len(self.fields), NO_COLUMN, np.int16)
        for place, name in enumerate(names):
            parts = re.fullmatch(r"(.*)\[(\d)\]", name)
            bare, component = (parts[1], int(parts[2])) if parts else (name, 0)
            for field_id in self.ids_by_name.get(bare, ()):
                if self.fields[field_id].component == component:
                    columns[field_id] = place
        return freeze(columns)

    def field_mask(self, *class_patterns: str) -> NDArray[np.bool_]:
        """By field id: whether a class that fits one of the patterns has it."""
        owned = np.zeros(len(self.fields), np.bool_)
        for class_id in np.flatnonzero(self.class_mask(*class_patterns)):
            owned[np.frombuffer(self.members[class_id], "<u2")] = True
        return freeze(owned[self._roots])

    def field_names(self, *class_patterns: str) -> frozenset[str]:
        """The names of the fields that the classes which fit have between them."""
        ids = np.flatnonzero(self.field_mask(*class_patterns)).tolist()
        return frozenset(self.fields[field_id].name for field_id in ids)

    def name_of(self, field_id: int, element: int) -> str:
        """A write's full name, such as `m_vecDataTeam.0003.m_iNetWorth`."""
        name, *rest = self.fields[field_id].name.split(ANY_INDEX)
        for level, part in enumerate(rest, 1):
            index = element >> ELEMENT_BITS * (len(rest) - level) & (1 << ELEMENT_BITS) - 1
            name += f"{index:04}{part}"
        return name

    @cached_property
    def ids_by_name(self) -> dict[str, list[int]]:
        """The ids of the fields that have each name."""
        ids: dict[str, list[int]] = {}
        for field_id, field in enumerate(self.fields):
            ids.setdefault(field.name, []).append(field_id)
        return ids

    @cached_property
    def first_alike(self) -> NDArray[np.intp]:
        """By class id: the first class that has the same fields."""
        firsts: dict[bytes, int] = {}
        return np.array(
            [firsts.setdefault(each, at) for at, each in enumerate(self.members)], np.intp
        )

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        """By field id: its `gs.FieldKind`."""
        return freeze(np.array([field.kind for field in self.fields], np.uint8))

    @cached_property
    def components(self) -> NDArray[np.uint8]:
        """By field id: how many rows its value takes, or 0 for a vector's later components."""
        counts = [0 if field.component else field.components for field in self.fields]
        return freeze(np.array(counts, np.uint8))

    @cached_property
    def parents(self) -> NDArray[np.int32]:
        """By field id: the array or table that holds it, or -1."""
        return freeze(np.array([field.parent for field in self.fields], np.int32))

    @cached_property
    def _sorted_classes(self) -> tuple[list[str], list[int]]:
        ids = sorted(range(len(self.classes)), key=self.classes.__getitem__)
        return [self.classes[each] for each in ids], ids

    @cached_property
    def _sorted_fields(self) -> list[str]:
        return sorted(self.ids_by_name)

    @cached_property
    def _resolved(self) -> dict[tuple[str, ...], NDArray[np.int16]]:
        return {}

    @cached_property
    def _class_masks(self) -> dict[tuple[str, ...], NDArray[np.bool_]]:
        return {}

    @cached_property
    def _fitting_names(self) -> dict[tuple[str, ...], frozenset[str]]:
        return {}

    @cached_property
    def _roots(self) -> NDArray[np.intp]:
        """By field id: the top-level field that it lies under."""
        roots: list[int] = []
        for field_id, field in enumerate(self.fields):
            is_top = field.parent == NO_PARENT
            roots.append(field_id - field.component if is_top else roots[field.parent])
        return np.array(roots, np.intp)

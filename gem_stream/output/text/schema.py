"""A match's classes and fields, as text."""

import difflib
import re
from collections.abc import Iterator
from glob import escape

import numpy as np

from gem_stream.errors import UsageError
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import ANY_INDEX, Field, FieldKind, Schema, field_matcher, matcher
from gem_stream.output.text.grid import Column, grid, listing
from gem_stream.stream.query import classes_by_fields

_WITHOUT_VALUE = FieldKind.ARRAY, FieldKind.POINTER
_INDEX = re.compile(r"(?<=\.)\d{4,5}(?=\.|$)")


def schema_lines(header: Header, pattern: str) -> Iterator[str]:
    """Each class that fits with all its fields, and each field that fits under its classes."""
    schema = header.schema
    fitting = _fitting({*schema.classes, *schema.ids_by_name} - {""}, pattern)
    recorded = matcher(header.recorded_classes or "*").match
    groups: dict[tuple[Field, ...], list[str]] = {}
    for alike in classes_by_fields(schema):
        every = _fields_of(schema, alike[0])
        some = tuple(field for field in every if field.name in fitting)
        for name in alike:
            if name in fitting or some:
                shown = name if recorded(name) else f"{name} (not recorded)"
                groups.setdefault(every if name in fitting else some, []).append(shown)
    for place, (fields, names) in enumerate(groups.items()):
        yield from [""] if place else []
        yield from listing(names, "")
        rows = [("", field.name, _type_of(field)) for field in fields]
        yield from grid([Column("")] * 3, rows)


def _fitting(names: set[str], pattern: str) -> set[str]:
    """The names that fit the pattern, or else those that contain it, whatever their case."""
    pattern = _INDEX.sub(ANY_INDEX, pattern)
    holds = matcher([f"*{pattern.lower()}*"]).match
    found = set(filter(field_matcher([pattern]).match, names)) or {
        n for n in names if holds(n.lower())
    }
    if not found:
        close = difflib.get_close_matches(pattern, names)
        hint = f" Did you mean {', '.join(close)}?" if close else ""
        raise UsageError(f"no class or field fits {pattern!r}.{hint}")
    return found


def _fields_of(schema: Schema, class_name: str) -> tuple[Field, ...]:
    """The fields lose their parents' ids, so that two classes with equal fields compare equal."""
    fields = (schema.fields[at] for at in np.flatnonzero(schema.field_mask(escape(class_name))))
    valued = {
        Field(field.name, field.type, field.kind): None
        for field in fields
        if field.kind not in _WITHOUT_VALUE
    }
    return tuple(sorted(valued, key=lambda field: field.name.lower()))


def _type_of(field: Field) -> str:
    return f"length of {field.type}" if field.kind is FieldKind.LENGTH else field.type

"""What a caller asks of a stream, with the parts that were left out filled in."""

from collections.abc import Collection, Sequence
from glob import escape

import msgspec
import numpy as np

from gem_stream.errors import UsageError
from gem_stream.events.event_types import ALL_KINDS, DEFAULT_KINDS, ENTITY_KINDS
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import Schema, matcher
from gem_stream.events.selection import MessagePatterns, Patterns, Selection, nothing_fits


def choose(
    classes: Patterns | None = None,
    fields: Patterns | None = None,
    combat: Patterns | None = None,
    kinds: str | Sequence[str] | None = None,
    messages: MessagePatterns | None = None,
    modifiers: Patterns | None = None,
) -> tuple[Selection, tuple[str, ...]]:
    """What to decode, and the kinds to give. Naming anything leaves out what is not named."""
    named = (ENTITY_KINDS if classes or fields else ()) + (("combat",) if combat else ())
    optional = {"message": messages, "modifier": modifiers}
    named += tuple(kind for kind, names in optional.items() if names)
    chosen = (named or DEFAULT_KINDS) if kinds is None else _checked(kinds)
    has_entities, has_combat = bool({*chosen} & {*ENTITY_KINDS}), "combat" in chosen
    if (classes or fields) and not has_entities:
        raise UsageError(
            "classes and fields select entity events, so the kinds need one of "
            + ", ".join(ENTITY_KINDS)
        )
    if combat and not has_combat:
        raise UsageError("combat types select combat entries, so the kinds need combat")
    if has_entities and fields is None and not {*chosen} & {"created", "updated"}:
        fields = ()  # the other entity events write nothing, so no value need be read
    patterns = _or_all(classes, has_entities), _or_all(fields, True), _or_all(combat, has_combat)
    for kind, names in optional.items():
        if names and kind not in chosen:
            raise UsageError(f"names of {kind}s select {kind}s, so the kinds need {kind}")
    messages = messages or _or_all(None, "message" in chosen)
    modifiers = modifiers or _or_all(None, "modifier" in chosen)
    return Selection(*patterns, messages=messages, modifiers=modifiers), chosen


def _checked(kinds: str | Sequence[str]) -> tuple[str, ...]:
    chosen = (kinds,) if isinstance(kinds, str) else tuple(kinds)
    for kind in chosen:
        if kind not in ALL_KINDS:
            raise UsageError(f"{kind!r} is no kind of event. The kinds are {', '.join(ALL_KINDS)}.")
    return chosen


def _or_all(patterns: Patterns | None, is_wanted: bool) -> Patterns:
    if patterns is not None:
        return patterns
    return "*" if is_wanted else ()


def without_fieldless_classes(selection: Selection, schema: Schema) -> Selection:
    """If fields are asked for in any class, select only the classes that have one of them."""
    if selection.classes != ("*",) or "*" in selection.fields or not selection.fields:
        return selection
    wanted = selection.field_mask(schema)
    # The mask also has the arrays and tables above each field, which other classes may share.
    wanted = wanted & ~np.isin(np.arange(len(wanted)), schema.parents[wanted])
    classes = [
        escape(name)
        for alike in classes_by_fields(schema)
        if (schema.field_mask(escape(alike[0])) & wanted).any()
        for name in alike
    ]
    return msgspec.structs.replace(selection, classes=tuple(classes))


def classes_by_fields(schema: Schema) -> list[list[str]]:
    """The classes, in groups that have the same fields. Most abilities are one group."""
    groups: dict[bytes, list[str]] = {}
    for name, members in zip(schema.classes, schema.members, strict=True):
        groups.setdefault(members, []).append(name)
    return list(groups.values())


def unfit_modifiers(selection: Selection, names: Collection[str]) -> list[str]:
    """A sentence for each pattern of modifiers that fits none of the names that occurred."""
    return [
        nothing_fits("modifier that occurs in the source", pattern, names)
        for pattern in (selection.modifiers if selection.must_match else ())
        if pattern != "*" and not any(map(matcher([pattern]).match, names))
    ]


def check_recorded(selection: Selection, header: Header) -> list[str]:
    """Refuse a pattern that a narrowed log holds nothing of, and warn where it holds a part."""
    if header.recorded_classes is None:
        return []
    schema = header.schema
    recorded, warnings = schema.class_mask(*header.recorded_classes), []
    asked: dict[str, Patterns] = {
        pattern: (pattern,) for pattern in selection.classes if pattern != "*"
    }
    if (owners := without_fieldless_classes(selection, schema)) is not selection:
        asked[f"classes with {', '.join(selection.fields)}"] = tuple(owners.classes)
    for name, patterns in asked.items():
        wanted = schema.class_mask(*patterns)
        if len(absent := np.flatnonzero(wanted & ~recorded)):
            if not (wanted & recorded).any():
                raise UsageError(f"this log did not record {name}. Record it again with --class.")
            lacking = f"{len(absent)} of {wanted.sum()}, such as {schema.classes[absent[0]]}"
            warnings.append(f"this log did not record all of {name}: it lacks {lacking}")
    return warnings

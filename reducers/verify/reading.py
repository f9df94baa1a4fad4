"""Checks of the decoding itself: against the lengths, types and times that the replay states."""

import re
from collections.abc import Callable

import numpy as np

import gem_stream as gs

from .. import REDUCERS
from .evidence import AGREES, DIFFERS, Evidence, Unchecked, Verdict, count, first_few
from .records import MOST_OFFSET_S


def readable(evidence: Evidence) -> Verdict:
    match = evidence.match
    if match.losses:
        return DIFFERS, first_few(match.losses)
    if match.header.recorded_classes is not None:
        raise Unchecked("this log holds only some classes")
    return AGREES, "every class is read, and nothing is cut off or lost"


def field_types(evidence: Evidence) -> Verdict:
    header = evidence.match.header
    guessed = {
        f"{field.name} ({field.type})"
        for field, is_used in zip(header.schema.fields, _used(header.schema), strict=True)
        if is_used and _is_of(field.type, header.unknown_types)
    }
    if guessed:
        return DIFFERS, f"the tables rest on guessed types: {first_few(sorted(guessed), ', ')}"
    if header.unknown_encoders:
        encoders = ", ".join(header.unknown_encoders)
        raise Unchecked(f"the fields of unknown encoders are left out: {encoders}")
    if unknown := list(header.unknown_types):
        return AGREES, f"no table rests on a guessed type ({first_few(unknown, ', ')})"
    return AGREES, "every type is known"


def _is_of(declared: str, types: tuple[str, ...]) -> bool:
    return any(word in types for word in re.findall(r"[\w:]+", declared))


def _used(schema: gs.Schema) -> list[bool]:
    """By field id: whether a built-in reducer reads it."""
    used = np.zeros(len(schema.fields), np.bool_)
    for name in (name for name in REDUCERS if not name.startswith("_")):
        for selection in _selections(gs.load_reducer(name)):
            used |= selection.field_mask(schema) & schema.field_mask(*selection.classes)
    return list(used)


def _selections(reducer: object) -> list[gs.Selection]:
    if isinstance(reducer, gs.Composition):
        return [selection for part in reducer.parts() for selection in _selections(part)]
    return list(reducer.selection.needs()) if isinstance(reducer, gs.Reducer) else []


def clock(evidence: Evidence) -> Verdict:
    evidence.need(gs.Selection(combat="*"))
    records = evidence.records
    times = count(records.timed_entries, "combat time")
    if records.first_mistimed:
        ours, stated = records.first_mistimed
        first = f"the clock is at {ours:.2f} s, but at {stated:.2f} s in the combat log"
        return DIFFERS, f"{first}; {records.mistimed_entries:,} of {times} differ"
    if not records.timed_entries:
        raise Unchecked("no combat entry comes with both its own time and the clock's")
    return AGREES, f"{times} within {MOST_OFFSET_S:g} s of the clock"


CHECKS: tuple[Callable[[Evidence], Verdict], ...] = readable, field_types, clock

"""Streams in a form that does not depend on where their batches are cut."""

from functools import cache
from itertools import pairwise

import numpy as np

import gem_stream as gs
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK
from gem_stream.events.demand import Demand
from gem_stream.events.schema import FieldKind
from gem_stream.events.selection import EVERYTHING
from gem_stream.log.reader import read_log
from gem_stream.log.writer import LogWriter
from tests.simulated import simulated


def decoded(path):
    return list(gs.open(path).records(Demand([EVERYTHING])))


@cache
def match(minutes=11, seed=0):
    """A simulated match's records, as the decoder gives them."""
    return decoded(simulated(minutes, seed).path)


def read(data, selection=EVERYTHING):
    return list(read_log([data], Demand([selection])))


def write(path, records, existing="refuse"):
    with LogWriter(path, existing) as writer:
        for record in records:
            writer.write(record)
    return path.read_bytes()


def batches(records):
    return [record for record in records if isinstance(record, gs.Batch)]


def part(records, start, stop):
    """The batches of the steps from `start` up to `stop`."""
    found = []
    for batch in batches(records):
        if max(start, 0) < min(stop, len(batch)):
            found.append(batch.cut(max(start, 0), min(stop, len(batch))))
        start, stop = start - len(batch), stop - len(batch)
    return found


def steps(records):
    """For each step: its clocks, facts and notices, and every column of its events."""
    return [step for batch in batches(records) for step in _steps(batch)]


def _steps(batch):
    entities, writes, combat = batch.entities, batch.writes, batch.combat
    is_text = np.isin(batch.schema.kinds[writes.field], (FieldKind.TEXT, FieldKind.BYTES))
    values, text = writes.value.copy(), writes.text.tobytes()
    for row in np.flatnonzero(is_text):
        start, size = values[row] >> SPAN_BITS, values[row] & SPAN_MASK
        values[row] = hash(text[start : start + size])
    events, event_rows = _rows(*entities[1:5], np.diff(entities.first_write))
    written, write_rows = _rows(writes.field, writes.element, values)
    entries, entry_rows = _rows(np.diff(combat.details.first), *(c.view("i4") for c in combat[2:]))
    details, detail_rows = _rows(*combat.details[1:])
    clocks = zip(
        *(column.view(f"u{column.itemsize}").tolist() for column in batch.steps), strict=True
    )
    every = np.arange(len(batch) + 1)
    e, c = np.searchsorted(entities.step, every), np.searchsorted(combat.step, every)
    bounds = np.stack([e, entities.first_write[e], c, combat.details.first[c]], axis=1)
    bounds = bounds * [event_rows, write_rows, entry_rows, detail_rows]
    for step, (clock, (starts, stops)) in enumerate(
        zip(clocks, pairwise(bounds.tolist()), strict=True)
    ):
        tables = zip((events, written, entries, details), starts, stops, strict=True)
        notices = () if step else batch.notices
        yield clock, batch.facts, notices, [table[start:stop] for table, start, stop in tables]


def _rows(*columns):
    """The table's bytes, and those of one row."""
    return np.stack(columns, axis=1, dtype=np.int64).tobytes(), 8 * len(columns)

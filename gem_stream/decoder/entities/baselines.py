"""Keeps baselines decoded, as rows that a create copies before it reads its own fields."""

import re

import numpy as np

from gem_stream.decoder.entities.state import (
    NONE,
    SPAN,
    UNREADABLE,
    Baselines,
    Output,
    as_writes,
    new_output,
)
from gem_stream.errors import DamageError
from gem_stream.events.columns import Change, Writes
from gem_stream.events.schema import Schema
from gem_stream.events.squash import append_writes
from gem_stream.limits import MAX_ENTITIES, MAX_PACKET_WRITES
from gem_stream.wire.record_arrays import ArrayRow, RecordArray

_FIRST_POOL_ROWS = 1 << 18
_KEY = re.compile(rb"(\d{1,9})(:.*)?", re.DOTALL)  # a class id; with a colon, an alternate


def _no_spans(*shape: int) -> RecordArray:
    spans = np.zeros(shape, SPAN)
    spans["class_id"] = NONE
    return spans


class BaselineStore:
    def __init__(self, schema: Schema, entities: int = MAX_ENTITIES) -> None:
        self._schema = schema
        self.pool = new_output(_FIRST_POOL_ROWS)
        self._of_row = _no_spans(0)
        self._row_of_class = np.full(len(schema.classes), NONE, np.int32)
        self._alternate_row = np.full(entities, NONE, np.int32)
        self._of_entity = _no_spans(2, entities)
        self.has_sets = False  # whether any entity has had a baseline of its own

    def arrays(self) -> Baselines:
        pool = as_writes(self.pool, self._schema)
        rows = self._of_row, self._row_of_class, self._alternate_row
        return Baselines(pool, *rows, self._of_entity)

    def adopt(self, arrays: Baselines) -> None:
        """Take over what a kernel changed in its copy."""
        self._alternate_row = arrays.alternate_row

    def claim_row(self, row: int, key: bytes) -> int | None:
        """Empty a row of the string table, and return the class that its key names."""
        if row >= len(self._of_row):
            self._of_row = np.concatenate([self._of_row, _no_spans(row + 256)], dtype=SPAN)
        self._of_row["class_id"][row] = NONE
        parts = _KEY.fullmatch(key)
        if not parts or (class_id := int(parts[1])) >= len(self._row_of_class):
            return None
        if not parts[2]:
            self._row_of_class[class_id] = row
        return class_id

    def keep_decoded(self, row_of_step: list[int]) -> None:
        """Each create among the pool's events is the baseline of a row."""
        events = self.pool.entities
        created = np.flatnonzero(events.change[: self.pool.tally[0].events] == Change.CREATED.value)
        rows = np.take(row_of_step, events.step[created])
        self._of_row["class_id"][rows] = events.class_id[created]
        self._of_row["start"][rows] = events.first_write[created]
        self._of_row["stop"][rows] = events.first_write[created + 1]
        self._forget_events()

    def keep_unreadable(self, row: int, class_id: int) -> None:
        self._of_row[row] = class_id, UNREADABLE, 0

    def forget_entities(self) -> None:
        self._alternate_row[:] = NONE
        self._of_entity["class_id"] = NONE

    def switch_sets(self, packet: ArrayRow, out: Output) -> None:
        """Copy the packet's set to the other one, and store there what the packet created."""
        other, self.has_sets = 1 - packet.baseline, True
        self._of_entity[other] = self._of_entity[packet.baseline]
        events, writes = out.entities, as_writes(out, self._schema)
        count = out.tally[0].events
        created = (events.step[:count] == packet.step) & (events.change[:count] == Change.CREATED)
        for event in np.flatnonzero(created).tolist():
            start, stop = events.first_write[event : event + 2].tolist()
            while not self._has_room(stop - start, len(writes.text)):
                self.make_room()
            span = self._append(writes, start, stop)
            self._of_entity[other, events.index[event]] = (events.class_id[event], *span)

    def make_room(self) -> None:
        """Move the baselines that are still in use to a new pool, with room for as many again."""
        old, rows = as_writes(self.pool, self._schema), len(self.pool.writes.field)
        spans = [
            span
            for table in (self._of_row, *self._of_entity)
            for span in map(table.__getitem__, np.flatnonzero(table["class_id"] != NONE))
            if span.start != UNREADABLE
        ]
        places = {(int(span.start), int(span.stop)): (0, 0) for span in spans}
        if 2 * sum(stop - start for start, stop in places) >= self.pool.tally[0].writes:
            rows *= 2
        if rows > MAX_PACKET_WRITES:
            raise DamageError(f"the baselines hold more than {MAX_PACKET_WRITES} values")
        self.pool = new_output(rows)
        for place in places:
            places[place] = self._append(old, *place)
        for span in spans:
            span.start, span.stop = places[span.start, span.stop]

    def _has_room(self, rows: int, text: int) -> bool:
        tally, writes = self.pool.tally[0], self.pool.writes
        return bool(
            tally.writes + rows <= len(writes.field) and tally.text + text <= len(writes.text)
        )

    def _append(self, source: Writes, start: int, stop: int) -> tuple[int, int]:
        tally = self.pool.tally[0]
        first = int(tally.writes)
        tally.writes, tally.text = append_writes(
            source, start, stop, self.pool.writes, first, int(tally.text)
        )
        self._forget_events()
        return first, int(tally.writes)

    def _forget_events(self) -> None:
        self.pool.tally[0].events = 0
        self.pool.entities.first_write[0] = self.pool.tally[0].writes

"""Drives the entity kernel: gives it baselines and room, and explains its faults."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.baselines import BaselineStore
from gem_stream.decoder.entities.layout import NO_VARIANTS, Expanded
from gem_stream.decoder.entities.memo import forget_all
from gem_stream.decoder.entities.packet import read_packets
from gem_stream.decoder.entities.state import (
    CURSOR,
    NONE,
    Job,
    Output,
    empty_slots,
    new_output,
    new_scratch,
)
from gem_stream.decoder.entities.stretches import Stretch, StretchReader
from gem_stream.decoder.entities.wanted import SKIP, Wanted, find_wanted
from gem_stream.decoder.packets import PACKET
from gem_stream.errors import DamageError
from gem_stream.events.columns import (
    Entities,
    Keep,
    Writes,
    freeze,
    freeze_entities,
    freeze_writes,
    hand_over,
)
from gem_stream.events.facts import SetAside
from gem_stream.events.selection import EVERYTHING
from gem_stream.limits import MAX_PACKET_WRITES
from gem_stream.wire.bits import Bytes, padded
from gem_stream.wire.ids import SERIAL_BITS, EntityCommand
from gem_stream.wire.record_arrays import ArrayRow, RecordArray

_FIRST_OUTPUT_ROWS = 1 << 18
_WORTH_A_BUFFER = 4  # writes that fill over a quarter of the buffer keep it; fewer are copied out
_HEADER_BYTES = 8  # room for a create's header: an index, a command, a class, a serial, a group


class Fault(NamedTuple):
    code: int
    class_id: int
    reason: str


class _Baseline(NamedTuple):
    row: int
    class_id: int
    field_list: bytes


class EntityReader:
    def __init__(self, expanded: Expanded, busy_threads: int) -> None:
        self.schema, self._layout, self._declarations = expanded
        self.set_aside: dict[int, SetAside] = {}
        self._wanted = find_wanted(self.schema, [EVERYTHING])
        pointers = int(self._layout.nodes["variant_slot"].max(initial=NO_VARIANTS)) + 1
        self._slots, self._out = empty_slots(pointers), new_output(_FIRST_OUTPUT_ROWS)
        self._later: Iterator[Stretch] = iter(())  # begun already, and to be given in turn
        self._stretches = StretchReader(self.schema, busy_threads)
        self._baselines = BaselineStore(self.schema)
        self._baseline_faults: dict[int, str] = {}
        self._has_variants = pointers > 0
        # This job reads a baseline as an entity's create, in slots apart from the match's.
        self._baseline_job = Job(
            padded(), self._layout, self._wanted, empty_slots(pointers, 1),
            BaselineStore(self.schema, 1).arrays(), new_scratch(self.schema), self._out,
            np.zeros(1, CURSOR), trusts_guesses=True,
        )  # fmt: skip

    def want(self, wanted: Wanted) -> None:
        """Call it before reading, and at each change. A class once skipped stays so."""
        if not wanted.has_masks_of(self._wanted):
            forget_all(self._baseline_job.scratch.memo)  # it knows which fields were wanted
        self._wanted = wanted._replace(need=np.minimum(self._wanted.need, wanted.need))

    @property
    def can_start_anew(self) -> bool:
        """A full packet has no entity that is out of view, and no entity's own baseline."""
        is_out_of_view = self._slots.has_left & (self._slots.class_id != NONE)
        return not (is_out_of_view.any() or self._baselines.has_sets or self.set_aside)

    def forget_entities(self) -> None:
        self._slots.class_id[:] = NONE
        self._baselines.forget_entities()

    def set_baselines(self, rows: dict[int, tuple[bytes, bytes]]) -> None:
        """Decode these rows of the baseline table, each a key and a field list."""
        sent = []
        for row, (key, field_list) in rows.items():
            class_id = self._baselines.claim_row(row, key)
            if class_id is None or not field_list:
                continue
            if self._wanted.need[class_id] or self._has_variants:
                sent.append(_Baseline(row, class_id, field_list))
        (data, packets), done = self._as_creates(sent), 0
        while done < len(sent):
            job = self._baseline_job._replace(data=data, out=self._baselines.pool)
            done, fault = read_packets(job, packets, done, len(sent))
            self._baselines.keep_decoded([each.row for each in sent])
            if fault == faults.NO_ROOM:
                self._baselines.make_room()
            elif fault:
                row, class_id, _ = sent[done]
                fault = fault if faults.is_inside_list(fault) else faults.WRONG_LENGTH
                reason = self._explain(fault, job.out)
                self._baseline_faults[class_id] = f"in its baseline, {reason}"
                self._baselines.keep_unreadable(row, class_id)
                done += 1

    def read(
        self, data: Bytes, packets: RecordArray, start: int, stop: int
    ) -> tuple[int, Fault | None]:
        """Read frames until `stop` or a fault, and return the frame that was reached."""
        while not (stretch := next(self._later, None)):
            self._later = self._read_stretches(data, packets, start, stop)
        job, reached, code = stretch
        self._slots, self._out = job.slots, job.out
        self._baselines.adopt(job.baselines)
        code = code or (faults.NO_ROOM if reached < stop else 0)  # a stretch is a batch
        if not code:
            return reached, None
        class_id = int(self._out.tally[0].class_id)
        if code == faults.BAD_BASELINE:
            return reached, Fault(code, class_id, self._baseline_faults[class_id])
        return reached, Fault(code, class_id, self._explain(code, self._out))

    def _read_stretches(
        self, data: Bytes, packets: RecordArray, start: int, stop: int
    ) -> Iterator[Stretch]:
        job = self._baseline_job._replace(
            data=data,
            wanted=self._wanted,
            slots=self._slots,
            baselines=self._baselines.arrays(),
            out=self._out,
            trusts_guesses=False,
        )
        if self._baselines.has_sets or not self._wanted.is_everything:
            return iter([Stretch(job, *read_packets(job, packets, start, stop))])
        return self._stretches.read(job, packets, start, stop)

    def switch_baseline_sets(self, packet: ArrayRow) -> None:
        self._baselines.switch_sets(packet, self._out)

    def put_aside(self, class_id: int, reason: str) -> None:
        self._wanted.need[class_id] = SKIP
        self.set_aside[class_id] = SetAside(self.schema.classes[class_id], reason)

    def grow(self) -> None:
        """Make room for a packet that does not fit an empty output."""
        rows = 2 * len(self._out.writes.field)
        if rows > MAX_PACKET_WRITES:
            raise DamageError(f"a packet writes more than {MAX_PACKET_WRITES} values")
        self._out = new_output(rows)

    def take(self, first_step: int) -> tuple[Entities, Writes]:
        """Return what has been read since the last call, which starts at that step of its run."""
        out, tally, rows = self._out, self._out.tally[0], len(self._out.writes.field)
        out.entities.step[: tally.events] -= first_step
        keep: Keep = freeze
        if tally.writes > rows // _WORTH_A_BUFFER:
            keep, self._out = hand_over, new_output(rows)
        entities = freeze_entities(out.entities, tally.events, keep)
        text = freeze(out.writes.text[: tally.text])
        writes = freeze_writes(out.writes, tally.writes, text, self.schema.kinds, keep)
        tally.events = tally.writes = tally.text = 0
        return entities, writes

    def _as_creates(self, sent: list[_Baseline]) -> tuple[Bytes, RecordArray]:
        """For each, a packet of one create at index 0, whose header ends at a whole byte."""
        unused = 8 * _HEADER_BYTES - (6 + 2 + self._layout.class_bits + SERIAL_BITS + 8)
        creates = []
        for _, class_id, field_list in sent:
            header = (class_id << 2 | EntityCommand.CREATE) << 6 << unused
            creates.append(header.to_bytes(_HEADER_BYTES, "little") + field_list)
        bounds, packets = 8 * np.cumsum([0, *map(len, creates)]), np.zeros(len(sent), PACKET)
        packets["step"] = np.arange(len(sent))
        packets["has_entities"] = packets["records"] = 1
        packets["data_start"], packets["data_stop"] = bounds[:-1] + unused, bounds[1:]
        return padded(*creates), packets

    def _explain(self, code: int, out: Output) -> str:
        """The fault, with the field to suspect: the most doubtful one read, or else the last."""
        reason, tally = faults.REASONS.get(code, ""), out.tally[0]
        listed = self._baseline_job.scratch.listed["field"][: tally.listed]
        if code in (faults.BAD_INDEX, faults.BAD_CLASS, faults.NO_ENTITY):
            reason += f" (index {tally.index})"
        if not len(listed):
            return reason
        doubts = self._layout.nodes["doubt"][listed]
        suspect = listed[doubts.argmax() if doubts.any() else -1]
        field, encoder = self.schema.fields[suspect], self._declarations[suspect].declared.encoder
        declared = f"{field.type}, encoder {encoder}" if encoder else field.type
        lead = "the suspect is" if doubts.any() else "the last field read was"
        return f"{reason}; {lead} {field.name} ({declared})"

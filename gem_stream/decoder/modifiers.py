"""Follows the two string tables of modifiers, while a selection asks for them.

Their updates never stop the packet kernels: those of a run of frames are applied together.
A fault in either table sets both aside, and all else goes on.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder import modifier_rows
from gem_stream.decoder.modifier_rows import FAULT, ActiveRows, copy_rows, empty_rows
from gem_stream.decoder.names import MODIFIER_NAMES
from gem_stream.decoder.packets import SplitFrames, of_frames
from gem_stream.decoder.string_tables import NOT_FIXED, StringTable, StringTables, snapshot_rows
from gem_stream.errors import DamageError
from gem_stream.events.demand import Demand, wants_modifiers
from gem_stream.events.facts import MODIFIER_TABLE, SetAside
from gem_stream.events.modifiers import APPLIED, NO_CELLS, STEP, WIDTH, Cells, still_active
from gem_stream.limits import MAX_MODIFIER_EVENTS
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import bytes_at, padded
from gem_stream.wire.ids import TICKS_PER_SECOND
from gem_stream.wire.parse import parse, text
from gem_stream.wire.record_arrays import RecordArray

_TABLES = MODIFIER_TABLE, MODIFIER_NAMES
_CLOCK_SLACK_S = 0.5
_MALFORMED = f"string table {MODIFIER_TABLE} is malformed or past a limit"


class ModifierReader:
    """Give it a frame's new tables and snapshots only after `read_to` that frame."""

    def __init__(self, tables: StringTables, demand: Demand) -> None:
        self._tables, self._demand = tables, demand
        self._rows = empty_rows() if wants_modifiers(demand.selections) else None
        self._rows_at_start: ActiveRows | None = None
        self._events = [NO_CELLS]  # not yet taken; each has its frame in place of its step
        self._is_restating = True  # whether the next step begins all that are active
        self._read = 0  # the run's frames before this
        self._fault: tuple[int, str] | None = None  # its frame and cause, until it is set aside
        self.set_aside: tuple[SetAside, ...] = ()

    @property
    def is_on(self) -> bool:
        return self._rows is not None

    def start_run(self) -> None:
        if self.is_on and not wants_modifiers(self._demand.selections):
            self._rows, self._events = None, [NO_CELLS]
        self._read = 0
        for waiting in self._events:
            waiting[:, STEP] = 0

    def start_anew(self) -> None:
        self._is_restating = True

    def end_sign_on(self) -> None:
        self._rows_at_start = self._rows and copy_rows(self._rows)

    def rejoin(self) -> None:
        if self._rows and self._rows_at_start:
            self._rows = copy_rows(self._rows_at_start)

    def take_creation(self, message: valve.CreateStringTable, frame: int) -> None:
        table = self._tables.tables[-1]
        if self._rows and table.name in _TABLES:
            with self._guarded(frame):
                if table.name == MODIFIER_TABLE:
                    earlier = np.flatnonzero(self._rows.is_active).tolist()
                    self._write(table, dict.fromkeys(earlier, (b"", b"")), frame)
                self._write(table, table.read_first(message), frame)

    def take_snapshot(self, snapshot: valve.StringTables, frame: int) -> None:
        for sent in snapshot.tables:
            if self.is_on and text(sent.name) in _TABLES:
                with self._guarded(frame):
                    self._write(self._tables[text(sent.name)], snapshot_rows(sent), frame)

    def refuse_future(self, frame: int, net_tick: int) -> None:
        """Sets the modifiers aside if a full packet has given one that was applied after it.

        Such a table is of a later moment. The raw clock is never ahead of the server's tick.
        """
        if self._rows and net_tick:
            applied_s = self._rows.cells[self._rows.is_active, APPLIED].view(np.float32)
            if (applied_s > net_tick / TICKS_PER_SECOND + _CLOCK_SLACK_S).any():
                self._stop(frame, "the full packet there has those of a later moment")

    def read_to(self, run: SplitFrames, stop: int) -> int | None:
        """Apply the updates of the frames before `stop`. Returns the frame of a fault, if any."""
        if self._is_restating and self.is_on and run.is_step[self._read : stop].any():
            first = self._read + int(run.is_step[self._read : stop].argmax())
            self._apply(run, first + 1)
            self._restate(first)
        self._apply(run, stop)
        return None if self._fault is None else min(self._fault[0], stop)

    def put_aside(self, tick: int) -> None:
        """Sets the modifiers aside after a fault, once all before that is in batches."""
        assert self._fault
        reason = f"the modifiers cannot be read at tick {tick}: {self._fault[1]}"
        self.set_aside = (SetAside(MODIFIER_TABLE, reason),)
        self._fault, self._events = None, [NO_CELLS]

    def take(self, frames: NDArray[np.intp]) -> Cells:
        """The events of a batch whose steps are these frames. Names are rows of their table."""
        if not any(map(len, self._events)):
            return NO_CELLS
        events = np.concatenate(self._events)
        count = np.searchsorted(events[:, STEP], frames[-1], "right")
        taken, self._events = events[:count], [events[count:]]
        taken[:, STEP] = np.searchsorted(frames, taken[:, STEP])
        return taken

    def _restate(self, frame: int) -> None:
        if self._rows:
            active = still_active(self._rows.cells[self._rows.is_active])
            active[:, STEP] = frame
            self._events, self._is_restating = [active], False

    def _apply(self, run: SplitFrames, stop: int) -> None:
        start, self._read = self._read, max(self._read, stop)
        if not self.is_on or start >= stop:
            return
        updates = of_frames(run.table_updates, start, stop)
        for name in _TABLES:
            table = self._tables[name]
            if (table_id := self._tables.id_of(name)) is None:
                continue
            own = updates[updates["table"] == table_id]
            if name == MODIFIER_TABLE and table.fixed_bits == NOT_FIXED and not table.may_be_packed:
                self._apply_in_place(run, own, table)
                continue
            for frame, _, first, last, _ in own.tolist():
                with self._guarded(frame):
                    update = parse(valve.UpdateStringTable, bytes_at(run.frames.data, first, last))
                    self._write(table, table.read(update.data, update.count), frame)

    def _apply_in_place(self, run: SplitFrames, updates: RecordArray, table: StringTable) -> None:
        """For the form that the game uses, where each value can be read as it lies."""
        if self._rows and len(updates):
            data = run.frames.data
            out = _room_for(modifier_rows.count_entries(data, updates))
            sound, count = modifier_rows.apply_updates(
                data, updates, table.varint_sizes, self._rows, out
            )
            self._events.append(out[:count])
            if sound < len(updates):
                self._stop(int(updates[sound].frame), _MALFORMED)

    def _write(self, table: StringTable, rows: dict[int, tuple[bytes, bytes]], frame: int) -> None:
        if table.name == MODIFIER_NAMES:
            table.write(rows)
        elif self._rows and rows:
            values = [value for _, value in rows.values()]
            bounds = 8 * np.cumsum([0, *map(len, values)])
            placed = np.column_stack([list(rows), bounds[:-1], bounds[1:]]).astype(np.int64)
            out = _room_for(len(rows))
            count = modifier_rows.set_rows(padded(*values), placed, frame, self._rows, out)
            if count == FAULT:
                raise DamageError(_MALFORMED)
            self._events.append(out[:count])

    @contextmanager
    def _guarded(self, frame: int) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            self._stop(frame, str(error))

    def _stop(self, frame: int, cause: str) -> None:
        self._rows, self._fault = None, min(self._fault or (frame, cause), (frame, cause))


def _room_for(entries: int) -> Cells:
    return np.empty((min(3 * entries, MAX_MODIFIER_EVENTS), WIDTH), np.int32)

"""Takes frames as they come, and gives the stream's records.

Kernels read the packets, many at a time. This module stops them at the few frames that change how
later ones are read: the sign-on, string tables, and packets that replace the whole world. A frame
that we do not know is skipped.

Each packet names the one that it builds on. If that one never came, the stream has a gap up to the
next full packet, or ends if none follows. A full packet names no packet before it, so a loss of up
to `USUAL_STEP_TICKS` just before one cannot be seen. A client's recording may hold its packets out
of order, and they are applied in the order in which it holds them.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.assembler import USUAL_STEP_TICKS, Assembler
from gem_stream.decoder.combat_log import NO_LEGACY_EVENT, find_legacy_event
from gem_stream.decoder.modifiers import ModifierReader
from gem_stream.decoder.names import COMBAT_NAMES, ENTITY_NAMES, NameTables
from gem_stream.decoder.packets import ABSENT, Split, SplitFrames, of_frames, split
from gem_stream.decoder.sign_on import SignOn, read_file_info
from gem_stream.decoder.string_tables import StringTable, StringTables, TableChange
from gem_stream.errors import DamageError, SourceError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand, wanted_messages
from gem_stream.events.header_and_end import End, FileInfo, Header
from gem_stream.events.messages import ID_SLOTS, id_slots
from gem_stream.sources.frames import Frames
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import bytes_at
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.parse import parse
from gem_stream.wire.record_arrays import RecordArray

BASELINES = "instancebaseline"
_SIGN_ON_FRAMES = (Command.FILE_HEADER, Command.SEND_TABLES, Command.CLASS_INFO)
_CONTROLS = (
    Message.SERVER_INFO,
    Message.GAME_EVENT_LIST,
    Message.CREATE_STRING_TABLE,
    Message.UPDATE_STRING_TABLE,
    Message.CLEAR_STRING_TABLES,
)
_IS_CONTROL = np.isin(np.arange(ID_SLOTS), _CONTROLS)


def _is_packet(commands: NDArray[np.int64]) -> NDArray[np.bool_]:
    is_packet: NDArray[np.bool_] = commands == Command.PACKET.value
    is_packet |= commands == Command.FULL_PACKET.value
    return is_packet


class MissingPackets(DamageError):
    """A broadcast's delta builds on a packet that never came. `rejoin` and send a full one."""


class Decoder:
    """After a DamageError, only `flush` and `finish` may be called."""

    def __init__(self, demand: Demand, any_game: bool = False) -> None:
        self.tables = StringTables((BASELINES, COMBAT_NAMES, ENTITY_NAMES))
        self.has_stopped = False  # the Stop frame has come
        self.file_info: FileInfo | None = None
        self.net_tick = ABSENT
        # If this is set before the first frame, batches have only their facts up to the full
        # packet of that tick. That is then a keyframe, and this is None again.
        self.start_tick: int | None = None
        self._demand, self._sign_on, self._names = demand, SignOn(any_game), NameTables(self.tables)
        self._modifiers = ModifierReader(self.tables, demand)
        self._passed_on = wanted_messages(demand.selections)
        self._assembler: Assembler | None = None
        self._legacy = NO_LEGACY_EVENT
        self._tables_at_start: list[StringTable] | None = None
        self._tables_tick = ABSENT  # of the latest frame that holds all the string tables
        self._gap_cause: str | None = None  # set while waiting for a whole world

    @property
    def last_tick(self) -> int | None:
        return self._assembler.last_tick if self._assembler else None

    def split(self, frames: Frames) -> Split:
        """Splits the frames' packets into messages, for `feed`. Any thread may call it."""
        return split(frames, self._passed_on)

    def feed(self, frames: Frames, found: Split | None = None) -> Iterator[Header | Batch]:
        """`found` is `split(frames)`, if another thread has done that already."""
        while len(frames.rows):
            packets, messages = found or self.split(frames)
            if not len(packets):
                raise DamageError(f"the packet at tick {frames.rows[0].tick} is malformed")
            # The updates that we ignore can be told from the others only once their tables exist.
            creations = messages["frame"][messages["type"] == Message.CREATE_STRING_TABLE.value]
            count = int(creations[-1]) + 1 if len(creations) else len(packets)
            found = Split(packets[:count], of_frames(messages, 0, count))
            taken = yield from self._decode(frames._replace(rows=frames.rows[:count]), found)
            frames, found = frames._replace(rows=frames.rows[taken:]), None

    def flush(self) -> Iterator[Batch]:
        """The batches that still wait for a name. Take them before `rejoin` and `finish`."""
        return self._assembler.flush() if self._assembler else iter(())

    def rejoin(self, cause: str) -> None:
        """Frames were lost. Go back to the sign-on's tables and wait for a whole world."""
        self._gap_cause = cause
        if self._tables_at_start is not None:
            self.tables.tables = [table.copy() for table in self._tables_at_start]
            self._modifiers.rejoin()
            self._load_baselines()

    def finish(self, problem: str | None = None) -> End:
        """End the stream; `problem` says why, if that is early. Without a header it is raised."""
        if problem is None and not self.has_stopped:
            problem = "the replay is cut short"
        if self._assembler is None:
            raise SourceError(f"{problem or 'the replay ends'}, before the end of its sign-on")
        if problem is None and (self.last_tick is None or self._gap_cause is not None):
            problem = (
                self._gap_cause or "the replay holds no whole state of the world to start from"
            )
        if problem is not None and self.last_tick is not None:
            problem += f" (the last whole tick is {self.last_tick})"
        return End(problem, self.file_info)

    def _decode(self, frames: Frames, found: Split) -> Generator[Header | Batch, None, int]:
        """Returns how many of the frames it took. It stops where packets are missing."""
        packets, messages = found
        if self._assembler:
            self._assembler.update_demand()
        self._modifiers.start_run()
        commands, tick_before = frames.rows["command"], self.net_tick
        is_step = self._choose_steps(frames, packets)
        # Deltas that are passed over before a whole world still keep the string tables current.
        is_read = (is_step | (commands != Command.FULL_PACKET.value))[messages["frame"]]
        kinds, of_step = messages["type"], is_step[messages["frame"]]
        is_combat = (kinds == Message.COMBAT_LOG_ENTRY.value) | (kinds == Message.GAME_EVENT.value)
        others = messages.compress(is_read & _IS_CONTROL[id_slots(kinds)])
        updates = others.compress(others["type"] == Message.UPDATE_STRING_TABLE.value)
        of_steps = messages.compress(of_step), messages.compress(of_step & is_combat)
        run = SplitFrames(frames, packets, is_step, *of_steps, updates)
        controls = self._controls(others)
        broken = self._first_after_loss(run, tick_before)
        try:
            for frame in self._stops(run, controls, broken):
                yield from self._take_frame(run, frame, controls[frame], tick_before)
            yield from self._read_to(run, broken)
        except DamageError:
            yield from self._make_batches(run)
            raise
        yield from self._make_batches(run)
        if broken < len(packets):
            cause = f"the packets before tick {frames.rows[broken].tick} are missing"
            if frames.bare_packets:
                raise MissingPackets(cause)
            self._gap_cause = cause
        return broken

    def _choose_steps(self, frames: Frames, packets: RecordArray) -> NDArray[np.bool_]:
        """Which frames become steps. Gives each its net tick, and mutes the others' entities."""
        commands, ticks = frames.rows["command"], packets["net_tick"]
        is_step = _is_packet(commands)
        if self._gap_cause is not None or self.last_tick is None:
            # A client's recording can start with deltas of a world that it does not hold.
            builds_on_nothing = (packets["delta_from"] <= 0) & (self._gap_cause is None)
            is_world = is_step & (
                (packets["has_entities"] > packets["is_delta"]) | builds_on_nothing
            )
            is_step &= np.logical_or.accumulate(is_world)
            self.net_tick = ABSENT
        steps = np.flatnonzero(is_step)
        known = np.concatenate([[self.net_tick], ticks[steps]])
        latest = np.maximum.accumulate(np.where(known == ABSENT, 0, np.arange(len(known))))
        known = known[latest]  # a packet without a Tick keeps the last one
        ticks[steps], self.net_tick = np.maximum(known[1:], 0), int(known[-1])
        if frames.bare_packets:  # a broadcast's frames bear the tick of the packet before
            frames.rows["tick"][steps] = ticks[steps]
        repeats = (known[1:] == known[:-1]) & (known[1:] != ABSENT)
        repeats &= commands[steps] == Command.FULL_PACKET.value
        if self.start_tick is not None:
            repeats &= frames.rows["tick"][steps] != self.start_tick
        is_step[steps[repeats]] = False
        packets["has_entities"] &= is_step
        packets["step"] = np.cumsum(is_step) - 1
        return is_step

    def _first_after_loss(self, run: SplitFrames, tick_before: int) -> int:
        """The first frame whose delta builds on a packet that never came, or else the run's end.

        A delta from a packet before the last is sound: a client's recording is made of those.
        """
        steps = np.flatnonzero(run.is_step)
        packets = run.packets.take(steps)
        before = np.concatenate([[tick_before], packets["net_tick"][:-1]])[: len(steps)]
        if run.frames.bare_packets:
            lacks_base = (packets["delta_from"] > before) | (packets["net_tick"] < before)
        else:  # a client's packets may be out of order, and a tick of 0 is unknown
            so_far = self._assembler.highest_tick if self._assembler else ABSENT
            highest = np.maximum.accumulate(np.maximum(before, so_far))
            lacks_base = (packets["delta_from"] > highest) & (before > 0)
        broken = steps[(packets["is_delta"] > 0) & lacks_base]
        return int(broken[0]) if len(broken) else len(run.packets)

    def _controls(self, messages: RecordArray) -> dict[int, list[tuple[int, int, int]]]:
        """By frame: each message's type and bits. Most updates are of tables that we ignore."""
        if not (messages["type"] == Message.CREATE_STRING_TABLE.value).any():
            tables = enumerate(self.tables.tables)
            tracked = [table_id for table_id, table in tables if self.tables.is_tracked(table)]
            is_other = messages["type"] != Message.UPDATE_STRING_TABLE.value
            is_tracked = (messages["table"][:, None] == tracked).any(axis=1)
            messages = messages.compress(is_other | is_tracked)
        controls = defaultdict(list)
        for frame, kind, start, stop, _ in messages.tolist():
            controls[frame].append((kind, start, stop))
        return controls

    def _stops(
        self, run: SplitFrames, controls: dict[int, list[tuple[int, int, int]]], end: int
    ) -> list[int]:
        packets, commands = run.packets, run.frames.rows["command"]
        is_special = packets["has_entities"] & (~packets["is_delta"] | packets["update_baseline"])
        stops = {*np.flatnonzero(is_special | ~_is_packet(commands)).tolist(), *controls}
        if self._tables_at_start is None:
            stops.update(np.flatnonzero(run.is_step)[:1].tolist())
        return sorted(frame for frame in stops if frame < end)

    def _take_frame(
        self, run: SplitFrames, frame: int, controls: list[tuple[int, int, int]], tick_before: int
    ) -> Iterator[Header | Batch]:
        command, packet = int(run.frames.rows["command"][frame]), run.packets[frame]
        if command == Command.SYNC_TICK or run.is_step[frame]:
            yield from self._end_sign_on(run, frame)
        if packet["has_entities"] and not packet["is_delta"]:
            yield from self._replace_world(run, frame, tick_before)
        elif command in _SIGN_ON_FRAMES:
            self._sign_on.take_frame(command, run.frames.payload(frame))
        elif command == Command.STRING_TABLES:
            snapshot = parse(valve.StringTables, run.frames.payload(frame))
            yield from self._take_snapshot(run, frame, snapshot)
            self._tables_tick = int(run.frames.rows[frame].tick)
        elif command == Command.STOP:
            yield from self._flush(run, frame)
            self._take_stop(run.frames, frame)
        elif command == Command.FILE_INFO:
            yield from self._flush(run, frame)
            self.file_info = read_file_info(run.frames.payload(frame))
        for kind, start, stop in controls:
            yield from self._take_message(run, frame, kind, bytes_at(run.frames.data, start, stop))
        if self._assembler and packet["has_entities"] and packet["update_baseline"]:
            yield from self._read_to(run, frame + 1)
            self._assembler.entities.switch_baseline_sets(packet)

    def _take_stop(self, frames: Frames, frame: int) -> None:
        if self.has_stopped and not self.file_info:  # every three zeros read as a Stop
            raise DamageError("the replay turns to zeros, as an unfinished download does")
        self.has_stopped, tick = True, int(frames.rows[frame].tick)
        can_tell = self._gap_cause is None and not frames.bare_packets
        if can_tell and self._assembler and self._assembler.misses_packets_before(tick):
            self._gap_cause = f"the packets before the replay's end at tick {tick} are missing"

    def _take_message(
        self, run: SplitFrames, frame: int, kind: int, message: bytes
    ) -> Iterator[Batch]:
        try:
            changes = []
            if kind == Message.UPDATE_STRING_TABLE:
                changes = self.tables.update(parse(valve.UpdateStringTable, message))
            elif kind == Message.CREATE_STRING_TABLE:
                creation = parse(valve.CreateStringTable, message)
                changes = self.tables.create(creation)
            elif kind == Message.SERVER_INFO:
                self._sign_on.take_server_info(message)
            elif kind == Message.GAME_EVENT_LIST:
                self._legacy = find_legacy_event(parse(valve.GameEventList, message))
        except DamageError:
            yield from self._read_to(run, frame)
            raise
        if kind == Message.CREATE_STRING_TABLE:
            yield from self._read_modifiers_to(run, frame)
            self._modifiers.take_creation(creation, frame)
        elif kind == Message.CLEAR_STRING_TABLES:
            yield from self._flush(run, frame)
            self.tables.tables, self._tables_at_start = [], None
        yield from self._change_tables(run, frame, changes)

    def _end_sign_on(self, run: SplitFrames, frame: int) -> Iterator[Header | Batch]:
        yield from self._read_modifiers_to(run, frame)
        if self._assembler is None:
            header, expanded = self._sign_on.finish()
            demand = self._demand if self.start_tick is None else Demand([])
            self._assembler = Assembler(expanded, demand, self._names, self._modifiers)
            self._load_baselines()
            run.read = run.batched = frame
            yield header
        if self._tables_at_start is None:
            self._tables_at_start = [table.copy() for table in self.tables.tables]
            self._modifiers.end_sign_on()

    def _replace_world(self, run: SplitFrames, frame: int, tick_before: int) -> Iterator[Batch]:
        assert self._assembler
        yield from self._flush(run, frame)
        earlier = run.packets["net_tick"][:frame][run.is_step[:frame]]
        jump = run.packets[frame].net_tick - (earlier[-1] if len(earlier) else tick_before)
        cause, self._gap_cause = self._gap_cause, None
        is_first = self.last_tick is None
        if cause is None and not 0 <= jump <= USUAL_STEP_TICKS:
            cause = "the source skips to a full packet"
        row = run.frames.rows[frame]
        if row.tick == self.start_tick:
            self._assembler.widen_demand(self._demand)
            self._load_baselines()
            self.start_tick = None
        if not is_first:
            self._assembler.start_anew(cause)
        # A full packet's tables can be from the future, so they serve only where we have no others.
        has_tables = row.tick == self._tables_tick and not run.frames.bare_packets
        if row.command == Command.FULL_PACKET and (is_first or cause) and not has_tables:
            snapshot = parse(valve.FullPacket, run.frames.payload(frame)).tables
            yield from self._take_snapshot(run, frame, snapshot)
            self._modifiers.refuse_future(frame, int(run.packets[frame].net_tick))

    def _take_snapshot(
        self, run: SplitFrames, frame: int, snapshot: valve.StringTables
    ) -> Iterator[Batch]:
        yield from self._read_modifiers_to(run, frame)
        self._modifiers.take_snapshot(snapshot, frame)
        yield from self._change_tables(run, frame, self.tables.snapshot(snapshot))

    def _change_tables(
        self, run: SplitFrames, frame: int, changes: list[TableChange]
    ) -> Iterator[Batch]:
        for table, rows in changes:
            if table.name == BASELINES:
                yield from self._read_to(run, frame)
            elif self._names.is_renaming((table, rows)):
                yield from self._flush(run, frame)
            table.write(rows)
            if self._assembler and table.name == BASELINES:
                self._assembler.entities.set_baselines(rows)

    def _load_baselines(self) -> None:
        assert self._assembler
        table = self.tables[BASELINES]
        rows = zip(table.keys, table.values, strict=True)
        self._assembler.entities.set_baselines(dict(enumerate(rows)))

    def _flush(self, run: SplitFrames, frame: int) -> Iterator[Batch]:
        yield from self._read_to(run, frame)
        yield from self._make_batches(run)
        yield from self.flush()

    def _read_to(self, run: SplitFrames, frame: int) -> Iterator[Batch]:
        yield from self._read_modifiers_to(run, frame)
        yield from self._read_entities_to(run, frame)

    def _read_modifiers_to(self, run: SplitFrames, frame: int) -> Iterator[Batch]:
        """A fault ends the batch before it, as the facts then change."""
        if (fault := self._modifiers.read_to(run, frame)) is not None:
            yield from self._read_entities_to(run, fault)
            yield from self._make_batches(run)
            self._modifiers.put_aside(run.frames.rows["tick"][: fault + 1][-1])

    def _read_entities_to(self, run: SplitFrames, frame: int) -> Iterator[Batch]:
        if self._assembler:
            yield from self._assembler.read_to(run, frame, self._legacy)

    def _make_batches(self, run: SplitFrames) -> Iterator[Batch]:
        if self._assembler:
            yield from self._assembler.make_batches(run, self._legacy)

"""Cuts a replay into the bodies of a broadcast."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from gem_stream.decoder.decoder import Decoder
from gem_stream.decoder.packets import ABSENT, split
from gem_stream.errors import DamageError
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import Header
from gem_stream.limits import MAX_BODY_BYTES
from gem_stream.sources.broadcast import write_frame
from gem_stream.sources.frames import Frames
from gem_stream.sources.replay import frames_of
from gem_stream.web.broadcast.table_updates import TableUpdates, put_before
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import Bits
from gem_stream.wire.bits import bytes_at
from gem_stream.wire.ids import TICKS_PER_SECOND, Command, Message
from gem_stream.wire.parse import parse

FRAGMENT_S = 3
_CROWDED_BYTES = MAX_BODY_BYTES // 4  # a fragment ends at this size, even before its 3 s are over
_PLAY = (Command.PACKET, Command.FULL_PACKET, Command.STOP)
_TABLE_MESSAGES = (Message.CREATE_STRING_TABLE, Message.CLEAR_STRING_TABLES)


class Fragment(NamedTuple):
    tick: int
    endtick: int
    full: bytes | None  # the first has one, and so has each that starts at a full packet
    delta: bytes


class _Frame(NamedTuple):
    command: int
    payload: bytes
    net_tick: int
    is_world: bool
    table_messages: list[tuple[int, bytes]]


class Fragmenter:
    """Reads the sign-on at once, for `header` and `start`. Iterate for the fragments."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self.header, runs = _check_sign_on(pieces)
        self._frames: Iterator[_Frame] = (frame for run in runs for frame in _one_by_one(run))
        self._tables = TableUpdates()
        self._body, self._updates = bytearray(), list[Bits]()
        self._tick = self._fragment_tick = 0
        self._full: bytes | None = None
        for frame in self._frames:
            if frame.command in _PLAY:
                self._frames = chain([frame], self._frames)
                break
            self._add(frame)
        if self._updates:
            self._add(_Frame(Command.SIGNON_PACKET, b"", ABSENT, False, []))
        self._tables.end_sign_on()
        self.start = self._take_body()

    def __iter__(self) -> Iterator[Fragment]:
        """All that comes before any damage is given, and then the damage is raised."""
        try:
            self._find_first_world()
            for frame in self._frames:
                yield from self._take(frame)
                if frame.command == Command.STOP:
                    return
            raise DamageError("the replay is cut short")
        except DamageError:
            yield from self._end_fragment()
            raise

    def _find_first_world(self) -> None:
        for frame in self._frames:
            self._add(frame)
            if frame.is_world:
                self._full, self._fragment_tick = self._take_body(), self._tick
                return
        raise DamageError("the replay ends before its first entities")

    def _take(self, frame: _Frame) -> Iterator[Fragment]:
        if frame.command == Command.FULL_PACKET and frame.net_tick in (self._tick, ABSENT):
            yield from self._end_fragment()
            self._offer_full(frame)
            return
        is_long = self._tick - self._fragment_tick >= FRAGMENT_S * TICKS_PER_SECOND
        if is_long or len(self._body) > _CROWDED_BYTES:
            yield from self._end_fragment()
        self._add(frame)
        if frame.command == Command.STOP:
            yield from self._end_fragment()

    def _offer_full(self, frame: _Frame) -> None:
        """A full packet repeats the tick that was just sent, so it stays out of the deltas."""
        full = parse(valve.FullPacket, frame.payload)
        self._tables.take_snapshot(full.tables)
        packet = put_before(self._tables.since_sign_on(), full.packet.data)
        self._full = self._full or write_frame(Command.PACKET, self._tick, packet)

    def _add(self, frame: _Frame) -> None:
        command, payload = frame.command, frame.payload
        for kind, message in frame.table_messages:
            self._tables.take_message(kind, message)
        if command == Command.STRING_TABLES:
            self._updates += self._tables.take_snapshot(parse(valve.StringTables, payload))
        elif command == Command.FULL_PACKET:
            full = parse(valve.FullPacket, payload)
            self._updates += self._tables.take_snapshot(full.tables)
            self._add_packet(Command.PACKET, full.packet.data, frame)
        elif command in (Command.PACKET, Command.SIGNON_PACKET):
            self._add_packet(command, parse(valve.Packet, payload).data, frame)
        elif command in (Command.SEND_TABLES, Command.CLASS_INFO, Command.STOP):
            self._body += write_frame(command, self._tick, payload)
        if len(self._body) > MAX_BODY_BYTES:
            raise DamageError(f"a fragment would be past the limit of {MAX_BODY_BYTES >> 20} MiB")

    def _add_packet(self, command: int, packet: bytes, frame: _Frame) -> None:
        """A delta is framed with the tick of the packet before it; a whole world with its own."""
        tick_before = self._tick
        if command == Command.PACKET and frame.net_tick != ABSENT:
            self._tick = frame.net_tick
        if self._updates:
            packet, self._updates = put_before(self._updates, packet), []
        self._body += write_frame(command, self._tick if frame.is_world else tick_before, packet)

    def _end_fragment(self) -> Iterator[Fragment]:
        if self._body:
            yield Fragment(self._fragment_tick, self._tick, self._full, self._take_body())
            self._full, self._fragment_tick = None, self._tick

    def _take_body(self) -> bytes:
        body, self._body = bytes(self._body), bytearray()
        return body


def _check_sign_on(pieces: Iterable[bytes]) -> tuple[Header, Iterator[Frames]]:
    """Has the decoder check the sign-on. Returns its header, and the frames from the start."""
    runs, decoder, seen = frames_of(pieces), Decoder(Demand([])), list[Frames]()
    for run in runs:
        seen.append(run)
        if isinstance(header := next(decoder.feed(run), None), Header):
            return header, chain(iter(seen), runs)
        if sum(len(each.data) for each in seen) > MAX_BODY_BYTES:
            raise DamageError(f"the sign-on is past the limit of {MAX_BODY_BYTES >> 20} MiB")
    raise DamageError("the replay is cut short, before the end of its sign-on")


def _one_by_one(run: Frames) -> Iterator[_Frame]:
    while len(run.rows):
        packets, messages = split(run)
        if not len(packets):
            raise DamageError(f"the packet at tick {run.rows[0].tick} is malformed")
        table_messages = defaultdict(list)
        for at, kind, start, stop, _ in messages[
            np.isin(messages["type"], _TABLE_MESSAGES)
        ].tolist():
            table_messages[at].append((kind, bytes_at(run.data, start, stop)))
        is_world = packets["has_entities"] > packets["is_delta"]
        for at, (command, _, start, stop) in enumerate(run.rows[: len(packets)].tolist()):
            payload, net_tick = run.data[start:stop].tobytes(), int(packets["net_tick"][at])
            yield _Frame(command, payload, net_tick, bool(is_world[at]), table_messages[at])
        run = run._replace(rows=run.rows[len(packets) :])

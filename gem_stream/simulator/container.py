"""Frames, and the messages inside a packet."""

import struct
from collections.abc import Iterable
from typing import BinaryIO

import snappy
from google.protobuf.message import Message as Proto

from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import net_message, pack, varint
from gem_stream.wire.ids import COMPRESSED, MAGIC, Command

Payload = bytes | Proto
_COMPRESS_FROM_BYTES = 512  # as in the game, which also keeps a frame plain if that is shorter
_OFFSETS = struct.Struct("<II")


def _bytes(payload: Payload) -> bytes:
    return payload if isinstance(payload, bytes) else payload.SerializeToString()


def packet(messages: Iterable[tuple[int, Payload]]) -> valve.Packet:
    return valve.Packet(data=pack(net_message(kind, _bytes(each)) for kind, each in messages))


class FrameWriter:
    def __init__(self, out: BinaryIO, compress: bool) -> None:
        self._out, self._compress = out, compress
        self._offsets = {Command.FILE_INFO: 0, Command.SPAWN_GROUPS: 0}
        self.count = 0
        out.write(MAGIC + bytes(_OFFSETS.size))

    def write(self, command: int, tick: int, payload: Payload = b"") -> None:
        data = _bytes(payload)
        if command in self._offsets:
            self._offsets[Command(command)] = self._out.tell() % (1 << 32)
        if self._compress and len(data) >= _COMPRESS_FROM_BYTES:
            packed = snappy.compress(data)
            if len(packed) < len(data):
                command, data = command | COMPRESSED, packed
        self._out.write(pack([varint(command), varint(tick), varint(len(data))]) + data)
        self.count += 1

    def close(self) -> None:
        """Fill in the offsets, which stay 0 while a replay grows."""
        end = self._out.tell()
        self._out.seek(len(MAGIC))
        self._out.write(_OFFSETS.pack(*self._offsets.values()))
        self._out.seek(end)

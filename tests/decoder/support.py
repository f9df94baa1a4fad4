"""Bits spelt out as text, in reading order, and replays that carry them.

Nothing here uses the writer's encoders: it supplies only the sign-on and the framing.
"""

import struct

from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.simulator import ReplayWriter, Schema
from gem_stream.simulator.container import packet
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.path_ops import CODES

NEXT, END = "0", "10"  # the path operations "+1" and "end"
UPDATE, LEAVE, CREATE, DELETE = "00", "10", "01", "11"


def u(count, value):
    return "".join(str(value >> place & 1) for place in range(count))


def f32(value):
    return u(32, int.from_bytes(struct.pack("<f", value), "little"))


def varint(value):
    return u(8, value) if value < 128 else u(8, value & 127 | 128) + varint(value >> 7)


def zigzag(value):
    return varint(2 * value if value >= 0 else -2 * value - 1)


def ubit(value):
    selector = next(at for at, bits in enumerate((4, 8, 12, 32)) if value < 1 << bits)
    return u(4, value) + u(2, selector) + u((0, 4, 8, 28)[selector], value >> 4)


def path_number(value):
    widths = {"1": 2, "01": 4, "001": 10, "0001": 17, "0000": 31}
    return next(flags + u(bits, value) for flags, bits in widths.items() if value < 1 << bits)


def string(data):
    return "".join(u(8, byte) for byte in data + b"\0")


def op(number, *operands):
    return CODES[number] + "".join(operands)


def to_bytes(bits, padding="0"):
    bits += padding * (-len(bits) % 8)
    return bytes(int(bits[at : at + 8][::-1], 2) for at in range(0, len(bits), 8))


def decode(replay, selection=EVERYTHING, piece=1 << 20):
    """The header, the batches and the end."""
    pieces = (replay[at : at + piece] for at in range(0, len(replay), piece))
    header, *batches, end = decode_replay(pieces, Demand([selection]))
    return header, batches, end


def events(replay):
    _, batches, end = decode(replay)
    assert end.problem is None
    assert not batches[-1].facts.set_aside
    return [event for batch in batches for event in batch]


def final_state(batches: list[Batch]):
    world = World()
    for batch in batches:
        world.apply(batch)
    return {event.index: event for event in world.keyframe().events(["created"])}


class RawReplay:
    """A replay that starts with an empty world, and goes on with packets made of given bits."""

    def __init__(self, schema: Schema, baselines=(), **options):
        self.writer = ReplayWriter(schema, full_packet_ticks=None, **options)
        for key, field_list in dict(baselines).items():
            self.writer.table("instancebaseline").set(key, to_bytes(field_list))

    def create(self, index, field_list, class_name=None, serial=1):
        class_id = self.writer.class_ids[class_name] if class_name else 0
        class_bits = self.writer.server.max_classes.bit_length()
        return index, CREATE + u(class_bits, class_id) + u(17, serial) + varint(0), field_list

    def send(self, *records, messages=(), trailer="", padding="0", sizes=True, **envelope):
        """A record is an index, the bits before its field list, and that list or None."""
        if not self.writer.tick:
            self.writer.advance()
        bits, last = "", -1
        for index, head, field_list in records:
            bits += ubit(index - last - 1) + head + (field_list or "")
            last = index
        lengths = "".join(varint(len(each[2])) for each in records if each[2] is not None)
        entities = valve.PacketEntities(
            count=len(records),
            data=to_bytes(bits + trailer, padding),
            serialized_entities=to_bytes(lengths) if sizes else None,
            **{"is_delta": True, **envelope},
        )
        tick = Message.TICK, valve.Tick(tick=self.writer.net_tick)
        inside = [tick, (Message.PACKET_ENTITIES, entities), *messages]
        self.writer.frame(Command.PACKET, packet(inside))
        self.writer.tick += 2
        return self

    def bytes(self):
        return self.writer.to_bytes()

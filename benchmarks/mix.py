"""Prints what a real recording and a simulated match are made of, side by side.

    python benchmarks/mix.py REAL.dem SIMULATED.dem

Rates and shares are over delta packets. Messages and path operations are read with gem-dota's bit
reader, so that they are those in the file and not those that our writer would choose.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from gem.binary.packet import read_inner_messages
from gem.binary.reader import BitReader
from gem.binary.stream import DemoStream

import gem_stream as gs
from gem_stream.simulator.combat import COMBAT_TYPES
from gem_stream.simulator.template import Template
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import SERIAL_BITS, Command, EntityCommand, Message
from gem_stream.wire.messages import name_of
from gem_stream.wire.path_ops import CODES, DROP_TO_TOP, END, OPS, Source, Target

PACKETS_SAMPLED = 2000  # for path operations and field bits, evenly spread
LEAST_SHARE = 0.01  # rarer rows are summed
GROUPS = {
    "CDOTA_Unit_Hero_": "heroes",
    "CDOTA_BaseNPC_Creep_Lane": "lane creeps",
    "CDOTA_BaseNPC_Creep_Neutral": "neutrals",
    "CDOTA_Unit_Courier": "couriers",
    "CDOTA_BaseNPC_Tower": "towers",
    "CDOTA_Item": "items and abilities",
    "CDOTA_Ability": "items and abilities",
    "CDOTABaseAbility": "items and abilities",
    "CDOTA_Data": "team data",
}
ORDER = [*dict.fromkeys(GROUPS.values()), "the rest"]
MESSAGE_GROUPS = {
    "PacketEntities": "entities",
    "VoiceData": "voice",
    "CombatLogDataHLTV": "combat log",
    "UpdateStringTable": "table updates",
    "SpectatorPlayerUnitOrders": "orders",
    "SosStartSoundEvent": "sounds",
    "ParticleManager": "particles",
    "TE_UnitAnimation": "animations",
}
COMBAT_NAMES = {number: name for name, number in COMBAT_TYPES.items()}
OP_OF_CODE = {code: op for op, code in enumerate(CODES)}


class Mix:
    def __init__(self, path):
        self.encodings, self.operations = Counter(), Counter()
        self.updates, self.message_bytes = Counter(), Counter()
        self.messages, self.combat, self.field_bits = Counter(), Counter(), Counter()
        self.events = self.modifier_events = 0
        self.file_bytes = Path(path).stat().st_size
        self.writer = Template(Path(path)).writer()
        self.count_writes(path)
        deltas = list(self.deltas(path))
        self.packets = len(deltas)
        self.entity_bytes = sum(len(delta.data) for _, delta in deltas)
        events = gs.open(path).events(classes="CDOTA_Unit_Hero_*")
        heroes = {(event.tick, event.index) for event in events if event.kind == "updated"}
        for tick, delta in deltas[:: max(len(deltas) // PACKETS_SAMPLED, 1)]:
            for index, bits in self.count_operations(delta):
                self.field_bits["heroes" if (tick, index) in heroes else "the rest"] += bits

    def deltas(self, path):
        with DemoStream(path) as frames:
            for tick, command, payload in frames:
                if command != Command.PACKET:
                    continue
                messages = read_inner_messages(valve.Packet.FromString(payload).data)
                entities = valve.PacketEntities.FromString(dict(messages)[Message.PACKET_ENTITIES])
                if entities.is_delta:
                    for kind, data in messages:
                        self.count_message(kind, data)
                    yield tick, entities

    def count_message(self, kind, data):
        group = MESSAGE_GROUPS.get(name_of(kind), "the rest")
        self.messages[group] += 1
        self.message_bytes[group] += len(data)
        if kind == Message.COMBAT_LOG_ENTRY:
            self.combat[COMBAT_NAMES.get(valve.CombatLogEntry.FromString(data).type, "other")] += 1

    def count_writes(self, path):
        for batch in gs.open(path).batches(gs.Selection(modifiers="*")):
            self.modifier_events += len(batch.modifiers.step)
        for batch in gs.open(path).batches():
            _, changes, _, _, class_ids, first = batch.entities
            self.events += len(changes)
            is_update, sizes = changes == gs.Change.UPDATED, np.diff(first)
            for class_id, count in enumerate(np.bincount(class_ids[is_update]).tolist()):
                self.updates[group_of(batch.schema.classes[class_id])] += count
            keys = np.repeat(class_ids.astype(np.int64), sizes) << 32 | batch.writes[0]
            counted = np.unique(keys[np.repeat(is_update, sizes)], return_counts=True)
            for key, rows in zip(*(column.tolist() for column in counted), strict=True):
                layout = self.writer.layout(batch.schema.classes[key >> 32])
                encoding = layout.find(batch.schema.name_of(key & 0xFFFFFFFF, 0)).encoding
                self.encodings[encoding.wire.name.lower()] += rows // encoding.components

    def count_operations(self, delta):
        """Yields each update's entity index and its field list's length in bits.

        Values need no decoding: `serialized_entities` says where each field list ends.
        """
        bits, lengths = BitReader(delta.data), BitReader(delta.serialized_entities)
        index = -1
        for _ in range(delta.count):
            index += bits.read_ubit_var() + 1
            command = bits.read_bits(2)
            if command == EntityCommand.CREATE:
                bits.read_bits(self.writer.server.max_classes.bit_length() + SERIAL_BITS)
                bits.read_varuint32()
            if command in (EntityCommand.CREATE, EntityCommand.UPDATE):
                length = lengths.read_varuint32()
                left = bits.rem_bits() - length
                operations = list(read_operations(bits))
                if command == EntityCommand.UPDATE:
                    self.operations.update(operations[:-1])  # the last one only ends the list
                    yield index, length
                while bits.rem_bits() > left:
                    bits.read_bits(min(bits.rem_bits() - left, 32))

    def totals(self):
        return {
            "file bytes": self.file_bytes,
            "packets": self.packets,
            "packet bytes": self.message_bytes.total(),
            "entity events": self.events,
            "field writes in updates": self.encodings.total(),
            "modifier events": self.modifier_events,
            **{f"messages: {group}": self.messages[group] for group in MESSAGE_GROUPS.values()},
            **{f"combat entries: {name}": self.combat[name] for name in [*COMBAT_TYPES, "other"]},
        }

    def rates(self):
        updates, writes = self.updates.total(), self.encodings.total()
        return {
            "updates a packet": updates / self.packets,
            "field writes an update": writes / updates,
            "entity bytes a field write": self.entity_bytes / writes,
            **{f"updates a packet: {group}": self.updates[group] / self.packets for group in ORDER},
        }


def group_of(class_name):
    return next(
        (group for start, group in GROUPS.items() if class_name.startswith(start)), ORDER[-1]
    )


def read_number(bits, number):
    readers = {
        Source.CONSTANT: lambda: 0,
        Source.BITS: lambda: bits.read_bits(number.bits),
        Source.PATH_VARINT: bits.read_ubit_var_fp,
        Source.BIT_VARINT: bits.read_ubit_var,
        Source.ZIGZAG: bits.read_varint32,
    }
    return readers[number.source]() + number.plus


def read_operations(bits):
    depth, number = 1, None
    while number != END:
        code = ""
        while code not in OP_OF_CODE:
            code += str(bits.read_bits(1))
        number = OP_OF_CODE[code]
        yield f"{number}"
        op = OPS[number]
        dropped = read_number(bits, op.drop)
        depth = 1 if dropped == DROP_TO_TOP else depth - dropped
        appends = read_number(bits, op.appends) if op.counts_first else None
        for _ in range(depth if op.target is Target.EACH_FLAGGED else 1):
            if op.target is not Target.EACH_FLAGGED or bits.read_bits(1):
                read_number(bits, op.add)
        for _ in range(read_number(bits, op.appends) if appends is None else appends):
            read_number(bits, op.appended)
            depth += 1


def share_rows(title, real, simulated, always=()):
    def shares(names):
        return [sum(mix[name] for name in names) / mix.total() for mix in (real, simulated)]

    names = dict.fromkeys([*dict(real.most_common()), *simulated, *always])
    rare = [name for name in names if max(shares([name])) < LEAST_SHARE and name not in always]
    rows = {name: [name] for name in names if name not in rare} | ({"others": rare} if rare else {})
    for name, members in rows.items():
        yield f"{title}: {name}", *(f"{share:.1%}" for share in shares(members))


def main(real_path, simulated_path):
    real, simulated = Mix(real_path), Mix(simulated_path)
    totals, rates = simulated.totals(), simulated.rates()
    rows = [
        ("", "Real", "Simulated"),
        ("---", "---:", "---:"),
        *((name, f"{count:,}", f"{totals[name]:,}") for name, count in real.totals().items()),
        *((name, f"{rate:.2f}", f"{rates[name]:.2f}") for name, rate in real.rates().items()),
        *share_rows("field bits", real.field_bits, simulated.field_bits),
        *share_rows("encoding", real.encodings, simulated.encodings),
        *share_rows("path operation", real.operations, simulated.operations),
        *share_rows("bytes", real.message_bytes, simulated.message_bytes, MESSAGE_GROUPS.values()),
    ]
    for row in rows:
        print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])

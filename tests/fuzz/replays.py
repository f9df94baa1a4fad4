"""Damages a replay at one of its layers, and reads it with all that trusts the decoder."""

import functools
import random

import snappy
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.engine.run import Run
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import ALL_KINDS
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.output.json_lines import event_lines
from gem_stream.simulator import Field, Match, ReplayWriter, own_schema
from gem_stream.simulator.container import packet
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.sources.replay import ReplayFramer
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import bytes_at, padded, read_bit_varint, read_varint
from gem_stream.wire.ids import COMPRESSED, MAGIC, Command, Message
from gem_stream.wire.send_tables import unwrap_send_tables
from tests.decoder.support import to_bytes, varint
from tests.fuzz.mutate import mutate

ODD_FIELDS = {
    Field("m_text", "CUtlString"): "text",
    Field("m_block", "CUtlBinaryBlock"): b"\1\2",
    Field("m_normal", "Vector", "normal"): (0.6, 0.0, 0.8),
    Field("m_angles", "QAngle", "qangle_precise"): (1.0, 0.0, 3.0),
    Field("m_coord", "Vector", "coord"): (1.5, 0.0, -3.0),
    Field("m_wide", "uint64", "fixed64"): 2**60,
    Field("m_list", "CUtlVector< int32 >"): 1,
    Field("m_shape", "CRound*", members="CRound", variants=("CSquare",)): True,
}
TYPES = [b"float32", b"CUtlString", b"Vector", b"bool", b"uint64", b"int32[4]", b"QAngle"]
MESSAGES = {
    Message.PACKET_ENTITIES: valve.PacketEntities,
    Message.CREATE_STRING_TABLE: valve.CreateStringTable,
    Message.UPDATE_STRING_TABLE: valve.UpdateStringTable,
    Message.SERVER_INFO: valve.ServerInfo,
    Message.COMBAT_LOG_ENTRY: valve.CombatLogEntry,
    Message.TICK: valve.Tick,
}
WEIGHTS = {Message.PACKET_ENTITIES: 8, Message.UPDATE_STRING_TABLE: 3}


@functools.cache
def sound_frames(has_lengths):
    schema = own_schema().add("COdd", *ODD_FIELDS)
    schema.add("CRound", Field("m_radius", "float32")).add("CSquare", Field("m_side"))
    match = Match(ReplayWriter(schema, serialized_entities=has_lengths))
    writer, odd_values = match.writer, {field.name: value for field, value in ODD_FIELDS.items()}
    modifiers = Modifiers(writer)
    writer.advance()
    match.horn()
    for turn in range(4):
        odd = writer.create("COdd", odd_values | {"m_list.0000": -turn})
        for stride in range(3):  # the memo reads an update that is like an earlier one
            match.move(turn, x=16000 + stride, y=15000)
            writer.advance()
        match.set_ledger(turn, m_iNetWorth=700)
        writer.combat("DEATH", target=match.npc_name(turn), attacker=match.npc_name(9))
        writer.message("ChatMessage", source_player_id=turn, message_text="gg")
        writer.message("MatchDetails", players=[{"kills": turn}], tower_status=[1, 2])
        writer.message(Message.COMBAT_LOG_ENTRY, b"\x08\x01\xe2\x12\x02hi")  # with a field 300
        buff = modifiers.add(f"modifier_{turn}", odd, odd, 1.5, stack_count=turn)
        modifiers.add("modifier_lasting", odd, odd, -1)
        writer.advance(3000 if turn else 2)
        modifiers.remove(buff)
        writer.update(odd, odd_values | {"m_list": 0})
        writer.advance()
        (writer.leave if turn % 2 else writer.delete)(odd)
    match.end(winner=2)
    return [
        (int(row.command), int(row.tick), run.payload(frame))
        for run in ReplayFramer().feed(writer.to_bytes())
        for frame, row in enumerate(run.rows)
    ]


def damage_fields(message, rng):
    """Keeps the protobuf sound, so that the damage reaches what lies beneath it."""
    fields = [field for field in message.DESCRIPTOR.fields if not field.is_repeated]
    blobs = [field for field in fields if field.name == "data"]
    field = rng.choice(blobs if blobs and rng.random() < 0.7 else fields)
    value = getattr(message, field.name)
    if isinstance(value, bytes):
        setattr(message, field.name, mutate(value, rng))
    elif isinstance(value, bool):
        setattr(message, field.name, not value)
    elif isinstance(value, float):
        setattr(message, field.name, rng.choice((float("nan"), float("inf"), -1e30, 0, 1e-30)))
    elif isinstance(value, int):
        lowest = -1 if field.type == field.TYPE_INT32 else 0
        choices = lowest, 0, 1, 31, 33, rng.randrange(300), 2**31 - 1, min(value + 1, 2**31 - 1)
        setattr(message, field.name, rng.choice(choices))


def damage_schema(payload, rng):
    flat = unwrap_send_tables(payload)
    for _ in range(rng.choice((1, 3))):
        field = rng.choice(flat.fields)
        if rng.random() < 0.3:
            field.type_sym = len(flat.symbols)
            flat.symbols.append(rng.choice(TYPES))
        elif rng.random() < 0.2:
            flat.symbols[field.type_sym] = mutate(flat.symbols[field.type_sym], rng)
        else:
            damage_fields(field if rng.random() < 0.8 else rng.choice(flat.serializers), rng)
    data = flat.SerializeToString()
    return valve.SendTables(data=to_bytes(varint(len(data))) + data).SerializeToString()


def damage_packet(payload, rng):
    data = valve.Packet.FromString(payload).data
    bits, at, messages = padded(data), 0, []
    while 8 * len(data) - at >= 8:
        kind, at = read_bit_varint(bits, at)
        size, at = read_varint(bits, at)
        messages.append((kind, bytes_at(bits, at, at + 8 * size)))
        at += 8 * size
    weights = [WEIGHTS.get(kind, 1) for kind, _ in messages]
    (place,) = rng.choices(range(len(messages)), weights)
    kind, body = messages[place]
    if kind in MESSAGES and rng.random() < 0.85:
        message = MESSAGES[kind].FromString(body)
        if kind == Message.CREATE_STRING_TABLE and message.compressed and rng.random() < 0.8:
            message.data, message.compressed = snappy.uncompress(message.data), False
        damage_fields(message, rng)
        messages[place] = kind, message
    else:
        messages[place] = kind, mutate(body, rng)
    return packet(messages).SerializeToString()


def damaged_replay(rng):
    frames, layer = list(sound_frames(rng.random() < 0.6)), rng.randrange(10)
    wanted = {0: {Command.SEND_TABLES}, 1: {Command.SEND_TABLES}, 2: {Command.SIGNON_PACKET}}
    commands = wanted.get(layer, {Command.PACKET} if layer < 7 else set(Command))
    place = rng.choice([at for at, frame in enumerate(frames) if frame[0] in commands])
    command, tick, payload = frames[place]
    if layer < 7:
        frames[place] = command, tick, (damage_schema if layer < 2 else damage_packet)(payload, rng)
    elif layer == 7:
        frames[place] = command, tick, mutate(payload, rng)
    elif layer == 8:
        frames.insert(rng.randrange(len(frames)), frames.pop(place) if tick % 4 else frames[place])
    replay = MAGIC + bytes(8)
    for command, tick, payload in frames:
        if layer == 9:
            command, payload = command | COMPRESSED, snappy.compress(payload)
        replay += to_bytes(varint(command) + varint(tick) + varint(len(payload))) + payload
    return mutate(replay, rng) if layer == 9 else replay


class Borne(gs.Reducer):
    """Asks the view for the modifiers of each bearer."""

    selection = gs.Selection(modifiers="*", looks_up=gs.Selection("COdd", (), must_match=False))
    columns = {"count": int}

    def on_modifier(self, rows, modifier, game):
        if bearer := game.by_handle(modifier.bearer):
            rows.add(count=len(bearer.modifiers or ()))


def run_case(seed):
    rng = random.Random(seed)
    replay, piece = damaged_replay(rng), rng.choice((1000, 1 << 20, 1 << 20))
    pieces = (replay[at : at + piece] for at in range(0, len(replay), piece))
    world, run = World(), Run([Draft(), Lanes(), Ledger(), Positions(), Laning(), Borne()])
    demand = Demand(run.demand.selections if seed % 3 == 0 else [EVERYTHING], from_tick=5000)
    try:
        for record in decode_replay(pieces, demand, seeks=seed % 5 == 0):
            run.take(record)
            if isinstance(record, gs.Batch):
                world.apply(record)
                if seed % 4 == 0:
                    event_lines(record, ALL_KINDS)
    except gs.SourceError:
        return False
    world.keyframe()
    run.analysis().to_json()
    return True

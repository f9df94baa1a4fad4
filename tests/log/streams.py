"""Streams and logs to test with, and a form of a stream that does not show its batches' cuts."""

import tempfile
from collections import defaultdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import gem_stream as gs
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK
from gem_stream.events.demand import Demand
from gem_stream.events.schema import FieldKind
from gem_stream.events.selection import EVERYTHING
from gem_stream.log.blocks import pack_block
from gem_stream.log.framing import FrameReader, Kind, frame_bytes, preamble
from gem_stream.log.parts import pack_payload
from gem_stream.log.reader import read_log
from gem_stream.log.sections import Section, SectionWriter
from gem_stream.log.writer import LogWriter
from gem_stream.simulator import Field, Match, ReplayWriter, own_schema
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.stream.recording import log_selection, narrowed_header
from gem_stream.stream.replay_origin import decode_replay
from tests.log import independent
from tests.simulated import simulated

FIXTURES = Path(__file__).with_name("fixtures")
DIRECTORIES = "entity_sections", "combat_sections", "message_sections", "modifier_sections"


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
    others = defaultdict(list)
    for step, event in batch.events_by_step(["message", "modifier"]):
        others[step].append(event)
    every = np.arange(len(batch) + 1)
    e, c = np.searchsorted(entities.step, every), np.searchsorted(combat.step, every)
    bounds = np.stack([e, entities.first_write[e], c, combat.details.first[c]], axis=1)
    bounds = bounds * [event_rows, write_rows, entry_rows, detail_rows]
    for step, (clock, (starts, stops)) in enumerate(
        zip(clocks, pairwise(bounds.tolist()), strict=True)
    ):
        tables = zip((events, written, entries, details), starts, stops, strict=True)
        notices = () if step else batch.notices
        columns = [table[start:stop] for table, start, stop in tables]
        yield clock, batch.facts, notices, [*columns, *others[step]]


def _rows(*columns):
    """The table's bytes, and those of one row."""
    return np.stack(columns, axis=1, dtype=np.int64).tobytes(), 8 * len(columns)


ODD_FIELDS = {
    Field("m_text", "CUtlString"): "tëxt",
    Field("m_block", "CUtlBinaryBlock"): b"\0\xff",
    Field("m_angles", "QAngle", "qangle_precise"): (1.0, 0.0, 3.0),
    Field("m_real", "float32"): -1e-30,
    Field("m_wide", "uint64", "fixed64"): 2**64 - 2,
    Field("m_signed", "int32"): -(2**31),
    Field("m_list", "CUtlVector< int32 >"): 2,
    Field("m_shape", "CRound*", members="CRound", variants=("CSquare",)): True,
}


def small_replay(**options):
    """Seven minutes in thirty steps, with every kind of value and event, a pause and a gap."""
    schema = own_schema().add("COdd", *ODD_FIELDS)
    schema.add("CRound", Field("m_radius", "float32")).add("CSquare", Field("m_side"))
    game = Match(ReplayWriter(schema, full_packet_ticks=None), **options)
    writer, values = game.writer, {field.name: value for field, value in ODD_FIELDS.items()}
    buffs, first = Modifiers(writer), next(iter(writer.entities.alive.values()))
    kept = buffs.add("modifier_kept", first, first, duration_s=-1)
    writer.advance()
    game.horn()
    for turn in range(7):
        odd = writer.create("COdd", values | {"m_list.0001": -turn, "m_shape.m_radius": turn})
        game.move(turn, x=16000 + turn, y=15000)
        game.set_ledger(turn, m_iNetWorth=700 + turn)
        writer.combat("DAMAGE", target=f"npc_dota_thing_{turn}", value=-turn)
        writer.combat("DEATH", target=game.npc_name(turn), assist_players=[1, turn])
        writer.message("ChatMessage", source_player_id=turn, message_text="é" * turn)
        writer.message(5000 + turn, bytes(turn))
        buffs.change(kept, stack_count=turn)
        buff = buffs.add(f"modifier_{turn % 3}", odd, odd, duration_s=turn)
        game.advance(600)
        buffs.remove(buff)
        writer.update(odd, {"m_list": turn % 2, "m_text": "x" * turn, "m_shape": turn % 3 > 0})
        game.advance(600)
        (writer.leave if turn % 2 else writer.delete)(odd)
        game.advance(600)
        if turn == 1:
            game.pause(seconds=0.2)
        if turn == 5:
            writer._write_full_packet()
            game.advance()
    game.end(winner=2)
    return writer.to_bytes()


@cache
def small():
    header, *rest = decode_replay([small_replay()], Demand([EVERYTHING]))
    return [narrowed_header(header, log_selection()), *rest]


@cache
def small_log():
    with tempfile.TemporaryDirectory() as folder:
        return write(Path(folder) / "small.gemlog", small())


def frames(data):
    """Those of a whole log."""
    reader = FrameReader([data])
    reader.read_preamble()
    found = [reader.read()]
    while found[-1].kind != Kind.END:
        found.append(reader.read())
    return found


def contents(data):
    """Each record's kind, payload and sections."""
    return [
        (each.kind, bytes(each.payload), None if each.sections is None else bytes(each.sections))
        for each in frames(data)
    ]


def assemble(records):
    """A log of such records, with true offsets and checksums."""
    data = preamble()
    for kind, *rest in records:
        data += frame_bytes(kind, len(data), *rest)
    return data


def open_record(payload, sections):
    """Its parts as plain values. Each directory becomes a list of blocks with their bounds."""
    parts = independent.parts_of(payload)
    for key in DIRECTORIES if sections is not None else ():
        parts[0][key] = list(independent.sections_of(parts[0][key], sections))
    return parts


def close_record(parts, has_sections):
    """The payload and the sections again."""
    writer = SectionWriter()
    for key in DIRECTORIES if has_sections else ():
        parts[0][key] = writer.add(Section(*each) for each in parts[0][key])
    return pack_payload(*parts), bytes(writer.data) if has_sections else None


def changed(data, place, change):
    """The log, with `change` called on the parts of one of its records."""
    records = contents(data)
    kind, payload, sections = records[place]
    change(parts := open_record(payload, sections))
    records[place] = kind, *close_record(parts, sections is not None)
    return assemble(records)


def block_of(columns, text):
    arrays = [np.array([cell % 2**64 for cell in each], "u8").view("i8") for each in columns]
    return pack_block(arrays, text)

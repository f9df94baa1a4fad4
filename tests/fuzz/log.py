"""Damages one layer of a log of either version, and reads it with all that trusts the reader."""

import functools
import io
import random

from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions
from msgspec import msgpack

import gem_stream as gs
from gem_stream.engine.run import Run
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import ALL_KINDS
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.log.framing import Kind
from gem_stream.log.parts import pack_payload
from gem_stream.log.reader import seek_log
from gem_stream.output.json_lines import event_lines
from gem_stream.zstd import zstd
from tests.fuzz.mutate import mutate
from tests.fuzz.replays import Borne
from tests.log.independent import columns as columns_of
from tests.log.streams import (
    DIRECTORIES,
    FIXTURES,
    assemble,
    block_of,
    close_record,
    contents,
    open_record,
    small_log,
)

EDGES = [0, 1, 2, 4, 5, 9, 255, 256, 2**14, 2**16, 2**21, 2**31, 2**32, 2**48, 2**63 - 1, 2**64 - 1]
ODDITIES = [None, True, -1, "", "*", "a.*.*.*.*", b"", b"\xff\xff", [], {}, 1e5, -1e5, float("nan")]
NARROW = gs.Selection(
    "C[DO]*",
    ["m_angles", "m_list.*", "*m_vecX"],
    "DEATH",
    must_match=False,
    messages="Chat*",
    modifiers="*_1",
)


@functools.cache
def sound_log(version):
    return (
        small_log() if version == 2 else (FIXTURES / "version-1-odd-messages.gemlog").read_bytes()
    )


def damage_value(holder, rng):
    """Changes one value somewhere under a list or a map."""
    key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    value, chance = holder[key], rng.random()
    if isinstance(value, dict | list) and value and chance < 0.9:
        damage_value(value, rng)
    elif isinstance(value, bytes) and chance < 0.9:
        holder[key] = mutate(value, rng)
    elif isinstance(value, bool) and chance < 0.8:
        holder[key] = not value
    elif isinstance(value, int) and chance < 0.8:
        holder[key] = rng.choice([min(value + 1, EDGES[-1]), value - 1, rng.choice(EDGES)])
    elif chance < 0.95:
        holder[key] = rng.choice(ODDITIES)
    else:
        del holder[key]


def damage_cells(block, rng):
    columns = columns_of(block)
    for _ in range(rng.choice((1, 1, 3))):
        column = rng.choice([each for each in columns if each])
        row = rng.randrange(len(column))
        near = column[row] + rng.choice((-1, 1)), column[row] ^ 1 << rng.randrange(64)
        column[row] = rng.choice([*near, rng.choice(EDGES), rng.choice(column)])
    return block_of(columns, block["text"])


def damage_block(parts, has_sections, rng):
    """Version 1 has its blocks as further parts."""
    places = [(parts[0], "steps"), *((parts, place) for place in range(1, len(parts)))]
    if has_sections:
        places += [(each, 0) for key in DIRECTORIES for each in parts[0][key]]
        places += [(each, 0) for each in parts[0]["entity_sections"]] + [(parts[0], "entities")]
    holder, key = rng.choice([each for each in places if any(each[0][each[1]]["counts"])])
    if rng.random() < 0.2:
        damage_value(holder[key], rng)
    else:
        holder[key] = damage_cells(holder[key], rng)


def damage_record(kind, payload, sections, rng):
    layer = rng.randrange(10)
    if layer == 0:
        if sections and rng.random() < 0.5:
            return payload, mutate(sections, rng)
        return mutate(payload, rng), sections
    if layer == 1:
        packed = msgpack.decode(payload)
        place = rng.randrange(len(packed))
        packed[place] = zstd.compress(mutate(zstd.decompress(packed[place]), rng))
        return msgpack.encode(packed), sections
    if layer < 4 or kind not in (Kind.BATCH, Kind.SNAPSHOT):
        parts = open_record(payload, None)
        damage_value(rng.choice(parts), rng)
        return pack_payload(*parts), sections
    parts = open_record(payload, sections)
    damage_block(parts, sections is not None, rng)
    return close_record(parts, sections is not None)


def damaged_log(rng):
    log, layer = sound_log(rng.choice((1, 2, 2))), rng.randrange(20)
    if layer == 0:
        return mutate(log, rng)
    records = contents(log)
    place = 0 if layer < 4 else rng.randrange(len(records))
    kind, *rest = records[place]
    if layer == 4:
        records.insert(rng.randrange(len(records)), records.pop(place))
    elif layer == 5:
        records[place] = rng.randrange(8), *rest
    else:
        records[place] = kind, *damage_record(kind, *rest, rng)
    return assemble(records)


def run_case(seed):
    rng = random.Random(seed)
    log, world = damaged_log(rng), World()
    selection, start_s = NARROW if seed % 8 == 1 else EVERYTHING, 250 if seed % 8 == 2 else None
    run = (
        Run([Draft(), Lanes(), Ledger(), Positions(), Laning(), Borne()]) if seed % 4 == 0 else None
    )
    try:
        for record in seek_log(io.BytesIO(log), Demand([selection], start_s)):
            if run:
                run.take(record)
            if isinstance(record, gs.Batch):
                world.apply(record)
                event_lines(record, ALL_KINDS)
    except (gs.SourceError, gs.UsageError):  # a header can lose a class that a reducer needs
        return False
    list(world.keyframe() or ())
    if run:
        run.analysis().to_json()
    return True

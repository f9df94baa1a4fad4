"""A reader of whole logs that follows docs/log-format.md, and shares no code with gem-stream."""

import re
import struct
import zlib
from collections import Counter
from itertools import accumulate, islice

from msgspec import msgpack

try:
    from compression import zstd
except ImportError:
    from backports import zstd

WORD = 2**64
HEADER, BATCH, SNAPSHOT, INDEX, END = range(1, 6)


def records(data):
    """Each frame's kind, offset and parts."""
    assert struct.unpack_from("<8sII", data) == (b"\x89GEMLOG\n", 1, zlib.crc32(data[:12]))
    at = 16
    while at < len(data):
        kind, size, offset, checksum = struct.unpack_from("<IIQI", data, at)
        assert (offset, checksum) == (at, zlib.crc32(data[at : at + 16]))
        payload = data[at + 20 : at + 20 + size]
        assert struct.unpack_from("<II", data, at + 20 + size) == (zlib.crc32(payload), size)
        yield kind, at, [msgpack.decode(zstd.decompress(part)) for part in msgpack.decode(payload)]
        at += 28 + size


def columns(block):
    planes, found = iter(block["planes"]), []
    for count, mask in zip(block["counts"], block["masks"], strict=True):
        cells = [0] * count
        for plane in range(8):
            if mask >> plane & 1:
                cells = [cell | next(planes) << 8 * plane for cell in cells]
        found.append(cells)
    return found


def summed(cells):
    return [total % WORD for total in accumulate(cells)]


def double(bits):
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def writes(block, schema, ids, elements, cells):
    """Each write's full name, kind and value."""
    cells, text = iter(cells), iter(block["text"])
    sums = {
        field: iter(summed(cell >> 1 ^ -(cell & 1) for cell in islice(cells, count)))
        for field, count in sorted(Counter(ids).items())
    }
    for field, element in zip(ids, elements, strict=True):
        (name, declared, kind, *_), value = schema["fields"][field], next(sums[field])
        if kind == 0:
            value -= WORD * (value >> 63)
        elif kind == 1 and re.search(r"\b(GameTick_t|TrackedStatValue_t)\b", declared):
            kind, value = 0, value >> 1 ^ -(value & 1)
        elif kind == 3:
            value = double((value << 29 | value >> 35) % WORD)
        elif kind in (4, 5):
            value = bytes(islice(text, value))
        for level in reversed(range(name.count("*"))):
            name = name.replace("*", f"{element >> 16 * level & 0xFFFF:04}", 1)
        yield name, kind, value


def entity_events(block, schema):
    classes, indexes, serials, counts, rows, changes, sizes, *by_write = columns(block)
    values = writes(block, schema, *by_write[:3])
    rows, events = iter(rows), zip(changes, sizes, strict=True)
    for class_id, index, serial, count in zip(classes, indexes, serials, counts, strict=True):
        for row in summed(islice(rows, count)):
            change, size = next(events)
            yield row, (change, index, serial, schema["classes"][class_id], [*islice(values, size)])


def combat_entries(block):
    rows, sizes, numbers, values = columns(block)[:4]
    details = zip(numbers, values, strict=True)
    for row, size in zip(summed(rows), sizes, strict=True):
        yield row, [*islice(details, size)]


def messages(block):
    rows, ids, sizes = columns(block)[:3]
    text = iter(block["text"])
    for row, number, size in zip(summed(rows), ids, sizes, strict=True):
        yield row, (number, bytes(islice(text, size)))


def modifiers(block):
    sizes, *by_event = columns(block)[:13]
    text = iter(block["text"])
    names = dict(enumerate(bytes(islice(text, size)).decode() for size in sizes))
    for change, name, *numbers, applied, duration in zip(*by_event, strict=True):
        times = struct.unpack("<2f", struct.pack("<2I", applied, duration))
        yield change, names.get(name), *numbers, *times


def later_kinds(data):
    """Each step's tick, messages and modifier events."""
    for kind, _, parts in records(data):
        record = parts[0]
        if kind == BATCH and "modifier_sections" in record:
            by_row = dict(
                each for part, *_ in record["message_sections"] for each in messages(parts[part])
            )
            said = map(by_row.get, range(len(by_row)))
            borne = (e for part, *_ in record["modifier_sections"] for e in modifiers(parts[part]))
            ticks, *_, some, others = columns(record["steps"])[:8]
            for tick, many, more in zip(summed(ticks), some, others, strict=True):
                yield tick, [*islice(said, many)], [*islice(borne, more)]


def steps(data):
    """Each step's tick, raw time, facts, combat names, entity events and combat entries."""
    names = []
    for kind, _, parts in records(data):
        record = parts[0]
        if kind == HEADER:
            schema = record["schema"]
        if kind != BATCH:
            continue
        names = names[: record["combat_names"]["kept"]] + record["combat_names"]["added"]
        events, entries = {}, {}
        for part, *_ in record["entity_sections"]:
            events.update(entity_events(parts[part], schema))
        for part, *_ in record["combat_sections"]:
            entries.update(combat_entries(parts[part]))
        events, entries = (map(rows.get, range(len(rows))) for rows in (events, entries))
        ticks, _, times, _, *counts = columns(record["steps"])[:6]
        for tick, bits, many, more in zip(summed(ticks), summed(times), *counts, strict=True):
            happened = [*islice(events, many)], [*islice(entries, more)]
            yield tick, double(bits), record["facts"], names, *happened

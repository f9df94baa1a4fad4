"""A reader of whole logs that follows docs/formats.md, and shares no code with gem-stream."""

import struct
import zlib
from collections import defaultdict
from itertools import accumulate, islice

from msgspec import msgpack

try:
    from compression import zstd
except ImportError:
    from backports import zstd

WORD = 2**64
HEADER, BATCH, SNAPSHOT, INDEX, END, SECTIONS = range(1, 7)


def frames(data):
    """Each frame's kind and payload."""
    assert struct.unpack_from("<8sII", data) == (b"\x89GEMLOG\n", 2, zlib.crc32(data[:12]))
    at = 16
    while at < len(data):
        kind, size, offset, checksum = struct.unpack_from("<IIQI", data, at)
        assert (offset, checksum) == (at, zlib.crc32(data[at : at + 16]))
        payload = data[at + 20 : at + 20 + size]
        assert struct.unpack_from("<II", data, at + 20 + size) == (zlib.crc32(payload), size)
        yield kind, payload
        at += 28 + size


def parts_of(payload):
    return [msgpack.decode(zstd.decompress(part)) for part in msgpack.decode(payload)]


def sections_of(directory, payload):
    """Each section's block, first and last key, and first and last class."""
    for start, stop, size, *bounds in struct.iter_unpack("<7I", directory):
        plain = zstd.decompress(payload[start:stop])
        assert len(plain) == size
        yield [msgpack.decode(plain), *bounds]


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


def changing(cells):
    return summed(cell >> 1 ^ -(cell & 1) for cell in cells)


def double(bits):
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def write(field, element, value, text):
    """Its full name, kind and value."""
    name, _, kind, *_ = field
    if kind == 0:
        value -= WORD * (value >> 63)
    elif kind == 3:
        value = double((value << 29 | value >> 35) % WORD)
    elif kind in (4, 5):
        value = bytes(islice(text, value))
    for level in reversed(range(name.count("*"))):
        name = name.replace("*", f"{element >> 16 * level & 0xFFFF:04}", 1)
    return name, kind, value


def entity_events(sections, table, schema):
    """By pass: each event's change, index, serial, class and writes."""
    entities, fields = [*zip(*columns(table)[:3], strict=True)], schema["fields"]
    changes, writes = defaultdict(int), defaultdict(list)
    for block, first_field, last_field, first_class, last_class in sections:
        *by_track, passes, values = map(iter, columns(block)[:7])
        text = iter(block["text"])
        for field, entity, element, run, count in zip(*map(changing, by_track), strict=True):
            class_id, index, serial = entities[entity]
            assert first_field <= field <= last_field and first_class <= class_id <= last_class
            numbers = changing(islice(values, count))
            for number, value in zip(summed(islice(passes, count)), numbers, strict=True):
                event = number, index, serial, schema["classes"][class_id]
                if field == len(fields):
                    changes[event] = value
                else:
                    writes[event].append((run, field, write(fields[field], element, value, text)))
    by_pass = defaultdict(list)
    for event in sorted({*changes, *writes}):
        in_order = [each for _, _, each in sorted(writes[event])]
        by_pass[event[0]].append((changes[event], *event[1:], in_order))
    return by_pass


def combat_entries(block, first_type, last_type, *_):
    rows, sizes, numbers, values = columns(block)[:4]
    details = zip(numbers, values, strict=True)
    for row, size in zip(summed(rows), sizes, strict=True):
        entry = [*islice(details, size)]
        assert first_type <= min(dict(entry).get(1, 255), 255) <= last_type
        yield row, entry


def messages(block, first_id, last_id, *_):
    rows, ids, sizes = columns(block)[:3]
    text = iter(block["text"])
    for row, number, size in zip(summed(rows), ids, sizes, strict=True):
        assert first_id <= min(number, 4095) <= last_id
        yield row, (number, bytes(islice(text, size)))


def modifiers(block, *_):
    sizes, *by_event = columns(block)[:13]
    text = iter(block["text"])
    names = dict(enumerate(bytes(islice(text, size)).decode() for size in sizes))
    for row, (change, name, *numbers, applied, duration) in enumerate(zip(*by_event, strict=True)):
        times = struct.unpack("<2f", struct.pack("<2I", applied, duration))
        yield row, (change, names.get(name), *numbers, *times)


def steps(data):
    """Each step's tick, raw time and combat names, and then its events of each kind."""
    names, before = [], None
    for kind, payload in frames(data):
        if kind == HEADER:
            schema = parts_of(payload)[1]
        elif kind == BATCH:
            record = parts_of(payload)[0]
            names = names[: record["combat_names"]["kept"]] + record["combat_names"]["added"]
            yield from steps_of(record, before, schema, names)
        before = payload


def steps_of(record, sections, schema, names):
    def by_row(key, events_of):
        rows = dict(e for each in sections_of(record[key], sections) for e in events_of(*each))
        return map(rows.get, range(len(rows)))

    tracks = sections_of(record["entity_sections"], sections)
    by_pass = entity_events(tracks, record["entities"], schema)
    others = (
        by_row("combat_sections", combat_entries),
        by_row("message_sections", messages),
        by_row("modifier_sections", modifiers),
    )
    ticks, _, times, _, passes, *counts = columns(record["steps"])[:8]
    passed = [0, *accumulate(passes)]
    for step, (tick, bits) in enumerate(zip(summed(ticks), summed(times), strict=True)):
        events = [e for number in range(*passed[step : step + 2]) for e in by_pass[number]]
        rest = ([*islice(rows, count[step])] for rows, count in zip(others, counts, strict=True))
        yield tick, double(bits), names, events, *rest

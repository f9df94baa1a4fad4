"""A damaged log gives true events only, says what is lost, and costs bounded memory."""

import io
import struct
import tracemalloc
import zlib
from functools import cache

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.events.demand import Demand
from gem_stream.events.schema import FieldKind
from gem_stream.events.selection import EVERYTHING
from gem_stream.limits import MAX_LOG_RECORD_BYTES, MAX_LOG_ROWS
from gem_stream.log import batches as packing
from gem_stream.log.framing import Kind, preamble
from gem_stream.log.parts import pack_payload
from gem_stream.log.reader import read_log, seek_log
from gem_stream.zstd import zstd
from tests.fuzz.log import run_case
from tests.log.independent import changing
from tests.log.independent import columns as columns_of
from tests.log.streams import (
    DIRECTORIES,
    assemble,
    batches,
    block_of,
    changed,
    contents,
    frames,
    open_record,
    read,
    small,
    small_log,
    steps,
    write,
)

FIELD, ENTITY, ELEMENT, RUN, CELLS, PASS, VALUE = range(7)
STEPS, TABLE, TRACKS, COMBAT = "steps", "entities", "entity_sections", "combat_sections"
SECOND_BATCH = 2  # the horn's: it creates an entity with every kind of field


@cache
def steps_before():
    """By byte: the true steps of the records that are whole before it."""
    lengths, truth, count, found = iter(batches(read(small_log()))), steps(small()), 0, []
    for frame in frames(small_log()):
        found += [truth[:count]] * (frame.stop - len(found))
        count += len(next(lengths)) if frame.kind == Kind.BATCH else 0
    return found


def assert_stops_at(data, byte, problem):
    if byte < frames(small_log())[0].stop:
        with pytest.raises(gs.SourceError):
            read(data)
        return
    records = read(data)
    assert steps(records) == steps_before()[byte]
    assert problem in records[-1].problem


@settings(max_examples=200)
@given(st.floats(0, 1, exclude_max=True))
def test_a_cut_anywhere_gives_the_whole_records_before_it(share):
    byte = int(share * len(small_log()))
    assert_stops_at(small_log()[:byte], byte, "cut short")


def test_a_cut_at_or_beside_a_boundary_is_told():
    for frame in frames(small_log()):
        for byte in frame.offset - 1, frame.offset, frame.offset + 1, frame.stop - 1:
            assert_stops_at(small_log()[:byte], byte, "cut short")


@settings(max_examples=200)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_a_flipped_bit_gives_the_whole_records_before_it(share, bit):
    data, byte = bytearray(small_log()), int(share * len(small_log()))
    data[byte] ^= 1 << bit
    assert_stops_at(bytes(data), byte, "damaged")
    if byte >= frames(small_log())[0].stop:  # even for a reader that selects none of it
        assert read(bytes(data), gs.Selection())[-1].problem


def test_each_bit_around_a_payload_is_checked():
    frame = frames(small_log())[SECOND_BATCH]
    for byte in (
        *range(16),
        *range(frame.offset, frame.offset + 20),
        *range(between := frame.offset + 20 + len(frame.sections), between + 28),
        *range(frame.stop - 8, frame.stop),
    ):
        data = bytearray(small_log())
        data[byte] ^= 1 << byte % 8
        assert_stops_at(bytes(data), byte, "damaged")


@given(st.binary(min_size=1) | st.builds(small_log))
def test_appended_garbage_is_told_and_loses_nothing(garbage):
    records = read(small_log() + garbage)
    assert steps(records) == steps(small())
    assert records[-1].file_info == small()[-1].file_info
    assert "other bytes follow" in records[-1].problem


def test_a_whole_record_that_is_missing_or_repeated_is_told():
    data, frame = small_log(), frames(small_log())[3]
    assert_stops_at(data[: frame.offset] + data[frame.stop :], frame.offset, "damaged")
    assert_stops_at(data[: frame.stop] + data[frame.offset :], frame.stop, "damaged")


def test_a_later_version_says_to_upgrade():
    with pytest.raises(gs.SourceError, match=r"version 3.*upgrade"):
        read(preamble(3) + small_log()[16:])


def flipped_in_a_section(path, kind, key):
    """Writes the small log with one bit changed, in the first such section after the horn's."""
    frame = next(each for each in frames(small_log())[SECOND_BATCH:] if each.kind == kind)
    start, stop = struct.unpack_from("<2I", open_record(frame.payload, None)[0][key])
    data = bytearray(small_log())
    data[frame.offset + 20 + (start + stop) // 2] ^= 4
    path.write_bytes(data)
    return path


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_section_is_checked_when_it_is_read_and_harms_no_other_question(tmp_path):
    log = gs.open(flipped_in_a_section(tmp_path / "log", Kind.BATCH, COMBAT))
    assert len(list(log.events(messages="ChatMessage"))) == 7
    with pytest.warns(gs.ResultWarning, match=r"record at byte \d+ .*damaged"):
        assert not list(log.events(combat="DEATH"))


@settings(max_examples=200)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_a_flipped_bit_never_gives_a_wrong_event_to_a_reader_that_skips(share, bit):
    data, byte = bytearray(small_log()), int(share * len(small_log()))
    data[max(byte, frames(small_log())[0].stop)] ^= 1 << bit
    everything = msgspec.structs.replace(EVERYTHING, classes="C*")
    *records, end = seek_log(io.BytesIO(data), Demand([everything]))
    assert steps(records) == steps(small())[: len(steps(records)) if end.problem else None]


@pytest.mark.parametrize("command", ["info", "verify", "record"])
@pytest.mark.parametrize(
    ("kind", "key"), [(Kind.BATCH, "message_sections"), (Kind.SNAPSHOT, TRACKS)]
)
def test_some_commands_check_every_byte(tmp_path, capsys, command, kind, key):
    log = flipped_in_a_section(tmp_path / "log", kind, key)
    output = ["-o", str(tmp_path / "copy")] if command == "record" else []
    assert main([command, str(log), *output]) == 4
    assert "wrong checksum" in "".join(capsys.readouterr())


def with_block(key, change):
    """Changes a block of the second batch: that of the key, or the first in its directory."""

    def change_block(parts):
        holder, place = (parts[0], key) if key in (STEPS, TABLE) else (parts[0][key][0], 0)
        holder[place] = change(holder[place])

    return changed(small_log(), SECOND_BATCH, change_block)


def as_changes(numbers):
    changes = np.diff(np.array([number % 2**64 for number in numbers], "u8").view("i8"), prepend=0)
    return (changes << 1 ^ changes >> 63).tolist()


def with_cell(key, column, row, value):
    def change(block):
        columns = columns_of(block)
        by_track = slice(PASS if key == TRACKS else 0)
        columns[by_track] = map(changing, columns[by_track])
        columns[column][row(columns) if callable(row) else row] = value
        columns[by_track] = map(as_changes, columns[by_track])
        return block_of(columns, block["text"])

    return with_block(key, change)


def field_id(name):
    return small()[0].schema.ids_by_name[name][0]


def track_of(name):
    return lambda columns: columns[FIELD].index(field_id(name))


def cell_of(name):
    return lambda columns: sum(columns[CELLS][: track_of(name)(columns)])


@pytest.mark.parametrize(
    ("part", "column", "row", "value", "cause"),
    [
        (STEPS, 0, 0, -1, "tick or time"),
        (STEPS, 1, 0, 2**32, "tick or time"),
        (STEPS, 2, 0, struct.unpack("<q", struct.pack("<d", 1e12))[0], "tick or time"),
        (STEPS, 4, 0, 0, "out of place"),
        (STEPS, 4, 0, 2**40, "limit"),
        (STEPS, 5, 0, -1, "limit"),
        (TABLE, 0, 0, 2**15, "class, index or serial"),
        (TABLE, 1, 0, 2**14, "class, index or serial"),
        (TABLE, 2, 0, -1, "class, index or serial"),
        (TRACKS, ENTITY, 0, -1, "out of place"),
        (TRACKS, ENTITY, 0, 10_000, "out of place"),
        (TRACKS, RUN, 0, -1, "out of place"),
        (TRACKS, CELLS, 0, 2**63 - 1, "counts"),
        (TRACKS, CELLS, -1, 0, "counts"),
        (TRACKS, PASS, 0, -1, "out of place"),
        (TRACKS, PASS, lambda columns: len(columns[PASS]) - 1, -1, "out of place"),
        (TRACKS, PASS, 0, 2**63 - 1, "out of place"),
        (TRACKS, VALUE, -1, 2 * 5, "does not fit its field"),  # the last field is the change
        (TRACKS, FIELD, 0, 2**15, "does not exist"),
        (TRACKS, ELEMENT, track_of("m_text"), 1, "does not exist"),
        (TRACKS, ELEMENT, track_of("m_list.*"), 2**16, "does not exist"),
        (TRACKS, ELEMENT, track_of("m_list.*"), -1, "does not exist"),
        (TRACKS, VALUE, cell_of("m_text"), 2 * 1000, "counts"),
        (TRACKS, VALUE, cell_of("m_text"), 1, "does not fit its field"),
        (TRACKS, VALUE, cell_of("m_list"), 2 * 70_000, "does not fit its field"),
        (COMBAT, 0, 0, 1000, "out of place"),
        (COMBAT, 0, 1, 0, "out of place"),
        (COMBAT, 1, 0, 2**62, "combat"),
        (COMBAT, 2, 0, 256, "combat"),
        ("message_sections", 1, 0, 2**32, "messages"),
        ("message_sections", 2, 0, 1000, "messages"),
        ("modifier_sections", 1, 0, 3, "modifiers"),
    ],
)
def test_a_number_out_of_range_never_leaves_the_reader(part, column, row, value, cause):
    records = read(with_cell(part, column, row, value))
    assert len(batches(records)) == 1
    assert cause in records[-1].problem


def test_part_of_a_vector_is_refused():
    records = read(with_cell(TRACKS, FIELD, track_of("m_angles"), field_id("m_real")))
    assert "part of a vector" in records[-1].problem


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("m_list.*", 3, 30_000),  # a parent that comes later
        ("m_list.*", 3, -1),  # an index with no array
        ("m_list", 2, FieldKind.INT.value),  # a parent that holds nothing
        ("m_text", 2, 9),
        ("m_text", 5, 3),  # a vector of texts
        ("m_angles", 5, 2),
        ("m_real", 4, 1),
    ],
)
def test_an_unsound_schema_is_refused(name, place, value):
    def change(parts):
        parts[1]["fields"][field_id(name)][place] = value

    with pytest.raises(gs.SourceError, match="malformed"):
        read(changed(small_log(), 0, change))


@pytest.mark.parametrize("members", [b"\0", b"\xff\xff", None])
def test_unsound_members_are_refused(members):
    def change(parts):
        parts[1]["members"][:1] = [members] if members else []

    with pytest.raises(gs.SourceError, match="member"):
        read(changed(small_log(), 0, change))


@pytest.mark.parametrize(("key", "value"), [("slot", 10), ("slot", 1), ("team", 3), ("entity", -1)])
def test_an_unsound_roster_is_refused(key, value):
    data = changed(
        small_log(), 1, lambda parts: parts[0]["facts"]["players"][0].update({key: value})
    )
    (_, end) = read(data)
    assert "malformed" in end.problem


def test_an_index_that_points_astray_is_told():
    def change(parts):
        parts[0]["keyframes"] = [[frames(small_log())[1].offset, 0, 0.0]]

    data = changed(small_log(), -2, change)
    (_, end) = seek_log(io.BytesIO(data), Demand([EVERYTHING], from_tick=9999))
    assert "index" in end.problem


def zeros(size, stated):
    compressor, piece = zstd.ZstdCompressor(), bytes(1 << 20)
    if stated:
        compressor.set_pledged_input_size(size)
    return b"".join([*(compressor.compress(piece) for _ in range(size >> 20)), compressor.flush()])


def understated():
    frame = bytearray(zeros(256 << 20, stated=True))
    frame[frame.index(struct.pack("<I", 256 << 20)) + 3] = 0x01  # 16 MiB
    return bytes(frame)


def in_second_batch(parts):
    return assemble(
        [*contents(small_log())[:SECOND_BATCH], (Kind.BATCH, msgpack.encode(parts), b"")]
    )


def with_counts(counts):
    block = {"counts": counts, "masks": bytes(len(counts)), "planes": b"", "text": b""}
    return with_block(TRACKS, lambda _: block)


def with_section(section, size, times=1):
    *before, (kind, payload, _) = contents(small_log())[: SECOND_BATCH + 1]
    (record,) = open_record(payload, None)
    record |= dict.fromkeys(DIRECTORIES, b"")
    record[TRACKS] = struct.pack("<7I", 0, len(section), size, 0, 1000, 0, 1000) * times
    return assemble([*before, (kind, pack_payload(record), section)])


def overlong_frame():
    data = assemble(contents(small_log())[:SECOND_BATCH])
    head = struct.pack("<IIQ", Kind.BATCH, MAX_LOG_RECORD_BYTES + 1, len(data))
    return data + head + struct.pack("<I", zlib.crc32(head))


def endless_names(parts):
    parts[0]["combat_names"]["added"] = [""] * 4_000_000


@pytest.mark.parametrize(
    ("bomb", "cause"),
    [
        (overlong_frame, "limit of 64 MiB"),
        (lambda: in_second_batch([zeros(256 << 20, stated=True)]), "limit of 64 MiB"),
        (lambda: in_second_batch([zeros(256 << 20, stated=False)]), "does not state its size"),
        (lambda: in_second_batch([understated()]), "malformed"),
        (lambda: in_second_batch([b""] * 1_000_000), "length <= 4096"),
        (lambda: in_second_batch([zstd.compress(b"\x81\xa1x" + b"\x91" * 10**6)]), "malformed"),
        (lambda: with_counts([1] * 5 + [2**40] * 2), f"limit of {MAX_LOG_ROWS} rows"),
        (lambda: with_section(zeros(256 << 20, stated=True), 256 << 20), "limit of 64 MiB"),
        (lambda: with_section(zeros(256 << 20, stated=False), 1000), "malformed"),
        (lambda: with_section(bytes(1 << 20), 1, times=1000), "limit of 64 MiB"),
        (lambda: changed(small_log(), SECOND_BATCH, endless_names), "length <= 262144"),
    ],
)
def test_a_bomb_is_refused_in_bounded_memory(bomb, cause):
    data = bomb()
    read(small_log())  # loads the kernels
    tracemalloc.start()
    try:
        records = list(read_log([data], Demand([EVERYTHING])))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(batches(records)) == 1
    assert cause in records[-1].problem
    assert peak < 40 << 20


def test_the_writer_refuses_what_a_reader_would(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MAX_LOG_ROWS", 10)
    with pytest.raises(gs.SourceError, match="does not fit a log"):
        write(tmp_path / "log", small())
    assert "cut short" in read((tmp_path / "log").read_bytes())[-1].problem


def test_what_a_later_writer_may_add_is_passed_over():
    def grow(parts):
        parts[0]["weather"] = {"is": ["fine"]}
        parts[0]["facts"]["season"] = 3
        tracks, combat = parts[0][TRACKS][0], parts[0][COMBAT][0]
        tracks[0] = block_of([*columns_of(tracks[0]), [7, 8]], tracks[0]["text"])
        row, sizes, numbers, values = columns_of(combat[0])
        combat[0] = block_of([row, [sizes[0] + 1, *sizes[1:]], [200, *numbers], [5, *values]], b"")
        parts.append("a part of a new kind")

    payloads = contents(changed(small_log(), SECOND_BATCH, grow))
    records = read(assemble([*payloads[:3], (99, b"a record of a new kind"), *payloads[3:]]))
    assert (steps(records), records[-1]) == (steps(small()), small()[-1])


def test_a_slice_of_the_fuzzer():
    for seed in range(300):
        run_case(seed)

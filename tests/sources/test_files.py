"""Files as they come: in any wrapping, cut anywhere, or no replay at all."""

import bz2
import gzip
import io
import lzma
import os
import random
import sys
import tarfile
import threading
import tracemalloc
import zipfile
from functools import cache

import pytest

import gem_stream as gs
from gem_stream.errors import DamageError
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.simulator import Match
from gem_stream.sources.compression import decompress, find_compression
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.sources.replay import frames_of
from gem_stream.stream.opening import find_origin
from gem_stream.zstd import zstd
from tests.real_data import DATA, needs_real_data
from tests.simulated import simulated

SKIPPABLE = b"P*M\x18" + (4).to_bytes(4, "little") + b"size"
PACKERS = {
    "bzip2": lambda data: bz2.compress(data, 1),
    "zstd": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
    "gzip": lambda data: gzip.compress(data, 1),
}


def in_streams(pack):
    return lambda data: b"".join(map(pack, (data[:5], b"", data[5:70000], data[70000:])))


WRAPPINGS = {
    "plain": bytes,
    **PACKERS,
    **{f"{name} in streams": in_streams(pack) for name, pack in PACKERS.items()},
    "zstd after a skippable frame": lambda data: SKIPPABLE + PACKERS["zstd"](data),
    "gzip with padding": lambda data: gzip.compress(data, 1) + bytes(100),
    "bzip2 in gzip": lambda data: gzip.compress(bz2.compress(data, 1), 1),
}


@cache
def replay():
    return simulated(3).path.read_bytes()


def read(source):
    """Each step's tick, and the problem."""
    _, *batches, end = gs.open(source).records(Demand([]))
    return [tick for batch in batches for tick in batch.steps.tick.tolist()], end.problem


@cache
def all_ticks():
    return read(simulated(3).path)[0]


@pytest.fixture
def saved(tmp_path):
    def saved(data):
        path = tmp_path / "a match ñ 試合.dem.bz2"
        path.write_bytes(data)
        return path

    return saved


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_content_decides(wrapping, saved):
    assert read(saved(WRAPPINGS[wrapping](replay()))) == (all_ticks(), None)


@pytest.mark.parametrize("name", PACKERS)
def test_pieces_may_end_anywhere(name):
    data = random.Random(0).randbytes(300) * 300
    packed = in_streams(PACKERS[name])(data)
    pieces = (packed[at : at + 1] for at in range(len(packed)))
    assert b"".join(decompress(pieces, find_compression(packed))) == data


@pytest.mark.parametrize("wrapping", ["plain", *PACKERS])
def test_a_cut_anywhere_gives_the_result_so_far(wrapping, saved):
    packed, reached = WRAPPINGS[wrapping](replay()), []
    cuts = sorted(random.Random(1).sample(range(len(packed) // 4, len(packed)), 4))
    for cut in *cuts, len(packed) - 1:
        ticks, problem = read(saved(packed[:cut]))
        assert ticks == all_ticks()[: len(ticks)]
        assert "cut short" in problem and f"tick is {ticks[-1]}" in problem
        reached.append(len(ticks))
    assert reached == sorted(reached) and reached[0] < reached[-1] == len(all_ticks())
    for cut in 5, 12, 60:
        with pytest.raises(gs.SourceError, match="cut short"):
            read(saved(packed[:cut]))


@pytest.fixture(params=["1", "2", "5"])
def threads(request, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_THREADS", request.param)


@cache
def in_blocks():
    """Random bytes fill the smallest bzip2 blocks quickest: these make four."""
    plain = random.Random(2).randbytes(350_000)
    return plain, bz2.compress(plain, 1)


def unpacked(path):
    pieces, problem = [], None
    try:
        pieces.extend(Content(StoredFile(path)).pieces())
    except gs.SourceError as error:
        problem = str(error)
    return b"".join(pieces), problem


def test_a_cut_bzip2_file_gives_what_the_standard_library_gives(threads, saved):
    plain, packed = in_blocks()
    assert unpacked(saved(packed)) == (plain, None)
    for cut in 150_000, 250_000, len(packed) - 30, *range(len(packed) - 9, len(packed), 2):
        stream = bz2.BZ2Decompressor()
        expected = stream.decompress(packed[:cut])
        expected += b"".join(iter(lambda stream=stream: stream.decompress(b""), b""))
        assert unpacked(saved(packed[:cut])) == (expected, "the bzip2 data is cut short")


@pytest.mark.parametrize("damage", [b"\x55" * 40, b""], ids=["changed", "lost"])
def test_a_damaged_bzip2_file_gives_each_block_before_the_damage(damage, threads, saved):
    plain, packed = in_blocks()
    found, problem = unpacked(saved(packed[:250_000] + damage + packed[250_040:]))
    assert len(found) > 199_000 and plain.startswith(found)
    assert "the bzip2 data is damaged" in problem


@pytest.mark.parametrize("name", PACKERS)
def test_a_wrong_checksum_is_not_a_success(name, saved):
    packed = bytearray(PACKERS[name](replay()) + PACKERS[name](b""))
    packed[-2] ^= 1
    assert f"{name} data is damaged" in read(saved(packed))[1]


def test_a_download_whose_rest_is_zeros_is_not_a_success(saved):
    match = Match()
    match.writer.file_info = None
    match.run(seconds=2)
    whole = match.writer.to_bytes()
    *_, last = frames_of([whole])
    assert last.rows[-1].command == 0 and whole[-3] == 0
    assert "zeros" in read(saved(whole[:-3] + bytes(1 << 20)))[1]


@pytest.mark.parametrize("name", PACKERS)
def test_a_bomb_is_refused_in_bounded_memory(name, saved):
    bomb = Content(StoredFile(saved(PACKERS[name](bytes(16 << 20)) * 1000)))
    tracemalloc.start()
    with pytest.raises(DamageError, match="inflates past"):
        for _ in bomb.pieces():
            pass
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 48 << 20


def test_two_layers_share_one_limit(saved):
    """Neither layer grows 200 times, but together they do."""
    block = random.Random(0).randbytes(8000) + bytes(1 << 20)
    inner = gzip.compress(replay(), 1) + gzip.compress(block) * 400
    assert "inflates past" in read(saved(zstd.compress(inner)))[1]


def test_a_flood_of_empty_streams_is_refused(saved):
    flood = gzip.compress(replay(), 1) + gzip.compress(b"") * 20_000
    assert "streams" in read(saved(flood))[1]


@pytest.mark.parametrize(
    ("first", "second"),
    [("plain", "plain"), ("gzip", "gzip"), ("plain", "zstd"), ("gzip", "zstd"), ("zstd", "plain")],
)
def test_a_second_replay_that_is_joined_on_is_named(first, second, saved):
    ticks, problem = read(saved(WRAPPINGS[first](replay()) + WRAPPINGS[second](replay())))
    assert ticks == all_ticks() and "is joined on" in problem


def test_a_second_replay_is_seen_wherever_the_pieces_end():
    whole = Match().writer.to_bytes()
    for cut in range(-2, 10):
        joined = whole + b"\n" + whole
        with pytest.raises(DamageError, match="is joined on"):
            list(frames_of([joined[: len(whole) + cut], joined[len(whole) + cut :]]))
    assert list(frames_of([whole, bytes(100), b"\r\n"]))


@pytest.mark.parametrize("place", [2, 200, 50_000])
@pytest.mark.parametrize("kind", ["replay", "log"])
def test_damage_to_an_archive_is_not_blamed_on_what_it_holds(kind, place, saved, tmp_path):
    gs.record(simulated(3).path, tmp_path / "log")
    plain = replay() if kind == "replay" else (tmp_path / "log").read_bytes()
    packed = bytearray(gzip.compress(plain + bytes(5 << 20), 0))  # stored, so any bytes inflate
    packed[15 + place : 15 + place + 3000] = b"\xff" * 3000
    try:
        _, problem = read(saved(packed))
    except gs.SourceError as error:
        problem = str(error)
    assert "the gzip data is damaged" in problem


@pytest.mark.parametrize("place", [100_000, -6], ids=["in the packets", "in the checksum"])
def test_a_tail_reads_on_to_an_archive_s_checksum(place, saved):
    packed = bytearray(gzip.compress(replay() + bytes(2 << 20), 0))
    packed[place : place + 3000 if place > 0 else place + 1] = b"\xff" * (3000 if place > 0 else 1)
    *_, end = find_origin(saved(packed), IdleTimer(1e6)).read(Demand([EVERYTHING]))
    assert "the gzip data is damaged" in end.problem


def zipped():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("match.dem", b"PBDEMS2\0")
    return out.getvalue()


OTHER_FILES = {
    "is empty": b"",
    r"under its gzip\) is empty": gzip.compress(b""),
    "is an HTML page": b"\n<!DOCTYPE html><html><title>404 Not Found</title>",
    r"under its bzip2\) is an HTML page": bz2.compress(b"<html><h1>502 Bad Gateway</h1>"),
    "is an XML page": b'<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>',
    "is text": "match 7518690009, añadido\n".encode(),
    "is a zip archive": zipped(),
    "is a tar archive": gzip.compress(tarfile.TarInfo("match.dem").tobuf()),
    "compressed with xz": lzma.compress(b"PBDEMS2\0"),
    "is a Source 1 replay": b"PBUFDEM\0" + bytes(99),
    "Counter-Strike": b"HL2DEMO\0" + bytes(99),
    "starts with the bytes 89 50 4e 47": b"\x89PNG\r\n\x1a\n" + bytes(99),
    "compressed more than 2 times": gzip.compress(gzip.compress(gzip.compress(b"PBDEMS2\0"))),
}


@pytest.mark.parametrize("message", OTHER_FILES)
def test_each_wrong_file_is_named(message, saved):
    with pytest.raises(gs.SourceError, match=message):
        read(saved(OTHER_FILES[message]))


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(gs.SourceError, match="is a folder"):
        gs.open(tmp_path)
    with pytest.raises(gs.SourceError, match="does not exist"):
        gs.open(tmp_path / "typo.dem")


@needs_real_data
@pytest.mark.parametrize(
    ("file", "message"),
    [("cs2-14132", "Counter-Strike"), ("deadlock-10524", "Deadlock"), ("source1-head", "Source 1")],
)
def test_real_replays_of_other_games(file, message):
    with pytest.raises(gs.SourceError, match=message):
        read(DATA / "replays" / "other-games" / f"{file}.dem")


@pytest.mark.parametrize("wrapping", ["plain", "zstd"])
def test_a_log_is_told_by_its_magic(wrapping, saved, tmp_path, monkeypatch):
    gs.record(simulated(3).path, tmp_path / "log")
    path = saved(WRAPPINGS[wrapping]((tmp_path / "log").read_bytes()))
    assert gs.open(path).origin.kind == "log"
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert read(path) == read("-") == (all_ticks(), None)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs mkfifo")
def test_a_named_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(gzip.compress(replay(), 1),)).start()
    stream = gs.open(pipe)
    assert read(stream) == (all_ticks(), None)
    with pytest.raises(gs.UsageError, match="once"):
        read(stream)

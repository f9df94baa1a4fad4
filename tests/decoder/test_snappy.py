"""Joined blocks are accepted, refused and inflated as the library does them one by one."""

import random

import numpy as np
import snappy

from gem_stream.sources.frames import FRAME
from gem_stream.sources.snappy_run import inflate_frames
from gem_stream.wire.bits import PADDING, padded
from gem_stream.wire.ids import COMPRESSED
from tests.fuzz.mutate import mutate

FAR_COPY = b"\x08\x0cabcd\x0f\x04\x00\x00\x00"  # which the compressor never writes


def one_by_one(blocks, commands):
    for block, command in zip(blocks, commands, strict=True):
        try:
            yield snappy.uncompress(block) if command else block
        except snappy.UncompressError:
            return


def test_joined_blocks_equal_the_librarys_own_reading():
    refused = 0
    for seed in range(2000):
        rng = random.Random(seed)
        words = [rng.randbytes(rng.choice((1, 5, 70, 300, 3000))) for _ in range(4)]
        blocks = [snappy.compress(b"".join(rng.choices(words, k=k))) for k in (0, 3, 20)]
        blocks.insert(1, FAR_COPY)
        damaged = rng.randrange(len(blocks))
        blocks[damaged] = blocks[damaged][:1] + mutate(blocks[damaged][1:], rng)
        commands, place = [COMPRESSED] * len(blocks), rng.randrange(len(blocks))
        blocks.insert(place, rng.choice([b"", *words]))
        commands.insert(place, 0)
        bounds, rows = np.cumsum([0, *map(len, blocks)]), np.zeros(len(blocks), FRAME)
        rows["command"], rows["start"], rows["stop"] = commands, bounds[:-1], bounds[1:]
        count, plain = inflate_frames(padded(*blocks), rows, 1 << 25)
        expected = list(one_by_one(blocks, commands))
        assert [plain[row.start : row.stop].tobytes() for row in rows[:count]] == expected
        assert plain.tobytes() == b"".join([*expected, PADDING])
        refused += count < len(blocks)
    assert 500 < refused < 1900

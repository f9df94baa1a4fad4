"""`gem-stream batch` as a whole command: its gain from a second worker, and its memory."""

import itertools
import os

from benchmarks.measuring import MB, MOST_GROWTH, command, peak_memory
from benchmarks.scoreboard import BATCH_OF_ONE, BATCH_OF_TWO, BATCH_SIZE
from tests.many import support

FEW, MANY = 40, 400


def test_one_worker(full_match, race, tmp_path):
    race(BATCH_OF_ONE, batch_of_copies(full_match, tmp_path, jobs=1), rounds=1, warm=False)


def test_two_workers(full_match, race, tmp_path):
    race(BATCH_OF_TWO, batch_of_copies(full_match, tmp_path, jobs=2), rounds=1, warm=False)


def batch_of_copies(match, folder, jobs):
    """A copy is decoded, folded and encoded like any match; only then is it found to be a copy."""
    (folder / "in").mkdir()
    first = folder / "in" / "0.dem"
    first.write_bytes(match.read_bytes())
    for number in range(1, BATCH_SIZE):
        os.link(first, folder / "in" / f"{number}.dem")
    command("batch", first, "-o", folder / "compiled")
    outputs = (folder / f"out-{number}" for number in itertools.count())

    def run():
        done = command("batch", folder / "in", "-o", next(outputs), "--jobs", jobs)
        assert f"1 written, {BATCH_SIZE - 1} duplicate.".encode() in done.stdout

    return run


def test_memory_against_the_number_of_matches(scoreboard, tmp_path):
    paths = support.small_matches(tmp_path / "in", MANY)
    command("batch", paths[0], "-o", tmp_path / "compiled")
    few, many = (
        peak_memory("batch", *paths[:count], "-o", tmp_path / str(count), "--jobs", 2)
        for count in (FEW, MANY)
    )
    assert len(support.rows(tmp_path / str(MANY), "matches")) == MANY
    scoreboard.notes.append(
        f"Peak memory of a batch with two workers: {few / MB:.0f} MB for {FEW} short matches, "
        f"{many / MB:.0f} MB for {MANY}"
    )
    assert many <= MOST_GROWTH * few

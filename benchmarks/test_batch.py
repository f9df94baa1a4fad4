"""`gem-stream batch` as a whole command: its gain from a second worker, and its memory."""

import itertools
import os
import subprocess
import time
from contextlib import suppress

import psutil

from benchmarks.contestants import command
from benchmarks.scoreboard import BATCH_OF_ONE, BATCH_OF_TWO, BATCH_SIZE
from tests.many import support

MB = 1_000_000
FEW, MANY = 40, 400
MOST_GROWTH = 1.25  # for ten times the matches; a sampled peak moves by a tenth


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


def peak_memory(*arguments):
    """The most that the command and its workers were seen to hold together."""
    peak, quiet = 0, {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(support.command(*arguments), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    assert process.returncode == 0
    return peak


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

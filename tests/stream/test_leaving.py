"""A reading that is dropped half way, or carried into a forked process."""

import bz2
import os
import subprocess
import sys

import pytest

import gem_stream as gs
from tests.stream.scripted import scripted

START = """
import gc, itertools, os, sys, threading, time, weakref
import gem_stream as gs
from gem_stream.sources import compression, files

files.PIECE_BYTES = 64
"""

# The collector finds the reading on a bzip2 worker, for which the reading's other threads wait.
COLLECTED_ON_A_WORKER = """
def collect_and_start(block, start_block=compression._start_block):
    if threading.current_thread() is not threading.main_thread():
        time.sleep(0.002)
        gc.collect()
    return start_block(block)

compression._start_block = collect_and_start
gc.disable()
gc.freeze()
is_collected, stream = threading.Event(), gs.open(sys.argv[1])
while not is_collected.wait(0.1):
    batches = stream.batches()
    next(batches)
    weakref.finalize(batches, is_collected.set)
    cycle = [batches]
    cycle.append(cycle)
    del batches, cycle
while threading.active_count() > 1:
    time.sleep(0.01)
print("ended")
"""

DROPPED_WHILE_A_THREAD_WORKS = """
from gem_stream.stream import ahead

is_waiting, is_dropped = threading.Event(), threading.Event()

def stalling(records, *bounds):
    yield from itertools.islice(records, 2)
    is_waiting.set()
    is_dropped.wait()

ahead._joined = stalling
batches = gs.open(sys.argv[1]).batches()
next(batches)
is_waiting.wait()
del batches
is_dropped.set()
print("ended")
"""

FORKED = """
stream = gs.open(sys.argv[1])
batches = stream.batches()
steps = len(next(batches)) if sys.argv[2] == "begun" else 0
if not os.fork():
    try:
        list(batches)
    except gs.UsageError as error:
        print(error, flush=True)
    sys.exit()
os.wait()
print(steps + sum(map(len, batches)))
"""


def run(program, *arguments, threads="2", **options):
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program, *arguments],
        env=os.environ | {"GEM_STREAM_THREADS": threads},
        capture_output=True,
        timeout=25,
        **options,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("leaving") / "match.dem"
    path.write_bytes(scripted())
    return path


def test_the_collector_may_find_a_reading_on_one_of_its_own_threads(replay, tmp_path):
    data, packed = replay.read_bytes(), tmp_path / "match.dem.bz2"
    packed.write_bytes(b"".join(bz2.compress(data[at:][:256]) for at in range(0, len(data), 256)))
    assert run(COLLECTED_ON_A_WORKER, packed) == ["ended"]


def test_dropping_a_reading_waits_for_no_thread(replay):
    assert run(DROPPED_WHILE_A_THREAD_WORKS, replay) == ["ended"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.parametrize(
    ("is_piped", "moment", "threads"),
    [(False, "begun", "1"), (False, "begun", "2"), (True, "opened", "2")],
)
def test_a_forked_child_gets_an_error_and_its_parent_reads_on(replay, is_piped, moment, threads):
    source = "-" if is_piped else replay
    error, steps = run(FORKED, source, moment, threads=threads, input=replay.read_bytes())
    assert "forked" in error
    assert int(steps) == sum(map(len, gs.open(replay).batches()))

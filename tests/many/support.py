"""Small matches, reducers that misbehave on cue, and ways to run a batch and read it back."""

import subprocess
import sys
import textwrap
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq

import gem_stream as gs
from gem_stream.simulator import Match

PATIENCE_S = 120  # enough for a first compilation on a busy machine
WORTHS = "SELECT match_id, net_worth FROM totals WHERE slot = 0 ORDER BY 1"


def small_match(path, match_id=1, *, horn_after_s=2, worth=700, **options):
    """A whole match of 70 seconds, in which slot 0 is worth `worth`."""
    match = Match(match_id=match_id, **options)
    match.run(horn_after_s, ticks=30)
    match.set_ledger(0, m_iNetWorth=worth)
    match.horn()
    match.run(70, ticks=30)
    match.end()
    path.parent.mkdir(parents=True, exist_ok=True)
    return match.save(path)


def small_matches(folder, count):
    """Their ids are 1, 2, ..., and slot 0 is worth as much as the id."""
    return [small_match(folder / f"{n:03}.dem", n, worth=n) for n in range(1, count + 1)]


def cut_copy(whole, path, share=0.8):
    content = whole.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path


def batch_here(paths, output, reducers=("ledger",), **options):
    """A batch on one thread, which spares a test the start of a process."""
    with ThreadPoolExecutor(1) as executor, warnings.catch_warnings():
        warnings.simplefilter("ignore", gs.ResultWarning)
        return gs.batch(paths, output, reducers, executor=executor, jobs=1, **options)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def rows(output, table):
    return pq.read_table(output / table).to_pylist()


def files_in(folder):
    """The content of each file at any depth, by its path from the folder."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def worths(output):
    """(match_id, slot 0's final net worth) for each stored match."""
    found = [(r["match_id"], r["net_worth"]) for r in rows(output, "totals") if r["slot"] == 0]
    return sorted(found, key=lambda pair: pair[1])


def reducer_file(folder, body, name="mine.py"):
    """A user's reducer whose `result` runs `body`, with `match` and the folder `HERE` at hand."""
    source = f"""
import os, pathlib, time
import gem_stream as gs

HERE = pathlib.Path({str(folder)!r})

class Mine(gs.Reducer):
    def start(self):
        return []

    def result(self, state, match):
{textwrap.indent(textwrap.dedent(body), " " * 8)}
"""
    (folder / name).write_text(source, encoding="utf-8")
    return f"{folder / name}:Mine"


def command(*arguments):
    return [sys.executable, "-m", "gem_stream", *map(str, arguments)]


def run_command(*arguments, **options):
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=PATIENCE_S, **options
    )


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "what the test waits for did not happen"
        time.sleep(0.02)
    return value

"""Ways to run a command, and to measure time and memory."""

import gc
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from gem_stream.decoder.sign_on import read_schema
from gem_stream.log.entity_unpacking import field_rules
from gem_stream.log.header import _load_schema

MB = 1_000_000
MOST_MEMORY = 300 * MB
MOST_GROWTH = 1.25  # of memory with a larger input; a sampled peak moves by a tenth


def start_afresh():
    """Before a timed run: no schema is kept, as the peers keep none, and no garbage is left."""
    for cache in read_schema, _load_schema, field_rules:
        cache.cache_clear()
    gc.collect()


def _line(arguments):
    return [sys.executable, "-m", "gem_stream", *map(str, arguments)]


def command(*arguments, **options):
    """Run a command of gem-stream to its end."""
    return subprocess.run(_line(arguments), check=True, capture_output=True, **options)


@contextmanager
def running(*arguments):
    """Gives the process of a command, with pipes to its input and output, and then kills it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen(_line(arguments), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def measure(*arguments, has_workers=False):
    """A command's seconds, and the most memory that it and its workers were seen to hold."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(_line(arguments), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                workers = process.children(recursive=True) if has_workers else []
                peak = max(peak, sum(each.memory_info().rss for each in (process, *workers)))
            time.sleep(0.05 if has_workers else 0.005)  # finding the workers takes a while
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def peak_memory(*arguments):
    return measure(*arguments, has_workers=True)[1]


def least_cpu_s(jobs, *arguments, rounds=5):
    """Each job's least CPU time, by name. They take turns, so a drift in speed touches all."""
    spent = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.process_time()
            job(*arguments)
            spent[name].append(time.process_time() - start)
    return {name: min(each) for name, each in spent.items()}

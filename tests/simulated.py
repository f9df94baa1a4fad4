"""Simulated matches on our own schema, each written once a test run. Do not change the files."""

import atexit
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gem_stream.simulator import write_sample


class Simulated(NamedTuple):
    path: Path
    truth: dict  # truth["tables"]["ledger"] and so on: `write_sample` describes the keys


@cache
def _folder():
    folder = Path(tempfile.mkdtemp(prefix="gem-stream-simulated-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cache
def _written(minutes, seed):
    path = _folder() / f"simulated-{minutes}min-seed{seed}.dem"
    write_sample(path, minutes, seed, truth=path.with_suffix(".json"))
    return path


def simulated(minutes=11, seed=0):
    """The replay's path, and a fresh copy of its truth."""
    path = _written(minutes, seed)
    return Simulated(path, json.loads(path.with_suffix(".json").read_bytes()))

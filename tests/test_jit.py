"""The kernel cache, tried in real processes."""

import os
import subprocess
import sys

import pytest

HELPER = """
from typing import NamedTuple
import gem_stream as gs
SCALE = 2
class Pair(NamedTuple):
    left: int
    right: int
@gs.kernel
def scaled(x):
    return x * SCALE + 0
"""
MAIN = """
import logging, sys
import gem_stream as gs
import helper
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
@gs.kernel
def top(pair):
    return helper.scaled(pair.left)
print(top(helper.Pair(left=eval(sys.argv[1]), right=100)))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER)
    (tmp_path / "main.py").write_text(MAIN)

    def start(argument="5", errors=None, **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        command = [sys.executable, "-B", "main.py", argument]
        return subprocess.Popen(
            command,
            cwd=tmp_path,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )

    return start


def lines(process):
    return process.communicate(timeout=120)[0].splitlines()


def test_an_edit_in_another_file_never_runs_stale_code(start, tmp_path):
    assert lines(start()) == ["compiling top", "10"]
    assert lines(start()) == ["10"]
    swapped = "right: int\n    left: int"
    edits = [("SCALE = 2", "SCALE = 3"), ("+ 0", "+ 1"), ("left: int\n    right: int", swapped)]
    for (old, new), result in zip(edits, ("15", "11", "10"), strict=True):
        (tmp_path / "helper.py").write_text(HELPER.replace(old, new))
        assert lines(start()) == ["compiling top", result]


def test_workers_that_start_together_and_a_torn_file_do_not_spoil_the_cache(start, tmp_path):
    arguments = ["5", "2.5", "5"]
    workers = [start(argument) for argument in arguments]
    assert [lines(worker)[-1] for worker in workers] == ["10", "5.0", "10"]
    assert [lines(start(argument)) for argument in arguments[:2]] == [["10"], ["5.0"]]
    for path in (tmp_path / "__pycache__").glob("*.kernel"):
        path.write_bytes(path.read_bytes()[:100])
    assert lines(start()) == ["compiling top", "10"]


def test_an_installation_that_cannot_be_written_to_still_caches(start, tmp_path):
    (tmp_path / "__pycache__").write_text("")  # permissions would not stop an administrator
    home = {"XDG_CACHE_HOME": str(tmp_path / "home")}
    assert lines(start(**home)) == ["compiling top", "10"]
    assert lines(start(**home)) == ["10"]


def test_a_cache_file_with_any_damage_is_compiled_again(start, tmp_path):
    assert lines(start()) == ["compiling top", "10"]
    (path,) = (tmp_path / "__pycache__").glob("*.kernel")
    data = path.read_bytes()
    code = data.index(b"\x7fELF" if sys.platform == "linux" else b"top") + 64
    path.write_bytes(data[:code] + bytes(64) + data[code + 64 :])
    assert lines(start()) == ["compiling top", "10"]
    assert lines(start()) == ["10"]


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME names the user's cache")
def test_having_nowhere_to_cache_is_said(start, tmp_path):
    (tmp_path / "__pycache__").write_text("")
    advice, *rest = lines(start(XDG_CACHE_HOME=str(tmp_path / "__pycache__")))
    assert "NUMBA_CACHE_DIR" in advice and rest == ["compiling top", "10"]


WILD_INDEX = """
import numpy as np, gem_stream as gs
@gs.kernel
def wild(values, at):
    return values[at]
wild(np.zeros(1), 1 << 44)
"""


def test_a_kernel_that_crashes_says_how_to_find_the_fault(start, tmp_path):
    (tmp_path / "main.py").write_text(WILD_INDEX)
    said = "\n".join(lines(start(errors=subprocess.STDOUT)))
    assert "wild" in said and "NUMBA_BOUNDSCHECK=1" in said and "IndexError" not in said
    assert "IndexError" in lines(start(errors=subprocess.STDOUT, NUMBA_BOUNDSCHECK="1"))[-1]

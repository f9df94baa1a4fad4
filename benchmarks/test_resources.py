"""Memory, growth with the match's length, and the first compilation. Each is a new process."""

import os
import time

import pytest

from benchmarks.measuring import MB, MOST_MEMORY, command, measure


def measure_commands(replay, log):
    commands = {
        "analyze": ("analyze", replay),
        "analyze -r all": ("analyze", replay, "-r", "all"),
        "record": ("record", replay, "-o", log, "--force"),
        "reading the whole log": ("info", log),
    }
    return {name: min(measure(*each) for _ in range(2)) for name, each in commands.items()}


def test_memory_and_log_size(full_match, scoreboard, tmp_path):
    log = tmp_path / "match.gemlog"
    peaks = {name: peak for name, (_, peak) in measure_commands(full_match, log).items()}
    sizes = full_match.stat().st_size, log.stat().st_size
    scoreboard.notes += [
        f"Peak memory of {name}: {peak / MB:.0f} MB; the goal is 300"
        for name, peak in peaks.items()
    ]
    scoreboard.notes.append(f"Replay {sizes[0] / MB:.1f} MB, log {sizes[1] / MB:.1f} MB")
    assert max(peaks.values()) <= MOST_MEMORY
    assert sizes[1] <= 0.6 * sizes[0]


@pytest.mark.slow
def test_a_match_ten_times_as_long(match_of, scoreboard, tmp_path):
    short, long = (measure_commands(match_of(m), tmp_path / "match.gemlog") for m in (45, 450))
    for name, (seconds, peak) in long.items():
        growth = seconds / short[name][0]
        scoreboard.notes.append(
            f"450 minutes against 45, {name}: {growth:.1f} times as long, "
            f"{peak / MB:.0f} MB against {short[name][1] / MB:.0f}"
        )
        assert growth <= 11 and peak <= MOST_MEMORY


def test_first_compilation(full_match, scoreboard, tmp_path):
    cold, start = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, time.perf_counter()
    first = command("analyze", full_match, env=cold)
    seconds = time.perf_counter() - start
    scoreboard.notes.append(f"First `analyze`, compiling: {seconds:.1f} s; the goal is 20")
    assert b"ompiling" in first.stderr
    assert b"ompiling" not in command("analyze", full_match, env=cold).stderr

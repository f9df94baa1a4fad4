"""Makes the inputs, and prints each ratio beside its goal once all contestants have run."""

import os
from pathlib import Path

import pytest

import gem_stream as gs
from benchmarks.measuring import start_afresh
from benchmarks.scoreboard import Scoreboard
from gem_stream.simulator import write_sample
from tests.bytecode import compile_sources
from tests.real_data import REPLAY_2024

SCOREBOARD = Scoreboard()


def pytest_configure():
    compile_sources()


@pytest.fixture(scope="session")
def scoreboard():
    return SCOREBOARD


@pytest.fixture(scope="session")
def match_of(tmp_path_factory):
    """Simulated matches over the real 2024 replay. GEM_STREAM_INPUTS keeps them between runs."""
    if not REPLAY_2024.exists():
        pytest.skip(f"no template at {REPLAY_2024}")
    folder = Path(os.environ.get("GEM_STREAM_INPUTS") or tmp_path_factory.mktemp("inputs"))

    def match_of(minutes):
        path = folder / f"simulated-{minutes}.dem"
        if not path.exists():
            write_sample(path, minutes, template=REPLAY_2024)
        return path

    return match_of


@pytest.fixture(scope="session")
def full_match(match_of):
    return match_of(45)


@pytest.fixture(scope="session")
def full_log(full_match, tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "match.gemlog"
    gs.record(full_match, path)
    return path


@pytest.fixture
def race(benchmark):
    """Time a contestant, and put its median on the scoreboard."""

    def race(name, run, rounds=7, warm=True, setup=start_afresh):
        result = benchmark.pedantic(run, setup=setup, rounds=rounds, warmup_rounds=int(warm))
        if benchmark.stats:
            SCOREBOARD.figures[name] = benchmark.stats.stats.median
        return result

    return race


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter):
    yield  # pytest-benchmark's own table comes first
    for line in SCOREBOARD.lines():
        terminalreporter.write_line(line)


def pytest_sessionfinish(session):
    if SCOREBOARD.has_fallen_behind():
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

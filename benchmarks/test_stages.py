"""Where the time goes on one core: each stage's own share of a run, by a clock around it."""

import inspect
import pkgutil
import time
from collections import Counter
from statistics import median

import pytest

from benchmarks.contestants import every_field, every_field_with_state, whole_match
from benchmarks.measuring import start_afresh

STAGES = {
    "Finding frames": "gem_stream.sources.replay._find_frames",
    "Snappy": "gem_stream.sources.frames.inflate_frames",
    "Splitting packets": "gem_stream.decoder.decoder.split",
    "Building the schema": "gem_stream.decoder.sign_on.SignOn.finish",
    "Entities": "gem_stream.decoder.entities.reader.EntityReader.read",
    "Messages": "gem_stream.decoder.assembler.read_messages",
    "Combat entries": "gem_stream.decoder.assembler.read_combat_log",
    "Clock and roster": "gem_stream.decoder.tracker.Tracker._follow",
    "Keeping state": "gem_stream.events.world.World.apply",
    "Narrowing and folding": "gem_stream.engine.run.Run.take",
    "Results": "gem_stream.engine.run.Run.analysis",
}
_FOLDING = {"Narrowing and folding", "Results"}
SKIPPED = {  # by job, the stages that it can do without
    whole_match: {"Keeping state"},
    every_field: {"Keeping state", "Messages", *_FOLDING},
    every_field_with_state: {"Messages", "Combat entries", *_FOLDING},
}
ROUNDS = 7


def timed(function, name, spent):
    assert not inspect.isgeneratorfunction(function)

    def call(*arguments):
        start = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            spent[name] += time.perf_counter() - start

    return call


@pytest.mark.parametrize("job", SKIPPED)
def test_stages(job, full_match, scoreboard, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_THREADS", "1")
    spent, rounds = Counter(), []
    for name, target in STAGES.items():
        monkeypatch.setattr(target, timed(pkgutil.resolve_name(target), name, spent))
    for _ in range(ROUNDS):
        spent.clear()
        start_afresh()
        start = time.perf_counter()
        job(full_match)
        spent["The rest"] = time.perf_counter() - start - spent.total()
        rounds.append(spent.copy())
    # A stage that no longer goes through its name would be counted among the rest, unnoticed.
    assert STAGES.keys() - spent.keys() <= SKIPPED[job]
    assert spent["Entities"] > spent["Building the schema"], "a clock is around the wrong call"
    figures = (f"{name} {1000 * median(r[name] for r in rounds):.0f}" for name in spent)
    scoreboard.notes.append(f"Milliseconds of {job.__name__}: {'; '.join(figures)}")

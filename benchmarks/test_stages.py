"""Where the time goes on one core: each stage's own share of a run, by a clock around it."""

import inspect
import pkgutil
import time
from collections import Counter
from statistics import median

import pytest

import gem_stream as gs
from benchmarks.contestants import every_field, whole_match
from gem_stream.decoder.sign_on import read_schema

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


def state(source):
    return gs.open(source).state()


@pytest.mark.parametrize("job", [whole_match, every_field, state])
def test_stages(job, full_match, scoreboard, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_THREADS", "1")
    spent, rounds = Counter(), []
    for name, target in STAGES.items():
        monkeypatch.setattr(target, timed(pkgutil.resolve_name(target), name, spent))
    for _ in range(ROUNDS):
        spent.clear()
        read_schema.cache_clear()
        start = time.perf_counter()
        job(full_match)
        spent["The rest"] = time.perf_counter() - start - spent.total()
        rounds.append(spent.copy())
    assert spent["Splitting packets"] > 0
    assert spent["Entities"] > spent["Building the schema"], "a clock is around the wrong call"
    figures = (f"{name} {1000 * median(r[name] for r in rounds):.0f}" for name in spent)
    scoreboard.notes.append(f"Milliseconds of {job.__name__}: {'; '.join(figures)}")

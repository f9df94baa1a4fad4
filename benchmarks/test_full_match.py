"""The 45-minute simulated match, beside both peers."""

import bz2
import os
from functools import partial
from pathlib import Path

import psutil
import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import (
    WHOLE_MATCH,
    default_job,
    every_field,
    every_field_with_state,
    gem_parse,
    main_job,
    manta_decode,
    whole_match,
)
from benchmarks.measuring import command, least_cpu_s
from gem_stream.engine.registry import ALL_REDUCERS
from gem_stream.engine.run import Run
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.zstd import zstd


@pytest.fixture(params=["", names.ONE_CORE], ids=["two-cores", "one-core"])
def cores(request, monkeypatch):
    process = psutil.Process()
    allowed = process.cpu_affinity()
    if request.param:
        monkeypatch.setitem(os.environ, "GEM_STREAM_THREADS", "1")
        process.cpu_affinity(allowed[:1])
    yield request.param
    process.cpu_affinity(allowed)


def packed(replay, module):
    path = replay.with_suffix(f".dem.{module.__name__.rpartition('.')[2]}")
    if not path.exists():
        path.write_bytes(module.compress(replay.read_bytes()))
    return path


def test_manta(race, full_match):
    race(names.MANTA, lambda: manta_decode(full_match), rounds=3)


def test_main_job(race, full_match, cores):
    race(names.MAIN_JOB + cores, lambda: main_job(full_match))


def test_main_job_with_deaths(race, full_match):
    deaths = gs.load_reducer(f"{Path(__file__).parents[1] / 'examples' / 'deaths.py'}:Deaths")
    race(names.WITH_DEATHS, lambda: main_job(full_match, deaths))


def test_whole_match(race, full_match, cores):
    race(names.WHOLE_MATCH + cores, lambda: whole_match(full_match))


def test_all(race, full_match):
    race(names.ALL, lambda: gs.analyze(full_match, ["all"]).tables())


def test_what_the_further_reducers_add(full_match, scoreboard):
    def job(reducers):
        return lambda source: gs.analyze(source, reducers).tables()

    jobs = {
        names.WITH_STATES: job([*ALL_REDUCERS, "states"]),
        names.ALL + names.BUSY: job(ALL_REDUCERS),
        names.WHOLE_MATCH + names.BUSY: whole_match,
    }
    scoreboard.figures |= least_cpu_s(jobs, full_match)


def test_opendota(race, full_match):
    race(names.OPENDOTA, lambda: gs.fold(full_match, "opendota")[0].to_dict())


def test_state(race, full_match, cores):
    race(names.STATE + cores, lambda: every_field_with_state(full_match))


def test_sample(race, full_match):
    sample = gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 1, heroes_only=True)
    race(names.SAMPLE, lambda: gs.fold(full_match, sample))


def test_every_field(race, full_match, cores):
    assert race(names.EVERY_FIELD + cores, lambda: every_field(full_match)) > 25_000_000


def test_fresh_process(race, full_match):
    reducers = [word for name in WHOLE_MATCH for word in ("-r", name)]
    race(names.FRESH_PROCESS, lambda: command("analyze", full_match, *reducers))


def test_record(race, full_match, cores, tmp_path):
    race(names.RECORD + cores, lambda: gs.record(full_match, tmp_path / "m.gemlog", force=True))


def test_folds_alone(race, full_match):
    records = list(gs.open(full_match).origin.read(Demand([EVERYTHING])))

    def fold():
        run = Run([Draft(), Lanes(), Ledger(), Positions(), Laning()])
        for record in records:
            run.take(record)
        return run.analysis()

    assert race(names.FOLDS, fold).match.complete


def test_zstd(race, full_match):
    path = packed(full_match, zstd)
    race(names.FROM_ZSTD, lambda: default_job(path))


def test_bzip2(race, full_match):
    path = packed(full_match, bz2)
    gs.open(path)  # loads the kernel that finds the blocks
    race(names.FROM_BZIP2, lambda: default_job(path), rounds=2, warm=False)


def test_the_standard_decompressor(race, full_match):
    def decompress(path):
        with bz2.open(path) as file:
            while file.read(1 << 20):
                pass

    race(names.BUNZIP, partial(decompress, packed(full_match, bz2)), rounds=2, warm=False)


def test_gem_parse(race, full_match):
    race(names.GEM, lambda: gem_parse(full_match), rounds=1, warm=False)

"""The 45-minute simulated match, beside both peers."""

import bz2
import os
from pathlib import Path

import psutil
import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import command, every_field, gem_parse, main_job, manta_decode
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


def test_manta(race, full_match):
    race(names.MANTA, lambda: manta_decode(full_match), rounds=3)


def test_main_job(race, full_match, cores):
    race(names.MAIN_JOB + cores, lambda: main_job(full_match))


def test_main_job_with_deaths(race, full_match):
    deaths = gs.load_reducer(f"{Path(__file__).parents[1] / 'examples' / 'deaths.py'}:Deaths")
    race(names.WITH_DEATHS, lambda: main_job(full_match, deaths))


def test_whole_match(race, full_match):
    race(names.WHOLE_MATCH, lambda: gs.analyze(full_match, ["all"]).tables())


def test_sample(race, full_match):
    sample = gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 1, heroes_only=True)
    race(names.SAMPLE, lambda: gs.fold(full_match, sample))


def test_every_field(race, full_match, cores):
    assert race(names.EVERY_FIELD + cores, lambda: every_field(full_match)) > 10_000_000


def test_fresh_process(race, full_match):
    race(names.FRESH_PROCESS, lambda: command("analyze", full_match))


def test_record(race, full_match, cores, tmp_path):
    race(names.RECORD + cores, lambda: gs.record(full_match, tmp_path / "m.gemlog", force=True))


def test_main_job_from_the_log(race, full_match, full_log, cores):
    assert race(names.FROM_LOG + cores, lambda: main_job(full_log)) == main_job(full_match)


def test_folds_alone(race, full_match):
    records = list(gs.open(full_match).origin.read(Demand([EVERYTHING])))

    def fold():
        run = Run([Draft(), Lanes(), Ledger(), Positions(), Laning()])
        for record in records:
            run.take(record)
        return run.analysis()

    assert race(names.FOLDS, fold).match.complete


@pytest.mark.parametrize(("packing", "module"), [("zstd", zstd), ("bzip2", bz2)])
def test_compressed(race, full_match, tmp_path, packing, module):
    path = tmp_path / "match.dem.bz2"
    path.write_bytes(module.compress(full_match.read_bytes()))
    race(f"{names.MAIN_JOB} from {packing}", lambda: main_job(path), rounds=3)


def test_gem_parse(race, full_match):
    race(names.GEM, lambda: gem_parse(full_match), rounds=1, warm=False)

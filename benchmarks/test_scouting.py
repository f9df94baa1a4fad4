"""`gem-stream report --team` over a season's logs, against reading the same logs. Both are whole
commands, on all cores."""

import itertools

import pytest
from gem_stream.reducers.scouting.report import TABLES

import gem_stream as gs
from benchmarks.measuring import command
from benchmarks.scoreboard import READING, SCOUTING
from gem_stream.queries.catalog import Catalog
from gem_stream.simulator import write_season

MATCHES, MINUTES = 30, 30


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("season")
    for replay in write_season(folder, MATCHES, MINUTES):
        gs.record(replay, replay.with_suffix(".gemlog"))
        replay.unlink()
    return folder


def test_scouting(logs, race, tmp_path):
    page = tmp_path / "page.html"
    race(SCOUTING, lambda: command("report", logs, "--team", "Tin Herons", "-o", page), rounds=3)
    assert "Scouted in 20 matches" in page.read_text(encoding="utf-8")


def test_reading(logs, race, tmp_path):
    options = [f"--reducer={each.label()}" for each in Catalog([]).reducers_for(TABLES)]
    outputs = (tmp_path / str(number) for number in itertools.count())
    race(READING, lambda: command("batch", logs, "-o", next(outputs), *options), rounds=3)

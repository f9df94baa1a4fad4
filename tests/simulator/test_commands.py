"""`gem-stream sample` and `gem-stream demo`."""

import json
import subprocess
import sys

import pytest

from gem_stream.cli import main
from gem_stream.simulator import Match, ReplayWriter, own_schema, write_sample
from tests.real_data import DATA, REPLAY_2015, needs_real_data
from tests.simulated import simulated


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It holds an earlier output and truth, which a run that fails must leave as they are."""
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    for name in ("match.dem", "truth.json"):
        (tmp_path / "out" / name).write_text("earlier")
    return tmp_path / "out"


def is_unharmed(folder):
    found = {path.name: path.read_bytes() for path in folder.iterdir()}
    return found == {"match.dem": b"earlier", "truth.json": b"earlier"}


def sample(*more):
    return main(["sample", "-o", "match.dem", "--truth", "truth.json", *map(str, more)])


def test_sample_writes_a_match_and_its_truth(folder, capsys):
    assert sample("--minutes", 1, "--seed", 3) == 0
    assert "simulated" in capsys.readouterr().err
    assert sorted(path.name for path in folder.iterdir()) == ["match.dem", "truth.json"]
    assert (folder / "match.dem").read_bytes() == simulated(1, 3).path.read_bytes()
    assert json.loads((folder / "truth.json").read_text()) == simulated(1, 3).truth


@pytest.mark.parametrize("matches", [0, 2])
def test_a_season_that_is_refused_changes_nothing(folder, capsys, matches):
    (folder / "simulated-9000000001.dem").write_bytes(b"\0mine")
    assert main(["sample", "-o", ".", "--matches", str(matches), "--truth", "truth.json"]) == 2
    assert ("--force" if matches else "1 to 1,000 matches") in capsys.readouterr().err
    (folder / "simulated-9000000001.dem").unlink()
    assert is_unharmed(folder)


def test_demo_analyzes_a_match_and_says_that_it_is_simulated(folder, capsys):
    assert main(["demo"]) == 0
    shown = capsys.readouterr().out
    assert "simulated" in shown.lower()
    assert str(simulated().truth["match"]["match_id"]) in shown
    assert is_unharmed(folder)


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["--minutes", 0], 2, "1 to 600 minutes"),
        (["--minutes", 10**9], 2, "1 to 600 minutes"),
        (["--truth", "match.dem"], 2, "named twice"),
        (["--template", "match.dem"], 2, "named twice"),
        (["--truth", "match.dem/truth.json"], 2, "needs a folder"),
        (["-o", "."], 2, "is a folder"),
        (["--template", "missing.dem"], 3, "missing.dem"),
        (["--template", __file__], 3, "text"),
        pytest.param(["--template", REPLAY_2015], 3, "lacks the field", marks=needs_real_data),
        pytest.param(
            ["--template", DATA / "replays" / "other-games" / "deadlock-10524.dem"],
            3,
            "Deadlock",
            marks=needs_real_data,
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(folder, capsys, options, code, cause):
    assert sample(*options) == code
    assert cause in capsys.readouterr().err
    assert is_unharmed(folder)


@pytest.mark.parametrize("missing", ["CDOTA_BaseNPC_Creep_Lane", "m_iBountyGold"])
def test_a_template_that_lacks_something_is_refused(folder, tmp_path, capsys, missing):
    template = Match(ReplayWriter(own_schema().remove(missing))).save(tmp_path / "template.dem")
    assert sample("--template", template) == 3
    assert missing in capsys.readouterr().err
    assert is_unharmed(folder)


def test_an_interrupted_run_leaves_nothing(folder):
    def interrupt(share_done):
        if share_done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_sample("match.dem", 1, truth="truth.json", progress=interrupt)
    assert is_unharmed(folder)


def test_a_process_that_dies_leaves_nothing(folder):
    code = (
        "import os; from gem_stream.simulator import write_sample; write_sample("
        "'match.dem', 1, truth='truth.json', progress=lambda done: done > 0.5 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert is_unharmed(folder)

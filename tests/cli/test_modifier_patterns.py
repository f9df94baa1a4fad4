"""A pattern of modifiers is judged by the whole source. This one has a haste and a lasting buff."""

import subprocess
import sys

import pytest

import gem_stream as gs
from tests.events import whole_match

TYPO = "no modifier that occurs in the source fits 'haste'. Did you mean modifier_haste?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modifiers")
    (folder / "replay").write_bytes(whole_match.replay())
    gs.record(folder / "replay", folder / "log")
    return folder


@pytest.mark.parametrize("source", ["replay", "log"])
@pytest.mark.parametrize(
    "more", ["", "--until 0:10", "--from 3:00", "--modifier *_lasting", "--format csv"]
)
def test_a_pattern_that_fits_nothing_is_an_error(run, folder, tmp_path, source, more):
    output = tmp_path / "rows"
    outcome = run("events", folder / source, "--modifier", "haste", "-o", output, *more.split())
    assert (outcome.code, outcome.err) == (2, f"error: {TYPO}\n") and not output.exists()


@pytest.mark.parametrize("source", ["replay", "log"])
def test_one_that_fits_only_outside_the_times_is_not(run, folder, source):
    for times in ["--until", "-0:00.01"], ["--from", "3:50"]:
        assert run("events", folder / source, "--modifier", "*_haste", *times) == (0, "", "")


def test_python_raises_unless_the_selection_says_not_to(folder):
    stream = gs.open(folder / "replay")
    for read in stream.table, stream.events:
        with pytest.raises(gs.UsageError, match="Did you mean modifier_haste"):
            list(read(modifiers="haste"))
    assert list(stream.batches(gs.Selection(modifiers="haste", must_match=False)))


def test_a_cut_source_and_a_pipe_get_a_warning(run, tmp_path):
    data = whole_match.replay()
    (tmp_path / "cut").write_bytes(data[:-200])
    code, _, err = run("events", tmp_path / "cut", "--modifier", "haste")
    assert code == 4 and f"warning: {TYPO}" in err
    command = [sys.executable, "-m", "gem_stream", "events", "-", "--modifier", "haste"]
    piped = subprocess.run(command, input=data, capture_output=True, check=True)
    assert f"warning: {TYPO}" in piped.stderr.decode()

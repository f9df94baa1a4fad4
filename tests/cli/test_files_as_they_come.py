"""Whatever file a user brings, each command gives a result or says what is wrong with it."""

import bz2
import gzip
import io
import os
import subprocess
import sys
import zipfile

import pyarrow.parquet
import pytest

from gem_stream.cli.console import COMPILING
from gem_stream.zstd import zstd
from tests.real_data import DATA, needs_real_data
from tests.simulated import simulated
from tests.stream.scripted import scripted

PROGRAM = [sys.executable, "-m", "gem_stream"]
WRAPPINGS = {
    "plain": bytes,
    "bzip2": bz2.compress,
    "several bzip2": lambda data: b"".join(
        bz2.compress(data[at : at + 500]) for at in range(0, len(data), 500)
    ),
    "gzip": gzip.compress,
    "zstd": zstd.compress,
}
every_command = pytest.mark.parametrize("command", ["analyze", "events", "state", "fields", "info"])


def zipped():
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("match.dem", b"PBDEMS2\0")
    return archive.getvalue()


def assert_refused(outcome, words):
    assert (outcome.code, outcome.out) == (3, "")
    assert outcome.err.startswith("error: ") and outcome.err.count("\n") == 1
    assert words in outcome.err


@pytest.mark.parametrize("wrap", WRAPPINGS.values(), ids=WRAPPINGS)
def test_the_content_decides_and_not_the_name(run, replay, tmp_path, monkeypatch, wrap):
    data = wrap(replay.read_bytes())
    (tmp_path / "match.dem.bz2").write_bytes(data)
    expected = run("analyze", replay, "--format", "json")
    assert expected.json["match"]["complete"]
    assert run("analyze", tmp_path / "match.dem.bz2", "--format", "json") == expected
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert run("analyze", "-", "--format", "json").json == expected.json


@every_command
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"<!DOCTYPE html><title>404</title>", "is an HTML page"),
        (b"Replay expired\n", "is text"),
        (zipped(), "is a zip archive"),
        (b"PBUFDEM\0" + bytes(50), "Source 1"),
        (scripted()[:900], "before the end of its sign-on"),
    ],
    ids=["empty", "html", "text", "zip", "source 1", "half a sign-on"],
)
def test_what_is_no_replay_is_named(run, tmp_path, command, content, words):
    (tmp_path / "match.dem").write_bytes(content)
    assert_refused(run(command, tmp_path / "match.dem"), words)


@every_command
def test_a_missing_file_and_a_folder(run, tmp_path, command):
    assert_refused(run(command, tmp_path / "absent.dem"), "absent.dem does not exist")
    assert_refused(run(command, tmp_path), "is a folder")


@needs_real_data
@every_command
@pytest.mark.parametrize(
    ("name", "words"),
    [("cs2-14132", "Counter-Strike"), ("deadlock-10524", "Deadlock"), ("source1-head", "Source 1")],
)
def test_another_games_replay_is_named(run, command, name, words):
    assert_refused(run(command, DATA / "replays" / "other-games" / f"{name}.dem"), words)


@pytest.mark.parametrize("wrapping", ["plain", "several bzip2", "gzip", "zstd"])
def test_a_cut_file_gives_the_result_so_far_marked_partial(run, tmp_path, wrapping):
    data = WRAPPINGS[wrapping](simulated().path.read_bytes()[:600_000])
    (tmp_path / "cut").write_bytes(data[: len(data) * 2 // 3])
    outcome = run("analyze", tmp_path / "cut", "--format", "json")
    assert (outcome.code, outcome.json["match"]["complete"]) == (4, False)
    assert "cut short" in outcome.err and "last whole tick" in outcome.err
    assert len(outcome.json["tables"]["draft"]) == 24


def test_no_cut_looks_whole(run, replay, tmp_path):
    data, codes = replay.read_bytes(), []
    for size in [*range(0, len(data), len(data) // 20), *range(len(data) - 2500, len(data), 97)]:
        (tmp_path / "cut").write_bytes(data[:size])
        codes.append((size, run("state", tmp_path / "cut").code))
    in_order = [code for _, code in sorted(codes)]
    assert in_order == sorted(in_order) and set(in_order) == {3, 4}


@pytest.mark.parametrize("command", ["analyze", "events", "state", "info"])
def test_each_command_marks_a_partial_result(run, replay, tmp_path, command):
    (tmp_path / "cut").write_bytes(replay.read_bytes()[:-700])
    outcome = run(command, tmp_path / "cut")
    assert outcome.code == 4 and outcome.err.startswith("warning: the replay is cut short")
    assert outcome.lines if command in ("events", "state") else "partial" in outcome.out.lower()


def test_a_name_that_is_not_utf8_leaves_every_format_valid(run, tmp_path):
    path, name = tmp_path / "match.dem", "Caf\ufffd \ufffd"
    path.write_bytes(scripted(names=[b"Caf\xe9 \xf0\x9f"] * 10))
    assert name in run("analyze", path).out
    assert run("analyze", path, "--format", "json").json["tables"]["players"][0]["name"] == name
    for command in "events", "state":
        assert name in run(command, path, "--field", "*PlayerName").lines[0]["fields"].values()
    for format in "csv", "parquet":
        assert run("analyze", path, "-o", tmp_path, "--format", format).code == 0
    assert name in (tmp_path / "players.csv").read_text(encoding="utf-8")
    assert pyarrow.parquet.read_table(tmp_path / "players.parquet")["name"][0].as_py() == name


@pytest.fixture
def foreign(tmp_path):
    path = tmp_path / "мои матчи" / "決勝 1.dem"
    path.parent.mkdir()
    path.write_bytes(scripted(names=["Zoë 選手"] * 10))
    return path


@every_command
def test_paths_with_spaces_and_other_alphabets(run, foreign, command):
    assert run(command, foreign).code == 0


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_files_are_written_under_such_a_path(run, foreign, format):
    assert run("analyze", foreign, "-o", foreign.parent / "é x", "--format", format).code == 0
    assert (foreign.parent / "é x" / f"players.{format}").stat().st_size


def test_a_console_that_is_not_utf8(foreign):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*PROGRAM, "analyze", foreign], env=environment, capture_output=True)
    assert done.returncode == 0 and "Zoë ??" in done.stdout.decode("cp1252")


@pytest.mark.parametrize("command", ["events", "analyze"])
def test_output_piped_into_head_ends_quietly(command):
    arguments = [command, simulated().path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, *arguments], **pipes) as process:
        if command == "events":
            assert process.stdout.readline().startswith(b"{")
        process.stdout.close()
        assert process.stderr.read().decode().strip() in ("", COMPILING)
        assert process.wait() == 0

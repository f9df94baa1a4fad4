"""The frame around the commands: help, errors, exit codes and progress."""

import errno
import io
import logging
import os
import subprocess
import sys
import threading

import pytest

from gem_stream.cli import app, progress
from gem_stream.cli.console import COMPILING, messages_on_stderr
from gem_stream.cli.exits import TRACEBACK_VARIABLE
from gem_stream.stream import stream
from tests.cli.test_analyze import reducer_file


def modules_after(*commands):
    script = f"import sys, gem_stream.cli as c; [*map(c.main, {commands!r})]; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    return set(done.stdout.splitlines()[-1].decode().split())


def fail_with(monkeypatch, error):
    def fail(source):
        raise error

    monkeypatch.setattr(stream, "open", fail)


def test_no_help_imports_numba():
    modules = modules_after(["--help"], *([name, "--help"] for name in app.COMMANDS))
    assert "typer" in modules and not modules & {"numba", "numpy"}


def test_analyze_imports_nothing_that_it_does_not_need(replay):
    modules = modules_after(["analyze", str(replay), "--format", "json"])
    unneeded = {"rich", "httpx", "pyarrow", "pandas", "matplotlib", "gem_stream.simulator"}
    assert "numba" in modules and not modules & unneeded


COUNT_COMPILATIONS = """
import sys
from numba.core.event import install_recorder
from gem_stream.cli import main
with install_recorder("numba:compile") as recorder:
    main(sys.argv[1:])
print(len(recorder.buffer))
"""


def test_a_second_run_compiles_nothing(replay):
    """Numba does the counting: our own notice would fall silent along with our cache."""
    command = [sys.executable, "-c", COUNT_COMPILATIONS, "analyze", replay]
    second = [subprocess.run(command, capture_output=True, check=True) for _ in range(2)][1]
    assert second.stdout.splitlines()[-1] == b"0" and COMPILING not in second.stderr.decode()


def test_no_arguments_show_every_command(run):
    outcome = run()
    assert outcome.code == 0 and all(f"\n  {name} " in outcome.out for name in app.COMMANDS)
    assert run("--version").out.startswith("gem-stream 0.")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("analyse SOURCE", "Did you mean 'analyze'"),
        ("analyze", "Missing argument"),
        ("analyze SOURCE --untill 3", "--until"),
        ("analyze SOURCE --until 6m", "6:00, 360 or -1:30"),
        ("analyze SOURCE --format xml", "parquet"),
        ("analyze SOURCE --format csv", "add -o DIR"),
        ("analyze SOURCE --format json -o out", "csv or parquet"),
        ("analyze SOURCE -o SOURCE", "is a file"),
        ("analyze SOURCE --reducer legder", "Did you mean ledger"),
        ("events SOURCE --kind death", "The kinds are"),
        ("events SOURCE --class AntiMage", "Did you mean CDOTA_Unit_Hero_AntiMage"),
        ("events SOURCE --from 9 --until 3", "after the end"),
        ("state SOURCE --at 3 --tick 3", "not both"),
        ("state SOURCE --tick -1", "--tick"),
        ("fields SOURCE m_iHelth", "Did you mean m_iHealth"),
    ],
)
def test_wrong_usage_is_told_in_two_lines_at_most(run, replay, arguments, words):
    outcome = run(*(replay if each == "SOURCE" else each for each in arguments.split()))
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err and outcome.err.count("\n") <= 2


def test_a_reducers_fault_shows_its_own_traceback_only(run, replay, tmp_path):
    outcome = run("analyze", replay, "--reducer", reducer_file(tmp_path, "1 / 0"))
    frames = [line for line in outcome.err.splitlines() if line.startswith("  File")]
    assert outcome.code == 1 and len(frames) == 1 and "mine.py" in frames[0]
    assert outcome.err.splitlines()[-1].startswith("error: the reducer mine failed")


def test_our_own_fault_has_a_traceback_only_on_request(run, monkeypatch):
    fail_with(monkeypatch, KeyError("lost"))
    outcome = run("info", "any")
    assert (outcome.code, outcome.err.count("\n")) == (1, 2) and "KeyError: 'lost'" in outcome.err
    monkeypatch.setenv(TRACEBACK_VARIABLE, "1")
    assert run("info", "any").err.startswith("Traceback")


def test_closed_output_is_no_fault(replay, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert app.main(["state", str(replay)]) == 0
    sys.stdout.close()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("analyze CUT -o DIR", 4), ("info CUT", 4), ("events WHOLE", 0), ("--help", 0)],
)
def test_a_reader_that_leaves_hides_no_partial_result(replay, tmp_path, arguments, code):
    (tmp_path / "CUT").write_bytes(replay.read_bytes()[:-100])
    (tmp_path / "WHOLE").write_bytes(replay.read_bytes())
    ours, theirs = os.pipe()
    os.close(ours)
    command = [sys.executable, "-m", "gem_stream", *arguments.split()]
    errors = theirs if arguments.startswith("info") else subprocess.PIPE
    done = subprocess.run(command, cwd=tmp_path, stdout=theirs, stderr=errors)
    os.close(theirs)
    assert done.returncode == code
    assert done.stderr is None or (b"cut short" in done.stderr) == (code == 4)


def test_another_broken_pipe_is_no_success(run, monkeypatch):
    fail_with(monkeypatch, BrokenPipeError(errno.EPIPE, "Broken pipe"))
    assert run("info", "any") == (1, "", "error: Broken pipe\n")


def test_ctrl_c(run, monkeypatch):
    fail_with(monkeypatch, KeyboardInterrupt())
    assert run("info", "any") == (130, "", "interrupted\n")


def test_an_error_that_quotes_a_name_is_safe_to_print(run):
    assert run("info", "\x1b[2J.dem").err.startswith(r"error: \x1b[2J.dem")


def test_compilation_is_explained_once(capsys):
    with messages_on_stderr():
        for name in "one", "another":
            logging.getLogger("gem_stream.compile").info("compiling %s", name)
    assert capsys.readouterr() == ("", f"{COMPILING}\n")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_work_shows_a_bar_on_a_terminal_only(monkeypatch, is_terminal):
    screen, was_asked = io.StringIO(), threading.Event()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "DELAY_S", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_INTERACTIVE", "1")
    with progress.progress_bar("Reading", lambda: was_asked.set() or 0.42):
        was_asked.wait(30 if is_terminal else 0.3)
    assert "42%" in screen.getvalue() if is_terminal else screen.getvalue() == ""

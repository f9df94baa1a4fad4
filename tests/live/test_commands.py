"""`tail` and `serve` as processes."""

import json
import os
import random
import select
import signal
import subprocess
import sys
import time

import pytest

import gem_stream as gs
from tests.live.support import (
    PATIENCE_S,
    analyze_partial,
    expected,
    in_background,
    reducers,
    replay,
    start,
    without_ticks,
)
from tests.many.support import wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or a pty")


@pytest.fixture(autouse=True)
def _compiled():
    expected()


def finish(process):
    lines = process.communicate(timeout=PATIENCE_S)[0].splitlines()
    return process.returncode, as_analyzed(lines[-1])


def as_analyzed(line):
    result = json.loads(line)
    del result["added"], result["moments"], result["is_catching_up"]
    return result


def stream_of(source):
    return [event for batch in gs.open(source).batches() for event in batch]


def test_serve_prints_a_url_that_other_commands_read():
    with start("serve", replay(), "--port", 0, "--speed", 200) as server:
        try:
            url = server.stdout.readline().decode().strip()
            assert url.startswith("http://127.0.0.1:")
            code, result = finish(start("tail", url, "--format", "json"))
            info = json.loads(start("info", url, "--format", "json").communicate()[0])
        finally:
            server.terminate()
    assert code == 0 and without_ticks(result) == without_ticks(expected())
    assert info["kind"] == "broadcast"


def test_a_pipe_that_stays_open_ends_with_the_line_that_analyze_prints():
    data = replay().read_bytes()
    with start("tail", "-", "--format", "json", stdin=subprocess.PIPE) as tail:
        with in_background(lambda: (tail.stdin.write(data), tail.stdin.flush())):
            *_, last = tail.stdout
        assert tail.wait(PATIENCE_S) == 0
    assert as_analyzed(last) == expected()


def test_a_silent_pipe_gives_plain_lines_the_result_so_far_and_code_4():
    data = replay().read_bytes()
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with start("tail", "-", "--idle-timeout", 3, **pipes) as tail:
        with in_background(lambda: (tail.stdin.write(data[:-5000]), tail.stdin.flush())):
            text = tail.stdout.read().decode()
        assert tail.wait(PATIENCE_S) == 4
    assert "  1:00  Net worth lead: " in text and "silent for 3 s" in text
    assert "\x1b" not in text


@posix_only
def test_the_view_on_a_terminal_and_ctrl_c(tmp_path):
    live, log, checkpoint = (tmp_path / name for name in ("a.dem", "a.gemlog", "a.checkpoint"))
    live.write_bytes(replay().read_bytes()[:-5000])
    ours, theirs = os.openpty()
    files = "--record", log, "--checkpoint", checkpoint
    terminal = {"stdout": theirs, "env": os.environ | {"TERM": "xterm", "LINES": "30"}}
    with start("tail", live, *files, "--idle-timeout", 60, **terminal) as tail:
        os.close(theirs)
        shown = b""
        while b"live, 0 s behind" not in shown:
            shown += os.read(ours, 1 << 16)
        tail.send_signal(signal.SIGINT)
        while b"Every row and column" not in shown:
            shown += os.read(ours, 1 << 16)
        assert tail.wait(PATIENCE_S) == 130
    os.close(ours)
    assert b"Among laners" in shown and b"stopped before the match ended" in shown
    assert analyze_partial(log)["tables"] == analyze_partial(live)["tables"]
    whole = gs.Run(reducers())
    with pytest.warns(gs.ResultWarning, match="cut short"):
        gs.analyze(live, whole)
    assert gs.Run.resume(checkpoint, reducers()).position == whole.position


@posix_only
def test_sigterm_ends_a_tail_whose_reader_takes_nothing(tmp_path):
    live, log = tmp_path / "a.dem", tmp_path / "a.gemlog"
    live.write_bytes(replay().read_bytes()[:-5000])
    ours, theirs = os.pipe()
    command = "tail", live, "-r", "positions", "--record", log, "--format", "json"
    with start(*command, stdout=theirs) as tail:
        try:
            while select.select([], [theirs], [], 0)[1] and tail.poll() is None:
                time.sleep(0.05)
            tail.terminate()
            assert tail.wait(PATIENCE_S) == 130
        finally:
            os.close(ours)
            os.close(theirs)
    assert "stopped before the match ended" in analyze_partial(log)["warnings"][0]


def test_killed_at_random_moments_it_ends_as_an_unbroken_run(tmp_path):
    live, log, checkpoint = (tmp_path / name for name in ("a.dem", "a.gemlog", "a.checkpoint"))
    data, rng = replay().read_bytes(), random.Random(6)
    command = "tail", live, "--record", log, "--checkpoint", checkpoint, "--format", "json"
    step = len(data) // 200
    with live.open("wb", buffering=0) as file:
        file.write(data[: 20 * step])
        for _ in range(3):
            file.write(data[file.tell() :][:step])  # a resumed tail is silent until it has news
            with start(*command) as tail:
                assert tail.stdout.readline()
                with in_background(tail.stdout.read):
                    wait_until(lambda: gs.Run.resume(checkpoint, reducers()).position.net_tick > 0)
                    for _ in range(rng.randrange(10, 44)):
                        file.write(data[file.tell() :][:step])
                        time.sleep(rng.uniform(0, 0.1))
                    tail.kill()
        file.write(data[file.tell() :])
    assert finish(start(*command)) == (0, expected())
    assert stream_of(log) == stream_of(replay())


DIE_BEFORE_THE_CHECKPOINT = """
import os, sys, gem_stream as gs
from gem_stream.cli import main
save = gs.Run.save
gs.Run.save = lambda r, path, **_: os._exit(9) if r.match and r.match.time_s else save(r, path)
main(sys.argv[1:])
"""


def test_killed_between_a_log_write_and_its_checkpoint(tmp_path):
    live, log, checkpoint = (tmp_path / name for name in ("a.dem", "a.gemlog", "a.checkpoint"))
    live.write_bytes(replay().read_bytes()[:-5000])
    command = "tail", live, "--record", log, "--checkpoint", checkpoint, "--format", "json"
    line = [sys.executable, "-c", DIE_BEFORE_THE_CHECKPOINT, *map(str, command)]
    assert subprocess.run(line, stdout=subprocess.DEVNULL, timeout=PATIENCE_S).returncode == 9
    logged = gs.Run([])
    with pytest.warns(gs.ResultWarning, match="cut short"):
        gs.analyze(log, logged)
    assert gs.Run.resume(checkpoint, reducers()).position < logged.position
    live.write_bytes(replay().read_bytes())
    assert finish(start(*command)) == (0, expected())
    assert stream_of(log) == stream_of(replay())

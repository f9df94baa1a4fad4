"""A signal ends a command as Ctrl-C does, and leaves nothing unfinished."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows kills without a signal")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_older_file_and_no_draft(replay, tmp_path, name):
    path = tmp_path / "rows.jsonl"
    path.write_text("older\n")
    command = [sys.executable, "-m", "gem_stream", "events", "-", "-o", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(replay.read_bytes()[:-200])  # so it waits for the rest
        process.stdin.flush()
        while not any(tmp_path.glob(".*.part")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == 130
    assert [each.read_text() for each in tmp_path.iterdir()] == ["older\n"]


def test_sigterm_ends_a_command_whose_reader_has_stalled(replay):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writer, bytes(512))
    os.set_blocking(writer, True)
    script = (  # the signal comes while the result waits in the buffer
        "import signal, sys; from gem_stream.cli import info, main;"
        "info.finish = lambda *_, **__: signal.raise_signal(signal.SIGTERM); sys.exit(main())"
    )
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        [sys.executable, "-c", script, "info", replay], stdout=writer, env=buffered, timeout=100
    )
    os.close(reader), os.close(writer)
    assert done.returncode == 130


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("then", ["1 / 0", "[time.sleep(0.1) for _ in range(600)]"])
def test_a_signal_that_comes_inside_a_finalizer_is_not_lost(name, then):
    script = f"""
import signal, sys, time, weakref
from gem_stream.cli import app
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
app._run = lambda _: (weakref.finalize(set(), signal.raise_signal, signal.{name}), {then}, 0)[-1]
sys.exit(app.main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "interrupted\n")

"""A real cluster on the loopback interface, started as the manual says."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from gem_stream.cli import main
from gem_stream.many import workers
from tests.many.support import (
    PATIENCE_S,
    command,
    reducer_file,
    rows,
    small_match,
    small_matches,
    wait_until,
    worths,
)

# Match 4 hangs on the first worker that meets it, and says which that is.
HANGING = """
if match.match_id == 4 and not (HERE / "stuck").exists():
    (HERE / "stuck").write_text(str(os.getpid()))
    time.sleep(600)
return [{"pid": os.getpid(), "file": __file__}]
"""


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def start(self, arguments, **options):
        process = self.enter_context(subprocess.Popen(arguments, cwd=self._folder, **options))
        self.callback(process.kill)
        return process

    def dask(self, *arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        program = sys.executable, "-m", "dask"
        return self.start([*program, *arguments, *local], stderr=subprocess.DEVNULL)

    def start_scheduler(self):
        file = self._folder / "scheduler.json"
        self.scheduler = self.dask("scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        told = json.loads(file.read_text())
        self.address, self.dashboard_port = told["address"], told["services"]["dashboard"]

    def start_worker(self):
        scratch = "--local-directory", str(self._folder)
        return self.dask("worker", self.address, "--nthreads", "1", "--no-nanny", *scratch)

    def start_batch(self, *arguments):
        arguments = command("batch", *arguments, "--scheduler", self.address)
        return self.start(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    with Cluster(tmp_path / "cluster") as started:
        started.start_scheduler()
        yield started


def stuck_pid(folder):
    return int(wait_until(lambda: (folder / "stuck").exists() and (folder / "stuck").read_text()))


def test_the_output_is_whole_after_a_worker_is_killed(tmp_path, cluster):
    mine, output = reducer_file(tmp_path, HANGING), tmp_path / "out"
    paths = small_matches(tmp_path / "in", 8)
    batch = cluster.start_batch(*paths, "-o", output, "-r", "ledger", "-r", mine)
    wait_until(output.exists)
    (tmp_path / "mine.py").unlink()  # workers on other machines would not have it
    by_pid = {worker.pid: worker for worker in (cluster.start_worker(), cluster.start_worker())}
    by_pid.pop(stuck_pid(tmp_path)).kill()
    out, errors = batch.communicate(timeout=PATIENCE_S)
    assert batch.returncode == 0, errors
    assert "8 written" in out
    assert worths(output) == [(n, n) for n in range(1, 9)]
    pids = {row["match_id"]: row["pid"] for row in rows(output, "mine")}
    assert len(pids) == 8 and pids[4] in by_pid


def test_a_lost_scheduler_ends_the_batch_and_keeps_what_is_written(tmp_path, cluster):
    mine, output = reducer_file(tmp_path, HANGING), tmp_path / "out"
    cluster.start_worker()
    paths = small_matches(tmp_path / "in", 8)
    batch = cluster.start_batch(*paths, "-o", output, "-r", "ledger", "-r", mine)
    stuck_pid(tmp_path)
    wait_until(lambda: list(output.glob("mine/*")))
    cluster.scheduler.kill()
    _, errors = batch.communicate(timeout=PATIENCE_S)
    assert batch.returncode == 4, errors
    assert "004.dem" in errors and "Traceback" not in errors
    outcomes = rows(output, "outcomes")
    assert len(outcomes) == 8
    assert len(worths(output)) == [row["status"] for row in outcomes].count("written") > 0


def test_a_scheduler_without_workers(tmp_path, cluster, monkeypatch, capsys):
    monkeypatch.setattr(workers, "_FIRST_WORKER_S", 0.2)
    replay = str(small_match(tmp_path / "a.dem"))
    assert main(["batch", replay, "-o", str(tmp_path / "o"), "--scheduler", cluster.address]) == 2
    assert f"dask worker {cluster.address}" in capsys.readouterr().err


def test_workers_that_join_later_get_work(tmp_path, cluster):
    """Each match waits until three are being read at once. One worker is given only two."""
    waiting = """
    (HERE / f"busy-{os.getpid()}").touch()
    while match.end and len(list(HERE.glob("busy-*"))) < 3:
        time.sleep(0.02)
    return [{"pid": os.getpid()}]
    """
    mine, output = reducer_file(tmp_path, waiting), tmp_path / "out"
    cluster.start_worker()
    batch = cluster.start_batch(*small_matches(tmp_path / "in", 8), "-o", output, "-r", mine)
    wait_until(lambda: list(tmp_path.glob("busy-*")))
    cluster.start_worker(), cluster.start_worker()
    _, errors = batch.communicate(timeout=PATIENCE_S)
    assert batch.returncode == 0, errors
    assert len({row["pid"] for row in rows(output, "mine")}) == 3


def test_the_dashboard_s_port_and_tls_without_settings(tmp_path, cluster, monkeypatch, capsys):
    monkeypatch.setattr(workers, "_CONNECT_S", 0.5)
    replay = str(small_match(tmp_path / "a.dem"))
    for address, cause in (
        (f"127.0.0.1:{cluster.dashboard_port}", "no scheduler's answer"),
        (cluster.address.replace("tcp", "tls"), "TLS needs the settings"),
    ):
        assert main(["batch", replay, "-o", str(tmp_path / "o"), "--scheduler", address]) == 2
        assert cause in capsys.readouterr().err


def test_an_unreachable_scheduler(tmp_path, capsys):
    replay = str(small_match(tmp_path / "a.dem"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and never listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert main(["batch", replay, "-o", str(tmp_path / "out"), "--scheduler", address]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"cannot reach a Dask scheduler at {address}" in line

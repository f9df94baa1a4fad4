"""Local worker processes, and the command around them."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow.parquet as pq
import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.many.workers import dispatch
from tests.many.support import (
    PATIENCE_S,
    batch_here,
    command,
    cut_copy,
    reducer_file,
    rows,
    run_command,
    small_match,
    small_matches,
    statuses,
    wait_until,
    worths,
)
from tests.simulated import simulated


def test_bad_files_are_named_and_the_rest_summed_up(tmp_path):
    matches = [simulated(), simulated(seed=1)]
    (tmp_path / "bad\x1b[2J.dem" if sys.platform != "win32" else tmp_path / "bad.dem").touch()
    (tmp_path / "notes.txt").write_text("about the season")
    cut_copy(small_match(tmp_path / ".whole.dem"), tmp_path / "cut.dem")
    done = run_command("batch", tmp_path, *(m.path for m in matches), "-o", tmp_path / "out", "-j2")
    assert done.returncode == 4
    assert f"error: {tmp_path / 'bad'}" in done.stderr and "\x1b" not in done.stderr
    assert f"warning: {tmp_path / 'cut.dem'}: the replay is cut short" in done.stderr
    assert "notes.txt" in done.stderr and "4 of 4 done" in done.stderr
    assert "2 written, 1 partial, 1 failed" in done.stdout
    assert "Simulated matches: 3 of 3" in done.stdout

    gaps = [row for match in matches for row in match.truth["tables"]["lane_gaps"]]
    led = sum(row["gap_360"] != 0 for row in gaps)
    stayed = sum(row["gap_360"] * row["gap_600"] > 0 for row in gaps)
    assert done.stdout.splitlines()[-1].split()[:4] == ["All", "6", str(led), str(stayed)]
    stored = [row["status"] for row in rows(tmp_path / "out", "outcomes")]
    assert sorted(stored) == ["failed", "partial", "written", "written"]


def test_a_match_that_kills_its_worker_fails_alone(tmp_path):
    mine = reducer_file(
        tmp_path,
        """
        if match.match_id == 3:
            os._exit(9)
        return [{"threads": os.environ["GEM_STREAM_THREADS"], "pid": os.getpid()}]
        """,
    )
    output = tmp_path / "out"
    with pytest.warns(gs.ResultWarning, match=r"003\.dem: the worker died"):
        outcomes = gs.batch(small_matches(tmp_path / "in", 6), output, ["ledger", mine], jobs=2)
    assert statuses(outcomes) == ["written"] * 2 + ["failed"] + ["written"] * 3
    assert worths(output) == [(n, n) for n in (1, 2, 4, 5, 6)]
    assert {row["threads"] for row in rows(output, "mine")} == {"1"}
    assert not any(psutil.pid_exists(row["pid"]) for row in rows(output, "mine"))


def test_a_worker_with_another_gem_stream_writes_no_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("gem_stream.many.recipe.our_code", lambda: b"the caller's")
    (outcome,) = batch_here(small_match(tmp_path / "a.dem"), tmp_path / "out")
    assert outcome.status == "failed" and "another version of gem-stream" in outcome.problem
    assert not (tmp_path / "out" / "totals").exists()


KERNEL = """
import numpy as np
import gem_stream as gs

@gs.kernel
def add_one(counts):
    counts[0] += 1

class Batches(gs.Reducer):
    def start(self):
        return np.zeros(1, np.int64)

    def fold(self, state, batch):
        add_one(state)

    def result(self, state, match):
        return [{"count": state[0]}]
"""


def test_a_kernel_is_compiled_by_one_worker_and_the_parent_logs_it(tmp_path, caplog):
    (tmp_path / "mine.py").write_text(KERNEL)
    paths, mine = small_matches(tmp_path / "in", 4), f"{tmp_path / 'mine.py'}:Batches"
    with caplog.at_level("INFO", "gem_stream.compile"):
        assert statuses(gs.batch(paths, tmp_path / "out", [mine], jobs=2)) == ["written"] * 4
    assert caplog.messages.count("compiling add_one") == 1


def test_a_kernel_from_a_notebook_is_refused_with_the_remedy(tmp_path):
    exec(KERNEL, cell := {"__name__": "__main__"})
    with pytest.raises(gs.UsageError, match="Put yours in a file"):
        gs.batch(small_match(tmp_path / "a.dem"), tmp_path / "out", [cell["Batches"]()])


SCRIPT = """
import gem_stream as gs

class Seats(gs.Reducer):
    def start(self):
        return []

    def result(self, state, match):
        return [{"count": len(match.players)}]

print(gs.batch("a.dem", "out", [Seats()])[0].status)
"""


def test_a_script_needs_no_main_guard_and_may_define_its_reducer(tmp_path):
    small_match(tmp_path / "a.dem")
    (tmp_path / "script.py").write_text(SCRIPT)
    arguments = sys.executable, "script.py"
    assert subprocess.check_output(arguments, cwd=tmp_path, text=True).split() == ["written"]
    assert [row["count"] for row in rows(tmp_path / "out", "seats")] == [10]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
@pytest.mark.parametrize(
    ("name", "exit_code"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)]
)
def test_an_interrupted_batch_leaves_whole_files_and_no_worker(tmp_path, name, exit_code):
    mine = reducer_file(
        tmp_path,
        """
        while match.match_id == 3 and not (HERE / "go").exists():
            time.sleep(0.02)
        return [{"pid": os.getpid()}]
        """,
    )
    paths, output = small_matches(tmp_path / "in", 4), tmp_path / "out"
    arguments = command("batch", *paths, "-o", output, "-j1", "-r", "ledger", "-r", mine)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        try:
            wait_until(lambda: len(list(output.glob("mine/*"))) == 2)
            worker = psutil.Process(rows(output, "mine")[0]["pid"])
            process.send_signal(getattr(signal, name))
            assert b"Traceback" not in process.communicate(timeout=PATIENCE_S)[1]
        finally:
            process.kill()
    assert process.returncode == exit_code
    wait_until(lambda: has_ended(worker))
    assert all(pq.read_table(file).num_columns for file in output.glob("*/*"))
    assert not list(output.glob(".*.part"))
    with pytest.warns(gs.ResultWarning) as told:
        assert len(gs.sql("FROM mine", output)) == 2
    assert sum("stopped before it had finished" in str(each.message) for each in told) == 2
    (tmp_path / "go").touch()
    assert statuses(batch_here(paths, output, ["ledger", mine])) == ["written"] * 4
    assert worths(output) == [(n, n) for n in (1, 2, 3, 4)]
    assert [row["pid"] for row in rows(output, "mine")].count(worker.pid) == 2


def hear_ctrl_c():
    """A test run in the background of a shell would pass on its ignoring of Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_only_a_window_of_tasks_is_ever_pending():
    handed_out = []

    def tasks():
        for number in range(50):
            handed_out.append(number)
            yield number

    with ThreadPoolExecutor(2) as executor:
        for done, (task, answer) in enumerate(dispatch(executor, str, tasks(), window=lambda: 4)):
            assert answer == str(task)
            assert len(handed_out) - done <= 4
    assert done == 49


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--jobs", "0"], "from 1"),
        (["--jobs", "2", "--scheduler", "127.0.0.1:1"], "workers of its own"),
        (["--scheduler", ""], "address is empty"),
        (["--reducer", "ledgr"], "Did you mean ledger"),
        (["-o", "a.dem"], "is a file"),
    ],
)
def test_wrong_usage(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    small_match(tmp_path / "a.dem")
    assert main(["batch", "a.dem", "-o", "out", *options]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()

"""python tests/end_to_end.py [CHECK_TO_SKIP...]: runs the main commands on a simulated match.

It needs only gem-stream with all its extras, so it suits an environment that has no test tools:
the lowest versions of our dependencies, or Windows Python. Figures are held against the
simulation's own script.
"""

import bz2
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

PROGRAM = [sys.executable, "-m", "gem_stream"]
PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def start(line):
    return subprocess.Popen([*PROGRAM, *line.split()], **PIPES)


def finish(process, code=0):
    out, errors = process.communicate(timeout=1200)
    assert process.returncode == code, (process.args, process.returncode, errors)
    return out.decode(errors="replace"), errors.decode(errors="replace")


def run(line, code=0):
    return finish(start(line), code)[0]


def assert_right(tables):
    truth = json.loads(Path("truth.json").read_bytes())["tables"]
    for name, column in ("draft", "hero_id"), ("ledger", "net_worth"), ("totals", "net_worth"):
        ours, true = (sorted(row[column] or 0 for row in each[name]) for each in (tables, truth))
        assert ours == true != [], name


def assert_prints_right(line):
    assert_right(json.loads(run(f"{line} --format json").splitlines()[-1])["tables"])


def write_cut_replay(name):
    data = Path("match.dem").read_bytes()
    Path(name).write_bytes(data[: len(data) // 2])


def check_sample_and_analyze():
    run("sample -o match.dem --minutes 2 --truth truth.json")
    assert_prints_right("analyze match.dem")
    Path("試合.dem.bz2").write_bytes(bz2.compress(Path("match.dem").read_bytes(), 1))
    text, errors = finish(start("analyze 試合.dem.bz2"))
    assert "SIMULATED" in text and "compil" not in errors.lower(), errors


def check_record_info_state_and_fields():
    run("record match.dem -o match.gemlog")
    assert_prints_right("analyze match.gemlog")
    assert json.loads(run("info match.gemlog --format json"))["kind"] == "log"
    assert "m_iNetWorth" in run("state match.gemlog --at 1:00 --class CDOTA_DataRadiant")
    assert "m_iNetWorth" in run("fields match.gemlog CDOTA_DataRadiant")


def check_a_reader_that_leaves():
    events = start("events match.gemlog")
    assert json.loads(events.stdout.readline())
    events.stdout.close()
    assert events.wait(1200) == 0, events.stderr.read()
    write_cut_replay("cut.dem")
    analyze = start("analyze cut.dem -o tables")
    analyze.stdout.close()
    assert b"cut short" in analyze.stderr.read() and analyze.wait() == 4


def check_a_tail_that_is_killed_and_resumed():
    write_cut_replay("live.dem")
    line, log = "tail live.dem --record live.gemlog --checkpoint live.checkpoint", "live.gemlog"
    with start(f"{line} --format json") as tail:
        assert tail.stdout.readline()
        assert "being written" in finish(start(f"record match.dem -o {log} --force"), 2)[1]
        tail.kill()
    shutil.copy("match.dem", "live.dem")
    assert_prints_right(line)
    assert_prints_right(f"analyze {log}")


def check_a_checkpoint_that_another_program_has_open():
    write_cut_replay("held.dem")
    line = "tail held.dem --checkpoint held.checkpoint --format json"
    run(f"{line} --idle-timeout 1", code=4)
    shutil.copy("match.dem", "held.dem")
    with Path("held.checkpoint").open("rb"):
        out, errors = finish(start(line))
    assert_right(json.loads(out.splitlines()[-1])["tables"])
    assert ("cannot write the checkpoint" in errors) == (os.name == "nt"), errors


def check_serve_and_tail_of_a_url():
    with start("serve match.dem --port 0 --speed inf") as server:
        try:
            assert_prints_right(f"tail {server.stdout.readline().decode()}")
        finally:
            server.kill()


def check_batch():
    import pyarrow.parquet

    assert "1 written" in run("batch match.gemlog -o season --jobs 2")
    names = "draft", "ledger", "totals"
    assert_right({name: pyarrow.parquet.read_table(f"season/{name}").to_pylist() for name in names})


def check_report():
    run("report match.gemlog -o match.html")
    assert "<svg" in Path("match.html").read_text(encoding="utf-8")


def ledger():
    import gem_stream.reducers

    return gem_stream.fold("match.gemlog", gem_stream.reducers.Ledger())[0]


def check_pandas():
    assert set(ledger().to_pandas()["slot"]) == set(range(10))


def check_polars():
    assert set(ledger().to_polars()["slot"]) == set(range(10))


def check_dask():
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        line = f"batch match.gemlog -o spread --scheduler {cluster.scheduler_address}"
        assert "1 written" in run(line)


def main(skipped):
    print(f"Python {platform.python_version()} on {sys.platform}", flush=True)
    checks = [each for name, each in globals().items() if name.startswith("check_")]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        for check in checks:
            began, outcome = time.monotonic(), "skipped"
            if check.__name__ not in skipped:
                check()
                outcome = f"passed in {time.monotonic() - began:.0f} s"
            print(f"{check.__name__}: {outcome}", flush=True)


if __name__ == "__main__":
    main(skipped=sys.argv[1:])

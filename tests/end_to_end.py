"""python tests/end_to_end.py [CHECK_TO_SKIP...]: runs each command on a simulated match.

It needs only gem-stream with all its extras, so it suits an environment that has no test tools:
the lowest versions of our dependencies, or Windows Python. Figures are held against the
simulation's own script.
"""

import bz2
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import chdir, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAM = [sys.executable, "-m", "gem_stream"]
PIPES = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def start(line, **variables):
    return subprocess.Popen([*PROGRAM, *shlex.split(line)], env=os.environ | variables, **PIPES)


def finish(process, code=0):
    out, errors = process.communicate(timeout=1200)
    assert process.returncode == code, (process.args, process.returncode, errors)
    return out.decode(errors="replace"), errors.decode(errors="replace")


def run(line, code=0):
    return finish(start(line), code)[0]


@contextmanager
def serving(line):
    """Gives the URL, which is the command's first line."""
    with start(f"{line} --port 0") as server:
        try:
            url = server.stdout.readline().decode().strip()
            assert url.startswith("http://127.0.0.1:"), (url, server.stderr.read())
            yield url
        finally:
            server.kill()


def true_tables():
    return json.loads(Path("truth.json").read_bytes())["tables"]


def column(rows, name):
    return [row[name] for row in rows]


def assert_right(tables):
    truth = true_tables()
    for name, key in ("draft", "hero_id"), ("ledger", "net_worth"), ("totals", "net_worth"):
        ours, true = (sorted(row[key] or 0 for row in each[name]) for each in (tables, truth))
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
    assert_prints_right("analyze 試合.dem.bz2")
    text, errors = finish(start("analyze 試合.dem.bz2"))
    assert "SIMULATED" in text and "compil" not in errors.lower(), errors


def check_demo():
    assert "SIMULATED" in run("demo")


def check_record_info_state_and_fields():
    run("record match.dem -o match.gemlog")
    assert_prints_right("analyze match.gemlog")
    assert json.loads(run("info match.gemlog --format json"))["kind"] == "log"
    assert "m_iNetWorth" in run("state match.gemlog --at 1:00 --class CDOTA_DataRadiant")
    assert "m_iNetWorth" in run("fields match.gemlog CDOTA_DataRadiant")


def check_opendota_and_verify():
    run("opendota match.gemlog -o match.json")
    players = json.loads(Path("match.json").read_bytes())["players"]
    assert column(players, "net_worth") == column(true_tables()["scoreboard"], "net_worth")
    checks = json.loads(run("verify match.dem --against match.json --format json"))["checks"]
    agreeing = {each["name"] for each in checks if each["status"] == "agrees"}
    assert agreeing >= {"readable", "scoreboard", "draft", "opendota"}, checks


def check_fetch():
    """From a stand-in for OpenDota, which serves the files of this folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), QuietHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, served = f"http://127.0.0.1:{server.server_port}", Path("試合.dem.bz2")
        document = {"match_id": 9000000000, "replay_url": f"{url}/{served}"}
        Path("matches").mkdir()
        Path("matches/9000000000").write_text(json.dumps(document))
        stand_in = {"GEM_STREAM_OPENDOTA_URL": url, "GEM_STREAM_OPENDOTA_KEY": ""}
        finish(start("fetch 9000000000 -o fetched", **stand_in))
        server.shutdown()
    assert Path("fetched/9000000000.dem.bz2").read_bytes() == served.read_bytes()
    assert json.loads(Path("fetched/9000000000.opendota.json").read_bytes()) == document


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
    with serving("serve match.dem --speed inf") as url:
        assert_prints_right(f"tail {url}")


def check_watch():
    import httpx

    with (
        serving("watch match.dem --no-browser") as url,
        httpx.Client(base_url=url, timeout=1200, trust_env=False) as client,
    ):
        players = client.get("api/state", params={"at": "1:00"}).json()["players"]
        true = [row for row in true_tables()["ledger"] if row["minute"] == 1]
        assert column(players, "net_worth") == column(true, "net_worth")

        # The pages, then each file that they name, and each that those import.
        paths = ["/", "/overlay/", "/overlay/lead"]
        for path in paths:
            text = client.get(path).raise_for_status().text
            names = re.findall(r'"(?:/static|\.)/([\w-]+\.\w+)"', text)
            paths += {f"/static/{name}" for name in names}.difference(paths)
        assert {Path(path).suffix for path in paths} == {"", ".css", ".js", ".svg"}, paths


def check_batch():
    import pyarrow.parquet

    assert "1 written" in run("batch match.gemlog -o season --jobs 2")
    names = "draft", "ledger", "totals"
    assert_right({name: pyarrow.parquet.read_table(f"season/{name}").to_pylist() for name in names})


def check_sql():
    lines = run("sql 'SELECT victim FROM kills ORDER BY time_s' match.gemlog --format json")
    rows = map(json.loads, lines.splitlines())
    assert column(rows, "victim") == column(true_tables()["kills"], "victim") != []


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

"""python tests/end_to_end.py [CHECK_TO_SKIP...]: runs each command on a simulated match.

It needs only gem-stream with all its extras, so it suits an environment that has no test tools:
the lowest versions of our dependencies, or Windows Python. Figures are held against the
simulation's own script. Servers are stand-ins on loopback, and the user's own settings and icons
are left alone.
"""

import base64
import bz2
import json
import os
import platform
import re
import shlex
import shutil
import socket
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
ONE_PIXEL_PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
commands_run = set()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def start(line, **variables):
    commands_run.add(line.split()[0])
    return subprocess.Popen([*PROGRAM, *shlex.split(line)], env=os.environ | variables, **PIPES)


def finish(process, code=0):
    out, errors = process.communicate(timeout=1200)
    assert process.returncode == code, (process.args, process.returncode, errors)
    return out.decode(errors="replace"), errors.decode(errors="replace")


def run(line, code=0, **variables):
    return finish(start(line, **variables), code)[0]


@contextmanager
def stand_in():
    """Gives the URL of a server that has the files of this folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), QuietHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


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
    with stand_in() as url:
        served = Path("試合.dem.bz2")
        document = {"match_id": 9000000000, "replay_url": f"{url}/{served}"}
        Path("matches").mkdir()
        Path("matches/9000000000").write_text(json.dumps(document))
        run("fetch 9000000000 -o fetched", GEM_STREAM_OPENDOTA_URL=url, GEM_STREAM_OPENDOTA_KEY="")
    assert Path("fetched/9000000000.dem.bz2").read_bytes() == served.read_bytes()
    assert json.loads(Path("fetched/9000000000.opendota.json").read_bytes()) == document


def check_art():
    icon = Path("heroes", "icons", f"{true_tables()['scoreboard'][0]['hero']}.png")
    icon = icon.with_name(icon.name.removeprefix("npc_dota_hero_"))
    Path("served", icon).parent.mkdir(parents=True)
    Path("served", icon).write_bytes(ONE_PIXEL_PNG)
    with stand_in() as url:
        run("art", GEM_STREAM_ART_URL=f"{url}/served")
    assert list(Path("art").rglob("*.*")) == [Path("art", icon)]
    assert Path("art", icon).read_bytes() == ONE_PIXEL_PNG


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


def check_gsi_setup_and_a_rehearsal():
    variables = own_settings_folder() | {"GEM_STREAM_GSI_TOKEN": ""}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    game = Path("Steam library/steamapps/common/dota 2 beta/game/dota/cfg")
    game.mkdir(parents=True)
    run(f"gsi-setup 'Steam library' --port {port}", **variables)
    (settings,) = game.glob("gamestate_integration/*.cfg")
    (token,) = Path("settings").rglob("gsi-token")
    assert f'"{token.read_text().strip()}"' in settings.read_text()

    url = re.search(r'"uri" "(.+)"', settings.read_text())[1]
    assert url == f"http://127.0.0.1:{port}/"
    with (
        start(f"tail gsi:{port} --format json", **variables) as tail,
        start(f"serve match.dem --gsi {url} --speed inf", **variables) as client,
    ):
        try:
            tables = json.loads(finish(tail)[0].splitlines()[-1])["tables"]
            finish(client)
        finally:
            client.kill()  # it would wait for a listener without end
    for name in "hero", "kills", "deaths", "last_hits":
        assert column(tables["scoreboard"], name) == column(true_tables()["scoreboard"], name)


def own_settings_folder():
    """Variables that move the settings folder here, so that the user's own token is kept."""
    folder = Path("settings").resolve()
    names = "XDG_CONFIG_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"
    variables = dict.fromkeys(names, str(folder))
    ask = [sys.executable, "-c", "import platformdirs; print(platformdirs.user_config_dir())"]
    found, _ = finish(subprocess.Popen(ask, env=os.environ | variables, **PIPES))
    assert Path(found.strip()).is_relative_to(folder), f"the settings folder stays at {found}"
    return variables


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


def check_tables():
    assert "kills" in run("tables")
    explained = run("tables kills")
    assert [name for name in true_tables()["kills"][0] if name not in explained] == []


def check_report():
    run("report match.gemlog -o match.html")
    page = Path("match.html").read_text(encoding="utf-8")
    assert "<svg" in page and base64.b64encode(ONE_PIXEL_PNG).decode() in page


def check_scouting():
    run("sample -o league --matches 2 --minutes 2")
    lines = run("sql 'SELECT radiant_team, dire_team FROM matches' league --format json")
    teams = [team for line in lines.splitlines() for team in json.loads(line).values()]
    run(f"report league --team {shlex.quote(max(teams, key=teams.count))} -o team.html")
    page = Path("team.html").read_text(encoding="utf-8")
    assert all(team in page for team in teams) and "Bans" in page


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


def check_that_no_command_was_left_out():
    listed = re.findall(r"^  (\S+)", run("--help").partition("Commands:")[2], re.MULTILINE)
    assert set(listed) == commands_run - {"--help"}, commands_run.symmetric_difference(listed)


def main(skipped):
    print(f"Python {platform.python_version()} on {sys.platform}", flush=True)
    checks = [each for name, each in globals().items() if name.startswith("check_")]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["GEM_STREAM_ART"] = str(Path("art").resolve())
        for check in checks:
            began, outcome = time.monotonic(), "skipped"
            if check.__name__ not in skipped:
                check()
                outcome = f"passed in {time.monotonic() - began:.0f} s"
            print(f"{check.__name__}: {outcome}", flush=True)


if __name__ == "__main__":
    main(skipped=sys.argv[1:])

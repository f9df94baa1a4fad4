"""`fetch` against a stand-in on loopback, for OpenDota and for the replay's server."""

import bz2
import gzip
import json
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gem_stream.sources import opendota, retries
from gem_stream.sources.match_ids import match_id_in
from gem_stream.stream import download
from gem_stream.zstd import zstd
from tests.live.support import Clock
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.stream.scripted import scripted

KEY = "00000000-1111-4222-8333-444444444444"
PAGE = b"<!DOCTYPE html><title>Error</title>"


NOW_S = 1_800_000_000
JOB, NO_JOB = b'{"id": 77, "jobId": 77}', b"null"


@cache
def plain(match_id):
    return scripted(match_id=match_id)


REPLAY = bz2.compress(plain(1))
UNSOUND = {
    "cut": REPLAY[:-9],
    "cut in its first block": REPLAY[:99],
    "damaged": REPLAY[:500] + bytes(20) + REPLAY[520:],
    "cut zstd": zstd.compress(plain(1))[:-9],
    "cut before it was compressed": bz2.compress(plain(1)[:-200]),
    "ending in zeros": plain(1)[:-2000] + bytes(2001),
}


def answer(status=200, body=b"", **headers):
    """A header that is None is left out."""

    def send(handler):
        handler.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return send


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, dict(self.headers), self.server.clock.now_s - NOW_S))
        answers = self.server.answers.get(self.path, [answer(404, b'{"error":"Not Found"}')])
        (answers.pop(0) if len(answers) > 1 else answers[0])(self)

    def do_POST(self):
        self.path = f"POST {self.path}"
        self.do_GET()

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Each path gives its answers in turn, and then the last one for ever."""

    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.clock = f"http://127.0.0.1:{self.server_port}", clock
        self.answers, self.asked = {}, []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()


def document(match_id, replay_url, **more):
    """As OpenDota does, it leaves out an address that it lacks."""
    keys = {"match_id": match_id, "od_data": {}} | more
    return answer(
        body=json.dumps(keys | ({"replay_url": replay_url} if replay_url else {})).encode()
    )


@pytest.fixture(autouse=True)
def servers(monkeypatch, tmp_path):
    """Every test here has it, so that none can reach the real service."""
    clock = Clock()
    clock.now_s = NOW_S
    with StandIn(clock) as api, StandIn(clock) as host:
        for match_id in 1, 2, 3:
            api.answers[f"/api/matches/{match_id}"] = [document(match_id, f"{host.url}/{match_id}")]
            host.answers[f"/{match_id}"] = [answer(body=bz2.compress(plain(match_id)))]
            api.answers[f"POST /api/request/{match_id}"] = [answer(body=b'{"job":{"jobId":77}}')]
        api.answers["/api/request/77"] = [answer(body=NO_JOB)]
        monkeypatch.setenv(opendota.URL_VARIABLE, f"{api.url}/api/")
        monkeypatch.delenv(opendota.KEY_VARIABLE, raising=False)
        for module in opendota, retries:
            monkeypatch.setattr(module, "time", clock)
        monkeypatch.chdir(tmp_path)
        yield api, host
        api.shutdown()
        host.shutdown()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("served", [REPLAY, zstd.compress(plain(1))], ids=["bzip2", "zstd"])
def test_both_files_are_saved_as_served(run, servers, tmp_path, served):
    _, host = servers
    host.answers["/1"] = [answer(body=served)]
    done = run("fetch", 1, "https://www.dotabuff.com/matches/1", "-o", "new/folder")
    replay, saved = (tmp_path / line for line in done.out.splitlines())
    assert (done.code, done.err, replay.name, saved.name) == (0, "", "1.dem.bz2", "1.opendota.json")
    assert replay.read_bytes() == served and replay.parent == tmp_path / "new" / "folder"
    assert json.loads(saved.read_bytes())["replay_url"] == f"{host.url}/1"


def test_what_is_there_is_not_asked_for(run, servers, tmp_path):
    api, host = servers
    run("fetch", 1)
    again = run("fetch", 1)
    assert (again.code, again.err.count("already there"), len(api.asked)) == (0, 2, 1)
    (tmp_path / "1.opendota.json").unlink()
    assert run("fetch", 1).code == 0
    assert (len(api.asked), len(host.asked), len(names(tmp_path))) == (2, 1, 2)


@pytest.mark.parametrize(("key", "pause_s"), [("", 1), (KEY, 0.2)])
def test_calls_keep_to_the_rate_limit(run, servers, monkeypatch, key, pause_s):
    monkeypatch.setenv(opendota.KEY_VARIABLE, key)
    assert run("fetch", 1, 2, 3).code == 0
    assert [at for *_, at in servers[0].asked] == pytest.approx([0, pause_s, 2 * pause_s], abs=1e-3)


def test_the_key_goes_to_opendota_alone(run, servers, monkeypatch):
    api, host = servers
    monkeypatch.setenv(opendota.KEY_VARIABLE, f" {KEY}\n")
    monkeypatch.setenv("GEM_STREAM_TRACEBACK", "1")
    api.answers["/api/matches/2"] = [answer(302, Location=f"{host.url}/moved")]
    host.answers["/moved"] = [document(2, f"{host.url}/2")]
    api.answers["/api/matches/3"] = [answer(400, f'{{"error":"API key {KEY} invalid"}}'.encode())]
    done = run("fetch", 1, 2, 3, 4)
    assert [headers["Authorization"] for _, headers, _ in api.asked] == [f"Bearer {KEY}"] * 3
    assert len(host.asked) == 3 and KEY not in str(host.asked) + done.out + done.err
    assert done.err.count("refuses the API key") == 2


@pytest.mark.parametrize(
    ("refusals", "waited_s"),
    [
        ([answer(429, b'{"error":"minute rate limit exceeded"}')] * 3, 62),
        ([answer(429, Retry_After=7)], 7),
        ([answer(500), answer(503)], 5),
    ],
)
def test_a_busy_service_is_waited_for(run, servers, refusals, waited_s):
    api, _ = servers
    api.answers["/api/matches/1"][:0] = refusals
    done = run("fetch", 1)
    assert (done.code, api.asked[-1][2]) == (0, waited_s) and "trying again in" in done.err


def test_the_daily_limit_ends_the_calls(run, servers):
    api, _ = servers
    api.answers["/api/matches/1"] = [answer(429, b'{"error":"daily api limit exceeded"}')]
    done = run("fetch", 1, 2)
    assert (done.code, len(api.asked), done.err.count("try again tomorrow")) == (3, 1, 2)


def test_opendota_is_asked_to_parse_a_match_that_has_no_address(run, servers, tmp_path):
    api, host = servers
    api.answers["/api/matches/1"] = [document(1, None), document(1, f"{host.url}/1", version=22)]
    api.answers["/api/request/77"][:0] = [answer(body=JOB)] * 2
    done = run("fetch", 1)
    assert [path.removeprefix("/api/") for path, *_ in api.asked] == [
        "matches/1",
        "POST /api/request/1",
        *["request/77"] * 3,
        "matches/1",
    ]
    assert done.code == 0 and done.err.count("1: waiting for OpenDota") == 3
    assert json.loads((tmp_path / "1.opendota.json").read_bytes())["version"] == 22
    assert (tmp_path / "1.dem.bz2").read_bytes() == REPLAY


def test_a_match_that_opendota_has_not_heard_of_is_asked_for_too(run, servers):
    servers[0].answers["/api/matches/1"][:0] = [answer(404)]
    assert run("fetch", 1).code == 0


def test_a_slow_parse_is_not_waited_out_once_the_address_is_there(run, servers):
    api, _ = servers
    api.answers["/api/matches/1"][:0] = [document(1, None)]
    api.answers["/api/request/77"] = [answer(body=JOB)]
    assert run("fetch", 1).code == 0 and 60 < api.asked[-1][2] < 80


def test_the_wait_has_a_bound_and_a_later_run_completes_the_files(run, servers, tmp_path):
    api, host = servers
    api.answers["/api/matches/1"] = [document(1, None)]
    api.answers["/api/request/77"] = [answer(body=JOB)]
    done = run("fetch", 1)
    assert (done.code, done.out) == (3, "1.opendota.json\n") and "still looking" in done.err
    assert 300 <= api.asked[-1][2] < 305
    api.answers["/api/matches/1"] = [document(1, f"{host.url}/1")]
    assert run("fetch", 1).code == 0
    assert b"replay_url" in (tmp_path / "1.opendota.json").read_bytes()


def test_a_request_to_parse_counts_as_ten_calls(run, servers):
    api, _ = servers
    for match_id in range(1, 21):
        api.answers[f"/api/matches/{match_id}"] = [document(match_id, None)]
        api.answers[f"POST /api/request/{match_id}"] = api.answers["POST /api/request/1"]
    run("fetch", *range(1, 21))
    calls = [at for path, _, at in api.asked for _ in range(10 if "POST" in path else 1)]
    assert len(calls) == 20 * 13
    assert 50 < max(sum(start <= at < start + 60 for at in calls) for start in calls) <= 60


def fails(run, folder, cause, has_document=True):
    """Match 1 fails with one line and leaves no replay, and match 2 goes on."""
    done = run("fetch", 1, 2)
    (error,) = [line for line in done.err.splitlines() if not line.startswith("1: ")]
    assert error.startswith("error: 1: ") and cause in error
    kept = [*["1.opendota.json"] * has_document, "2.dem.bz2", "2.opendota.json"]
    assert (done.code, names(folder), done.out.split()) == (4, kept, kept)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (None, "finds no replay of it"),
        ("file:///1.dem.bz2", "not http or https"),
        ("ftp://127.0.0.1/1.dem.bz2", "not http or https"),
    ],
)
def test_a_document_without_a_usable_address_is_saved(run, servers, tmp_path, url, cause):
    servers[0].answers["/api/matches/1"] = [document(1, url)]
    fails(run, tmp_path, cause)


@pytest.mark.parametrize(
    ("age_s", "cause"),
    [
        (200, "the replay is not there yet"),
        (3 * 24 * 3600, "has expired or is not there yet"),
        (20 * 24 * 3600, "fetch a newer match"),
    ],
)
def test_a_missing_replay_is_explained_by_the_matchs_age(run, servers, tmp_path, age_s, cause):
    api, host = servers
    times = {"start_time": NOW_S - age_s - 2400, "duration": 2400}
    api.answers["/api/matches/1"] = [document(1, f"{host.url}/none", **times)]
    fails(run, tmp_path, cause)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (answer(404), "knows no such match"),
        (document(9, None), "not this match's document"),
        (answer(body=PAGE), "not this match's document"),
        (answer(429), "429 Too Many Requests: try again later"),
        (answer(429, Retry_After=9999), "429 Too Many Requests: try again later"),
        (answer(500), "500 Internal Server Error: try again later"),
        (answer(Content_Length=1 << 30), "size limit of 32 MiB"),
    ],
)
def test_trouble_at_opendota(run, servers, tmp_path, given, cause):
    servers[0].answers["/api/matches/1"] = [given]
    fails(run, tmp_path, cause, has_document=False)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (answer(502), "if the replay has expired"),
        (answer(503), "503 Service Unavailable: try again later"),
        (answer(body=bz2.compress(plain(9))), "sent the replay of match 9"),
        (answer(body=REPLAY[:99], Content_Length=len(REPLAY)), "broke off"),
        (answer(body=PAGE), "error page"),
        (answer(body=gzip.compress(PAGE), Content_Encoding="gzip"), "error page"),
        (answer(), "error page"),
        (answer(Content_Length=1 << 31), "size limit"),
        (answer(body=REPLAY + bytes(1 << 20), Content_Length=None), "size limit"),
        (answer(302, Location="/1"), "redirects more than"),
        (answer(302, Location="ftp://127.0.0.1/1"), "no http or https address"),
    ],
)
def test_trouble_with_the_replay(run, servers, tmp_path, monkeypatch, given, cause):
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", 1 << 20)
    servers[1].answers["/1"] = [given]
    fails(run, tmp_path, cause)


@pytest.mark.parametrize("body", UNSOUND.values(), ids=UNSOUND)
def test_the_servers_own_damaged_copy_is_kept_under_another_name(run, servers, tmp_path, body):
    servers[1].answers["/1"] = [answer(body=body)]
    done = run("fetch", 1)
    assert (done.code, names(tmp_path)) == (3, ["1.damaged.dem.bz2", "1.opendota.json"])
    assert "kept as 1.damaged.dem.bz2" in done.err
    servers[1].answers["/1"] = [answer(body=REPLAY[:200])]
    assert "--force replaces it" in run("fetch", 1).err
    assert (tmp_path / "1.damaged.dem.bz2").read_bytes() == body


def test_a_download_that_breaks_off_here_and_there_is_not_kept(run, servers, tmp_path):
    servers[1].answers["/1"] = [answer(body=REPLAY[:-n], Content_Length=None) for n in (9, 19, 29)]
    fails(run, tmp_path, "damaged or broke off")


@pytest.mark.parametrize("drips", [0, 1000])
def test_a_silent_or_trickling_download_stalls(run, servers, tmp_path, monkeypatch, drips):
    def stall(handler):
        answer(Content_Length=1000)(handler)
        with suppress(ConnectionError):
            for _ in range(drips):
                handler.wfile.write(b"a")
                time.sleep(0.02)
            handler.rfile.read(1)  # until the client gives up

    monkeypatch.setattr(download, "STALL_S", 0.2)
    servers[1].answers["/1"] = [stall]
    done = run("fetch", 1)
    assert (done.code, names(tmp_path)) == (3, ["1.opendota.json"])
    assert "error: 1: the replay's server stalls" in done.err


def test_a_whole_replay_is_kept_though_we_cannot_decode_it(run, servers, tmp_path):
    servers[1].answers["/1"] = [answer(body=plain(1)[:30] + b"\xff" * 20 + plain(1)[50:])]
    assert run("fetch", 1).code == 0 and run("info", "1.dem.bz2").code == 3


@needs_real_data
@pytest.mark.parametrize("path", [REPLAY_2015, REPLAY_2024])
def test_a_real_replay_passes_the_check(run, servers, path):
    api, host = servers
    match_id = run("info", path, "--format", "json").json["match_id"] or 1
    api.answers[f"/api/matches/{match_id}"] = [document(match_id, f"{host.url}/real")]
    host.answers["/real"] = [answer(body=zstd.compress(path.read_bytes()))]
    assert run("fetch", match_id).code == 0


@pytest.mark.parametrize("kind", UNSOUND)
def test_an_unsound_replay_that_is_there_gives_way_only_to_a_sound_one(
    run, servers, tmp_path, kind
):
    (replay := tmp_path / "1.dem.bz2").write_bytes(UNSOUND[kind])
    servers[1].answers["/1"][:0] = [answer(404)]
    assert run("fetch", 1).code == 3 and replay.read_bytes() == UNSOUND[kind]
    done = run("fetch", 1)
    assert (done.code, replay.read_bytes()) == (0, REPLAY) and "is not whole" in done.err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("1.dem.bz2", bz2.compress(plain(9)), "is the replay of match 9"),
        ("1.dem.bz2", plain(9)[:-200], "is the replay of match 9"),
        ("1.dem.bz2", PAGE, "not a replay"),
        ("1.opendota.json", b'{"match_id": 9, "od_data": {}}', "is of match 9"),
        ("1.opendota.json", b'{"match_id": 1, "od_da', "not a whole document"),
        ("1.opendota.json", b'{"match_id": 1, "version": 22}', "not from OpenDota's API"),
    ],
    ids=range(6),
)
def test_only_force_replaces_something_else(run, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = run("fetch", 1)
    assert done.code == 3 and cause in done.err and "--force" in done.err
    assert (tmp_path / name).read_bytes() == content
    assert run("fetch", 1, "--force").code == 0
    assert run("fetch", 1).err.count("already there") == 2


def test_a_tilde_is_the_home_folder(run, tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    assert run("fetch", 1, "--output=~/x").code == 0
    assert names(tmp_path) == ["home"] and len(names(tmp_path / "home" / "x")) == 2


def test_wrong_usage(run, tmp_path, monkeypatch):
    assert run("fetch", "abc").code == 2
    done = run("fetch", "abc", 1)
    assert done.code == 4 and "'abc' is no match id" in done.err and len(names(tmp_path)) == 2
    assert "needs a folder" in run("fetch", 2, "-o", "1.dem.bz2").err
    monkeypatch.setenv(opendota.KEY_VARIABLE, "s\u00e9cret")
    done = run("fetch", 2)
    assert done.code == 2 and "cret" not in done.err


@pytest.mark.parametrize(
    ("text", "match_id"),
    [
        (" 7518690009\r", 7518690009),
        ("https://www.opendota.com/matches/7518690009/laning", 7518690009),
        ("ru.dotabuff.com/matches/7518690009?x=1", 7518690009),
        ("https://stratz.com/en-us/match/7518690009#a", 7518690009),
        ("https://www.dotabuff.com/players/7518690009", None),
        *((text, None) for text in ("", "0", "-1", "1.5", "1/../2", "\u0663", "9" * 5000)),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_ids_as_people_give_them(text, match_id):
    assert match_id_in(text) == match_id


def test_a_match_id_as_a_source_says_what_to_do(run):
    done = run("analyze", 1)
    assert done.code == 3 and "`gem-stream fetch 1`" in done.err
    run("fetch", 1)
    assert "give the replay's file, 1.dem.bz2" in run("analyze", 1).err

"""`fetch` against a stand-in on loopback, for OpenDota and for the replay's server."""

import bz2
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gem_stream.sources import download
from gem_stream.sources.match_ids import match_id_in
from gem_stream.zstd import zstd
from tests.stream.scripted import scripted

KEY = "00000000-1111-4222-8333-444444444444"
REPLAY = bz2.compress(scripted())
PAGE = b"<!DOCTYPE html><title>Error</title>"


class Clock:
    def __init__(self):
        self.now_s, self.tick_s = 0.0, 0.0

    def monotonic(self):
        self.now_s += self.tick_s
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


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
        self.server.asked.append((self.path, dict(self.headers), self.server.clock.now_s))
        answers = self.server.answers.get(self.path, [answer(404, b'{"error":"Not Found"}')])
        (answers.pop(0) if len(answers) > 1 else answers[0])(self)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Each path gives its answers in turn, and then the last one for ever."""

    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.clock = f"http://127.0.0.1:{self.server_port}", clock
        self.answers, self.asked = {}, []
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()


def document(match_id, replay_url):
    return answer(body=json.dumps({"match_id": match_id, "replay_url": replay_url}).encode())


@pytest.fixture(autouse=True)
def servers(monkeypatch, tmp_path):
    """Every test here has it, so that none can reach the real service."""
    clock = Clock()
    with StandIn(clock) as api, StandIn(clock) as host:
        for match_id in 1, 2, 3:
            api.answers[f"/api/matches/{match_id}"] = [document(match_id, f"{host.url}/{match_id}")]
            host.answers[f"/{match_id}"] = [answer(body=REPLAY)]
        monkeypatch.setenv(download.URL_VARIABLE, f"{api.url}/api/")
        monkeypatch.delenv(download.KEY_VARIABLE, raising=False)
        monkeypatch.setattr(download, "time", clock)
        monkeypatch.chdir(tmp_path)
        yield api, host
        api.shutdown()
        host.shutdown()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("served", [REPLAY, zstd.compress(scripted())], ids=["bzip2", "zstd"])
def test_both_files_are_saved_as_served(run, servers, tmp_path, served):
    _, host = servers
    host.answers["/1"] = [answer(body=served)]
    done = run("fetch", 1, "https://www.dotabuff.com/matches/1", "-o", "new/folder")
    replay, saved = (tmp_path / line for line in done.out.splitlines())
    assert (done.code, done.err, replay.name, saved.name) == (0, "", "1.dem.bz2", "1.opendota.json")
    assert replay.read_bytes() == served and replay.parent == tmp_path / "new" / "folder"
    assert json.loads(saved.read_bytes()) == {"match_id": 1, "replay_url": f"{host.url}/1"}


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
    monkeypatch.setenv(download.KEY_VARIABLE, key)
    assert run("fetch", 1, 2, 3).code == 0
    assert [at for *_, at in servers[0].asked] == pytest.approx([0, pause_s, 2 * pause_s])


def test_the_key_goes_to_opendota_alone(run, servers, monkeypatch):
    api, host = servers
    monkeypatch.setenv(download.KEY_VARIABLE, f" {KEY}\n")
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


def fails(run, folder, cause):
    """Match 1 fails with one line and leaves nothing, and match 2 goes on."""
    done = run("fetch", 1, 2)
    (error,) = [line for line in done.err.splitlines() if "trying again" not in line]
    assert error.startswith("error: 1: ") and cause in error
    assert (done.code, names(folder)) == (4, ["2.dem.bz2", "2.opendota.json"])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (answer(404), "knows no such match"),
        (document(1, None), "no replay URL for it yet"),
        (document(1, "file:///1.dem.bz2"), "not http or https"),
        (document(1, "ftp://127.0.0.1/1.dem.bz2"), "not http or https"),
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
    fails(run, tmp_path, cause)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (answer(404), "has expired"),
        (answer(502), "unless it has expired"),
        (answer(body=REPLAY[:99], Content_Length=len(REPLAY)), "broke off"),
        (answer(body=REPLAY[:-9], Content_Length=None), "broke off"),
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


def test_a_silent_download_stalls(run, servers, tmp_path, monkeypatch):
    def hang(handler):
        answer(body=REPLAY[:99], Content_Length=len(REPLAY))(handler)
        handler.rfile.read(1)  # until the client gives up

    monkeypatch.setattr(download, "_STALL_S", 0.5)
    servers[1].answers["/1"] = [hang]
    fails(run, tmp_path, "stalls")


def test_a_trickle_stalls(run, servers, tmp_path):
    _, host = servers

    def trickle(handler):
        host.clock.tick_s = 31
        answer(body=REPLAY[:99], Content_Length=len(REPLAY))(handler)
        handler.rfile.read(1)

    host.answers["/1"] = [trickle]
    done = run("fetch", 1)
    assert (done.code, names(tmp_path)) == (3, []) and "the replay's server stalls" in done.err


def test_wrong_usage(run, tmp_path, monkeypatch):
    assert run("fetch", "abc").code == 2
    done = run("fetch", "abc", 1)
    assert done.code == 4 and "'abc' is no match id" in done.err and len(names(tmp_path)) == 2
    assert "needs a folder" in run("fetch", 2, "-o", "1.dem.bz2").err
    monkeypatch.setenv(download.KEY_VARIABLE, "s\u00e9cret")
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

"""Servers on the loopback interface, and ways to compare what sources give."""

import gzip
import json
import math
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Scoreboard

import gem_stream as gs
from gem_stream.web.broadcast.fragmenter import Fragmenter
from gem_stream.web.broadcast.playback import Playback
from tests.simulated import simulated

MINUTES = 3
PATIENCE_S = 600  # only a hang may reach it, however busy the machine and cold the kernels' cache


def replay():
    return simulated(MINUTES).path


def reducers():
    return Scoreboard(), Draft(), Lanes(), Ledger(), Laning()


def analyze(source):
    return gs.analyze(source, reducers()).to_json()


def analyze_partial(source):
    with pytest.warns(gs.ResultWarning, match="the result is partial"):
        return analyze(source)


@cache
def expected():
    return analyze(replay())


def without_ticks(result):
    """A broadcast counts its ticks from another origin."""
    tables = result["tables"].items()
    return {name: [row | {"tick": None} for row in rows] for name, rows in tables}


def last_update(source, **options):
    *_, last = gs.tail(source, *reducers(), **options)
    assert last.is_final
    return last.analysis.to_json()


def start(*arguments, **options):
    line = [sys.executable, "-m", "gem_stream", *map(str, arguments)]
    return subprocess.Popen(line, **{"stdout": subprocess.PIPE} | options)


class Clock:
    """Stands in for the module `time`. Only sleeping moves it, so a busy machine cannot."""

    now_s = 0.0

    def monotonic(self):
        return self.now_s

    time = monotonic

    def sleep(self, seconds):
        self.now_s += seconds


@contextmanager
def in_background(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    yield
    thread.join(PATIENCE_S)
    assert not thread.is_alive()


@contextmanager
def served(path, speed=math.inf, port=0, whole=True):
    """The real server. With `whole`, all its fragments are out before the block begins."""
    is_out = threading.Event()
    playback = Playback(path, "127.0.0.1", port, speed, lambda _: is_out.set())
    with in_background(playback.run):
        try:
            assert not whole or is_out.wait(PATIENCE_S)
            yield playback.url
        finally:
            playback.stop()


def cut_up(data, signup=0):
    fragmenter = Fragmenter([data])
    bodies = {f"{signup}/start": fragmenter.start}
    for number, fragment in enumerate(fragmenter, 1):
        bodies[f"{number}/delta"] = fragment.delta
        bodies |= {f"{number}/full": fragment.full} if fragment.full else {}
    return bodies


@cache
def _bodies():
    return cut_up(replay().read_bytes())


def bodies():
    return dict(_bodies())


def fulls(bodies):
    return sorted(int(path.split("/")[0]) for path in bodies if path.endswith("full"))


class Request(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        relay = self.server
        self.name, _, self.query = self.path.removeprefix("/match/").partition("?")
        relay.asked[self.name] += 1
        self.attempt = relay.asked[self.name]
        relay.secrets.add(self.headers["X-Origin-Auth"])
        with suppress(ConnectionError):
            if not relay.interfere(self):
                self.answer_as_usual()

    def answer_as_usual(self):
        relay = self.server
        if self.name == "sync":
            first = int(self.query.removeprefix("fragment="))
            ready = [number for number in fulls(relay.bodies) if number >= first]
            if not ready:
                return self.answer(405)
            sync = {"fragment": ready[0], "signup_fragment": 0, "protocol": 5} | relay.sync
            return self.answer(200, json.dumps(sync).encode())
        if self.name not in relay.bodies:
            return self.answer(404)
        packed = gzip.compress(relay.bodies[self.name], 1)
        return self.answer(200, packed, {"Content-Encoding": "gzip"})

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


class MockRelay(ThreadingHTTPServer):
    """`interfere(request)` may answer in the relay's place, and then returns True."""

    def __init__(self, bodies, interfere=lambda _: False, **sync):
        super().__init__(("127.0.0.1", 0), Request)
        self.bodies, self.interfere, self.sync = bodies, interfere, sync
        self.asked, self.secrets = Counter(), set()
        self.url = f"http://127.0.0.1:{self.server_port}/match"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        if not isinstance(sys.exception(), ConnectionError):
            raise

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

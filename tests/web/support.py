"""A viewer on the loopback interface, and the sources that the tests give it."""

import json
import socket
import time
from contextlib import contextmanager
from functools import cache

import httpx

import gem_stream as gs
from gem_stream.web.viewer.server import Viewer
from gem_stream.wire.ids import PREAMBLE_BYTES, Command
from gem_stream.wire.parse import leading_varint
from tests.live.support import MockRelay, bodies, fulls, in_background

PATIENCE_S = 120


@contextmanager
def watching(source, port=0, say=lambda _: None, **options):
    """Gives a client whose `base_url` is the viewer's."""
    viewer = Viewer(str(source), "127.0.0.1", port, **options)
    client = httpx.Client(base_url=viewer.url, trust_env=False, timeout=PATIENCE_S)
    with in_background(lambda: viewer.run(say=say)), client:
        try:
            yield client
        finally:
            viewer.stop()


def state(client, **query):
    return client.get("/api/state", params=query).raise_for_status().json()


@contextmanager
def events(client, **query):
    """Gives `until(holds)`: the states that come, up to the first of which that holds."""
    with client.stream("GET", "/api/events", params=query) as response:
        lines = (line for line in response.iter_lines() if line.startswith("data: "))

        def until(holds):
            found, deadline = [], time.monotonic() + PATIENCE_S
            while not (found and holds(found[-1])):
                assert time.monotonic() < deadline
                found.append(json.loads(next(lines).removeprefix("data: ")))
            return found

        yield until


def has_ended(state):
    return state["source"]["status"] == "ended"


def stalled_client(url):
    """A socket that asks for the events, and never reads."""
    url, client = httpx.URL(str(url)), socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect((url.host, url.port))
    client.sendall(f"GET /api/events HTTP/1.1\r\nHost: {url.host}\r\n\r\n".encode())
    return client


def packet_ends(data):
    """By tick, the byte of a replay at which that packet ends."""
    at, ends = PREAMBLE_BYTES, {}
    while at < len(data):
        command, first = leading_varint(data[at : at + 5])
        tick, second = leading_varint(data[at + first : at + first + 5])
        size, third = leading_varint(data[at + first + second : at + first + second + 5])
        at += first + second + third + size
        ends |= {tick: at} if command % 64 == Command.PACKET else {}
    return ends


def up_to(fragment):
    """What a relay holds of the broadcast by then. A fragment is 3 s long."""
    return {path: body for path, body in bodies().items() if int(path.split("/")[0]) <= fragment}


@cache
def _log_with_a_gap(folder):
    held = bodies()
    lost = fulls(held)[-4] + 1
    held[f"{lost}/delta"] = held[f"{lost + 1}/delta"]
    with MockRelay(held) as relay:
        gs.record(relay.url, folder / "gap.gemlog")
    return folder / "gap.gemlog"


def log_with_a_gap(tmp_path_factory):
    """The log, and the game times at which its gap starts and ends."""
    path = _log_with_a_gap(tmp_path_factory.getbasetemp())
    match = gs.analyze(path, ["draft"]).match
    ((gap,), horn_s) = match.gaps, match.facts.horn_s
    return path, gap.from_raw_s - horn_s, gap.raw_s - horn_s


@contextmanager
def opened(page, client, path="/"):
    """No script may fail, break the page's policy, or ask another server."""
    faults, own = [], str(client.base_url)
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda m: "Failed to load resource" in m.text or faults.append(m.text),
        "request": lambda request: request.url.startswith(own) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        page.goto(str(client.base_url.join(path)))
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        page.goto("about:blank")
    assert faults == []

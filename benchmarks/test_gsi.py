"""`watch gsi:` on a simulated match: a post's delay to the overlays, and memory over a series."""

import socket
import time
from contextlib import closing

import httpx
import msgspec
import numpy as np
import pytest

import gem_stream as gs
from benchmarks.latency import delays_ms, listening
from benchmarks.measuring import MB, running
from gem_stream.events.demand import Demand
from gem_stream.gsi.bodies import SELECTION, bodies
from tests.gsi.support import TOKEN, free_port

TIMED_POSTS, REST_S = 300, 0.1  # the client's shortest rest
MATCHES = 10


def posts_of(match):
    with closing(gs.open(match).records(Demand([SELECTION]))) as records:
        found = bodies(records, 1_790_000_000)
        return [each | {"auth": {"token": TOKEN}} for each in found if "player" in each]


def request(body):
    data = msgspec.json.encode(body)
    return b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (len(data), data)


class Watched:
    def __init__(self, process, port):
        self.process, self._port = process, port
        self.url = process.stdout.readline().decode().strip()

    def post(self, data):
        """Send a post, and again while the viewer answers that it is behind."""
        status = None
        while status != b"200":
            with socket.create_connection(("127.0.0.1", self._port)) as client:
                client.sendall(data)
                status = client.recv(1000).split()[1]
            assert status in (b"200", b"503")

    def state_after(self, body):
        deadline, told = time.monotonic() + 300, body["map"]
        while time.monotonic() < deadline:
            state = httpx.get(f"{self.url}api/state", timeout=300, trust_env=False).json()
            if state["time_s"] == told["clock_time"] and state["match"]["match_id"] == int(
                told["matchid"]
            ):
                return state
            time.sleep(0.05)
        raise AssertionError("the viewer never showed the post")


@pytest.fixture
def watched(monkeypatch):
    monkeypatch.setenv("GEM_STREAM_GSI_TOKEN", TOKEN)
    port = free_port()
    with running("watch", f"gsi:{port}", "--port", 0, "--no-browser") as process:
        yield Watched(process, port)


def test_latency_to_the_overlays_stream(full_match, watched, scoreboard):
    """The last posts are timed, as a state is largest then. A delay includes the connecting."""
    *posts, _ = posts_of(full_match)
    early, timed = posts[:-TIMED_POSTS], posts[-TIMED_POSTS:]
    for body in early:
        watched.post(request(body))
    edge_s, sent = watched.state_after(early[-1])["elapsed_s"], {}
    with listening(watched.url, 1) as [heard]:
        for second, data in enumerate(map(request, timed), 1):
            time.sleep(REST_S)
            sent[edge_s + second] = time.time()
            watched.post(data)
        watched.state_after(timed[-1])
        time.sleep(1)
    median, high = np.percentile(delays_ms(sent, heard), (50, 99))
    scoreboard.notes.append(
        f"GSI: a post is in the overlays' stream after {median:.1f} ms at the median and "
        f"{high:.1f} ms at 99% of {len(sent)}; the goal is 30"
    )
    assert high <= 40


def test_memory_over_a_series(match_of, watched, scoreboard):
    posts, used = posts_of(match_of(11)), []
    for number in range(1, MATCHES + 1):
        for body in posts:
            body["map"]["matchid"] = str(number)
            watched.post(request(body))
        assert watched.state_after(posts[-1])["time_s"] > 600
        used.append(watched.process.memory_info().rss / MB)
    scoreboard.notes.append(
        f"GSI: MB after each match: {', '.join(f'{each:.0f}' for each in used)}"
    )
    assert used[-1] <= 1.06 * used[1]  # the first match still loads kernels

"""The viewer's start, scrubbing, latency and memory. Each server is a new process."""

import statistics
import threading
import time
from contextlib import contextmanager

import httpx
import numpy as np
import pytest

from benchmarks.latency import delays_ms, listening, play
from benchmarks.measuring import MB, measure, running
from gem_stream.wire.ids import TICKS_PER_SECOND
from tests.report.test_page import browser  # noqa: F401 (a fixture)
from tests.web.support import packet_ends

MOST_MEMORY = 400 * MB
CLIENTS = 20
PACKETS = 450
FROM_TICK = 42 * 60 * TICKS_PER_SECOND  # late, when a state is largest

SCRUB = """async share => {
    const [scrubber, clock] = ["scrubber", "clock"].map(id => document.getElementById(id));
    const began = performance.now();
    await new Promise(done => {
        const watcher = new MutationObserver(() => { watcher.disconnect(); done(); });
        watcher.observe(clock, {characterData: true, subtree: true});
        scrubber.value = share * scrubber.max;
        scrubber.dispatchEvent(new Event("input"));
    });
    await new Promise(done => setTimeout(done));  // the frame that drew it has been painted
    return performance.now() - began;
}"""
NOTE_EDGES = """() => {
    const scrubber = document.getElementById("scrubber");
    window.edges = [];
    new MutationObserver(() => {
        const edge = Number(scrubber.max);
        setTimeout(() => edges.push([edge, Date.now() / 1000]));
    }).observe(scrubber, {attributeFilter: ["max"]});
}"""


@pytest.fixture
def page(browser):  # noqa: F811
    with browser.new_page(viewport={"width": 1920, "height": 1080}) as page:
        page.set_default_timeout(300_000)
        yield page


@contextmanager
def watched(source):
    """Gives the URL, and a list that will hold the most memory that was seen in use."""
    peak, is_done = [0], threading.Event()
    with running("watch", source, "--port", 0, "--no-browser") as server:

        def note_memory():
            while not is_done.wait(0.02):
                peak[0] = max(peak[0], server.memory_info().rss)

        noting = threading.Thread(target=note_memory)
        noting.start()
        try:
            yield server.stdout.readline().decode().strip(), peak
        finally:
            is_done.set()
            noting.join()


def test_start_scrubbing_and_memory(full_match, page, scoreboard):
    """Both times include the process's start. The browser is open already."""
    starts, analyses = [], []
    for _ in range(4):  # the first may compile
        analyses.append(measure("analyze", full_match, "-r", "all")[0])
        began = time.perf_counter()
        with watched(full_match) as (url, peak):
            page.goto(f"{url}?at=20:00")
            page.wait_for_selector(".hero")
            starts.append(time.perf_counter() - began)
            if len(starts) == 4:
                shares = (np.arange(200) * 0.382 + 0.1) % 0.95
                scrubs = [page.evaluate(SCRUB, share) for share in shares.tolist()]
            page.goto("about:blank")
    start, analysis = statistics.median(starts[1:]), statistics.median(analyses[1:])
    median, high = np.percentile(scrubs, (50, 99))
    scoreboard.notes += [
        f"Watch: usable after {start:.2f} s, {start / analysis:.2f} times `analyze -r all` "
        f"({analysis:.2f} s), in {peak[0] / MB:.0f} MB",
        f"Watch: a scrub shows after {median:.0f} ms at the median and {high:.0f} ms at 99% of "
        f"{len(scrubs)}",
    ]
    assert start <= 3 * analysis and high <= 100 and peak[0] <= MOST_MEMORY


@contextmanager
def growing(replay, path):
    """A replay up to FROM_TICK. Gives what writes the next packets at the game's pace."""
    data = replay.read_bytes()
    ends = packet_ends(data)
    ticks = [tick for tick in ends if tick >= FROM_TICK][: PACKETS + 1]

    def write_on(edge_s):
        """Returns when each elapsed time was written."""
        stretch = [(edge_s + (t - ticks[0]) / TICKS_PER_SECOND, t, ends[t]) for t in ticks[1:]]
        shift_s = time.time() - time.perf_counter()
        return {at: when + shift_s for at, when in play(stretch, data, file.tell(), file).items()}

    with path.open("wb") as file:
        file.write(data[: ends[ticks[0]]])
        file.flush()
        yield write_on


def caught_up(url):
    return httpx.get(f"{url}api/state", timeout=300, trust_env=False).json()["elapsed_s"]


def test_latency_to_the_page(full_match, page, scoreboard, tmp_path):
    path = tmp_path / "live.dem"
    with growing(full_match, path) as write_on, watched(path) as (url, peak):
        edge_s = caught_up(url)
        page.goto(url)
        page.wait_for_selector(".hero")
        page.evaluate(NOTE_EDGES)
        written = write_on(edge_s)
        page.wait_for_function("last => edges.at(-1)[0] >= last", arg=max(written) - 0.01)
        heard = list(map(tuple, page.evaluate("edges")))
    median, high = np.percentile(delays_ms(written, heard), (50, 99))
    scoreboard.notes.append(
        f"Watch: a live packet is on the page after {median:.0f} ms at the median and "
        f"{high:.0f} ms at 99% of {len(written)}, in {peak[0] / MB:.0f} MB"
    )
    assert high <= 150 and peak[0] <= MOST_MEMORY


def test_many_clients(full_match, scoreboard, tmp_path):
    """The time to catch up is the fold's, with the clients connected from the start."""
    folds, latencies = {}, {}
    for count in 1, CLIENTS:
        path = tmp_path / f"live-{count}.dem"
        with (
            growing(full_match, path) as write_on,
            watched(path) as (url, peak),
            listening(url, count) as heard,
        ):
            began = time.perf_counter()
            edge_s = caught_up(url)
            folds[count] = time.perf_counter() - began
            written, deadline = write_on(edge_s), time.monotonic() + 60
            while any(not own or own[-1][0] < max(written) - 0.01 for own in heard):
                assert time.monotonic() < deadline
                time.sleep(0.05)
        latencies[count] = np.max(
            [np.percentile(delays_ms(written, own), (50, 99)) for own in heard], axis=0
        )
        scoreboard.notes.append(
            f"Watch, {count} clients{', one stalled' * (count > 1)}: caught up in "
            f"{folds[count]:.2f} s; the slowest hears of a packet after "
            f"{latencies[count][0]:.0f} ms at the median and {latencies[count][1]:.0f} ms at 99%; "
            f"{peak[0] / MB:.0f} MB"
        )
    assert folds[CLIENTS] <= 1.33 * folds[1]  # the machine's speed drifts by as much
    assert latencies[CLIENTS][0] <= latencies[1][0] + 20 and latencies[CLIENTS][1] <= 150
    assert peak[0] <= MOST_MEMORY

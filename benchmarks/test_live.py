"""A tail's latency, catching up, memory and idle cost. Each tail is a new process."""

import json
import threading
import time
from bisect import bisect_left
from contextlib import contextmanager

import numpy as np
import pytest

import gem_stream as gs
from benchmarks.latency import delays_ms, play
from benchmarks.measuring import MB, MOST_MEMORY, measure, running
from gem_stream.testing import Script
from gem_stream.wire.ids import TICKS_PER_SECOND
from tests.web.support import packet_ends

STRETCHES_S = (9 * 60, 40 * 60)  # while the lanes are followed, and late in the match
PACKETS_A_STRETCH = 300
IDLE_S = 10
UPDATES = 300


@pytest.fixture(scope="module")
def packets(full_match):
    """From the horn on: each packet's game time, its tick, and the byte at which it ends."""
    ends = packet_ends(full_match.read_bytes())
    batches = gs.open(full_match).batches(gs.Selection())
    steps = [pair for b in batches for pair in zip(b.time_s.tolist(), b.steps.tick, strict=True)]
    return [(time_s, int(tick), ends[tick]) for time_s, tick in steps if time_s >= 0]


def hear(output, heard):
    for line in output:
        arrival = time.perf_counter()
        heard.append((json.loads(line)["match"]["time_s"] or 0, arrival))


def wait_for(heard, time_s):
    deadline = time.monotonic() + 300
    while not heard or heard[-1][0] < time_s - 1:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    time.sleep(1)


@pytest.mark.parametrize("kind", ["file", "pipe"])
def test_latency_and_idle_cost(kind, full_match, packets, scoreboard, tmp_path):
    """A packet's latency runs to the first line that has reached its game time."""
    data, path, heard, written, offset = full_match.read_bytes(), tmp_path / "live.dem", [], {}, 0
    source = path if kind == "file" else "-"
    with path.open("wb") as file, running("tail", source, "--format", "json") as tail:
        out = file if kind == "file" else tail.stdin
        threading.Thread(target=hear, args=(tail.stdout, heard), daemon=True).start()
        for start_s in STRETCHES_S:
            first = bisect_left(packets, (start_s,))
            before, *stretch = packets[first : first + PACKETS_A_STRETCH + 1]
            play([before], data, offset, out)
            wait_for(heard, before[0])
            written |= play(stretch, data, before[2], out)
            offset = stretch[-1][2]
            wait_for(heard, stretch[-1][0])
        busy_s = sum(tail.cpu_times()[:2])
        time.sleep(IDLE_S)
        idle_share = (sum(tail.cpu_times()[:2]) - busy_s) / IDLE_S
    median, high = np.percentile(delays_ms(written, heard), (50, 99))
    scoreboard.notes.append(
        f"Tail of a {kind}: latency {median:.0f} ms at the median and {high:.0f} ms at 99% of "
        f"{len(written)} packets; {idle_share:.1%} of a core when idle"
    )
    assert high <= 100 and idle_share < 0.02


def update_cost_ms(run, steps):
    """The mean CPU time of an update, with one after each step."""
    last, costs = gs.Update(run.analysis(), None), []
    for step in steps:
        run.take(step)
        began = time.thread_time()
        last = gs.Update(run.analysis(), last)
        costs.append(time.thread_time() - began)
    return 1000 * np.mean(costs)


def test_an_update_costs_no_more_late_in_a_match(full_match, scoreboard):
    run, starts_s, costs = gs.Run(["all"]), [12 * 60, 40 * 60], []
    for record in gs.open(full_match).records(run.demand):
        is_long = isinstance(record, gs.Batch) and len(record) > UPDATES
        if starts_s and is_long and record.time_s[0] >= starts_s[0]:
            costs.append(update_cost_ms(run, (record.cut(n, n + 1) for n in range(UPDATES))))
            record, starts_s = record.cut(UPDATES, len(record)), starts_s[1:]
        run.take(record)
    early, late = costs
    scoreboard.notes.append(f"An update of all reducers: {early:.1f} ms early, {late:.1f} ms late")
    assert late <= 1.5 * early


class Grows(gs.Reducer):
    """Each hit adds as many rows as its value."""

    selection = gs.Selection(combat="DAMAGE")
    columns = {"number": gs.RowNumber, "time_s": gs.GameTime, "name": str}

    def on_combat(self, rows, hit):
        rows.extend(time_s=np.full(hit.value, hit.raw_s), name="hit")


def test_an_update_costs_no_more_for_a_long_table(scoreboard):
    costs = []
    for rows in 7_000, 175_000:  # those of ten heroes a second, at minutes 12 and 291
        script, run = Script().at(0).combat("DAMAGE", value=rows), gs.Run([Grows()])
        for second in range(1, UPDATES + 1):
            script.at(second).combat("DAMAGE", value=10)
        header, *batches, _ = script.stream().records(run.demand)
        steps = [batch.cut(n, n + 1) for batch in batches for n in range(len(batch))]
        for record in header, *steps[:-UPDATES]:
            run.take(record)
        costs.append(update_cost_ms(run, steps[-UPDATES:]))
    short, long = costs
    scoreboard.notes.append(f"An update of 7,000 rows: {short:.2f} ms; of 175,000: {long:.2f} ms")
    assert long <= 1.5 * short


@contextmanager
def offered(kind, replay):
    if kind == "file":
        yield replay
        return
    with running("serve", replay, "--port", 0, "--speed", "inf") as server:
        url = server.stdout.readline().decode().strip()
        measure("tail", url, "--reducer", "draft")  # when it ends, every fragment is out
        yield url


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("kind", ["file", "broadcast"])
def test_catching_up_and_memory(kind, is_stored, full_match, packets, scoreboard, tmp_path):
    """The time includes the process's start."""
    files = "--record", tmp_path / "a.gemlog", "--checkpoint", tmp_path / "a.checkpoint"
    with offered(kind, full_match) as source:
        runs = []
        for _ in range(2):  # the first may compile
            runs.append(measure("tail", source, "--format", "json", *files * is_stored))
            for path in tmp_path.iterdir():
                path.unlink()
    seconds, peak = runs[-1]
    speed = packets[-1][1] / TICKS_PER_SECOND / seconds
    scoreboard.notes.append(
        f"Catching up on a {kind}{', with a log and a checkpoint' * is_stored}: "
        f"{speed:.0f} times real time, in {peak / MB:.0f} MB"
    )
    assert speed >= 200 and peak <= MOST_MEMORY

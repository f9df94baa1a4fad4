"""`gs.tail` on files that grow."""

import errno
import gc
import os
import random
import threading
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from queue import Queue
from types import SimpleNamespace

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.engine.run import Run
from gem_stream.live import feed
from gem_stream.live.follow import Status
from gem_stream.live.storage import StoredRun
from gem_stream.output.live import Narrator, page_lines, status_line
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.sources.idle_timeout import IdleTimeout, IdleTimer
from gem_stream.targets import FileKind, kind_of
from gem_stream.wire.ids import PREAMBLE_BYTES
from tests.live.support import (
    MINUTES,
    PATIENCE_S,
    MockRelay,
    analyze,
    analyze_partial,
    bodies,
    expected,
    fulls,
    in_background,
    last_update,
    reducers,
    replay,
    without_ticks,
)
from tests.simulated import simulated


def grow(path, data, pieces=30):
    """Cuts fall anywhere. As the game does, it fills in the preamble's offsets last."""
    is_replay = data.startswith(b"PBDEMS2")
    cuts = [0, 3, 17, *sorted(random.Random(0).sample(range(18, len(data)), pieces)), len(data)]
    unfinished = data[:8] + b"\xff" * 8 + data[PREAMBLE_BYTES:] if is_replay else data
    time.sleep(0.1)
    with path.open("wb", buffering=0) as file:
        for start, stop in pairwise(cuts):
            file.write(unfinished[start:stop])
            time.sleep(0.03)
        file.seek(0)
        file.write(data[:PREAMBLE_BYTES])


def first_half(tmp_path):
    data = replay().read_bytes()
    (tmp_path / "live.dem").write_bytes(data[: len(data) // 2])
    return tmp_path / "live.dem"


def test_a_growing_replay_ends_as_the_finished_one_and_the_changes_add_up(tmp_path):
    with in_background(grow, tmp_path / "live.dem", replay().read_bytes()):
        updates = list(gs.tail(tmp_path / "live.dem", *reducers()))
    assert updates[-1].analysis.to_json() == expected()
    assert len(updates) > 1

    def rows(table):
        return map(repr, table.rows)  # a cell may be a list

    held = defaultdict(Counter)
    for update in updates:
        for name, table in update.changed.items():
            assert not any(held[name][row] for row in rows(table))
            held[name].update(rows(table))
        for name, table in update.dropped.items():
            held[name].subtract(rows(table))
        assert all(held[name] == Counter(rows(table)) for name, table in update.tables().items())


def test_a_log_that_another_tail_is_recording(tmp_path):
    dem, log = tmp_path / "live.dem", tmp_path / "live.gemlog"
    with (
        in_background(grow, dem, replay().read_bytes(), 60),
        in_background(lambda: last_update(dem, record=log)),
    ):
        assert last_update(log) == expected()


def test_a_log_that_grows_by_pieces_of_records(tmp_path):
    gs.record(replay(), tmp_path / "whole.gemlog")
    with in_background(grow, tmp_path / "live", (tmp_path / "whole.gemlog").read_bytes(), 10):
        assert last_update(tmp_path / "live") == expected()


@pytest.mark.parametrize(("turn_s", "reports"), [(0, 1), (0.25, 10), (0.5, 20)])
def test_results_are_worked_out_twice_a_second_while_catching_up(monkeypatch, turn_s, reports):
    """The source has 20 batches at hand, and each takes `turn_s` by a clock that only they move."""
    header, *batches, end = gs.open(replay()).records(Run(reducers()).demand)
    steps = [max(batches, key=len).cut(step, step + 1) for step in range(20)]
    origin = SimpleNamespace(read=lambda _: (each for each in (header, *steps, end)))
    taken, reported = [], []
    clock = SimpleNamespace(monotonic=lambda: turn_s * len(taken), thread_time=lambda: 0)
    monkeypatch.setattr(feed, "find_origin", lambda *_: origin)
    monkeypatch.setattr(feed, "time", clock)
    with closing(feed.Feed("", None, None)) as source:
        list(source.turns(taken.append, lambda: reported.append(len(taken))))
    assert len(reported) == reports


def test_silence_ends_with_what_the_cut_file_gives(tmp_path):
    result = last_update(first_half(tmp_path), idle_timeout=0.3)
    assert result["tables"] == analyze_partial(tmp_path / "live.dem")["tables"]
    assert not result["match"]["complete"] and "silent for 0.3 s" in result["warnings"][0]


def test_a_slow_consumer_is_not_taken_for_a_silent_source(clock):
    timer = IdleTimer(10, on_waiting=lambda _: clock.sleep(60))  # as when the feed's queue is full
    timer.wait(9)
    timer.wait(1)
    with pytest.raises(IdleTimeout):
        timer.wait(1)


def test_a_missing_summary_is_not_waited_for(tmp_path):
    match = Match()
    match.writer.file_info = None
    match.run(seconds=1)
    assert last_update(match.save(tmp_path / "a.dem"), idle_timeout=3600)["match"]["complete"]


def test_a_file_that_never_comes(tmp_path):
    with pytest.raises(gs.SourceError, match="does not exist"):
        last_update(tmp_path / "typo.dem", idle_timeout=0.2)


def replace(path):
    path.with_suffix(".new").write_bytes(replay().read_bytes())
    path.with_suffix(".new").replace(path)


def overwrite(path):
    with path.open("r+b") as file:
        file.write(random.Random(0).randbytes(path.stat().st_size + 1))


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: os.truncate(path, 100), "shrank"),
        (replace, "replaced"),
        (overwrite, "replaced"),
        (os.unlink, "removed"),
    ],
)
def test_harm_to_the_file_is_named_and_the_log_is_kept(tmp_path, harm, cause):
    live, log = first_half(tmp_path), tmp_path / "live.gemlog"
    so_far = analyze_partial(live)
    updates = gs.tail(live, *reducers(), record=log)
    while next(updates).to_json()["match"]["time_s"] != so_far["match"]["time_s"]:
        pass
    harm(live)
    *_, last = updates
    assert cause in last.warnings[0]
    assert analyze_partial(log)["tables"] == last.to_json()["tables"] == so_far["tables"]


def test_a_log_ahead_of_its_checkpoint_fills_in_what_the_relay_has_dropped(tmp_path, clock):
    files = {"record": tmp_path / "a.gemlog", "checkpoint": tmp_path / "a.checkpoint"}
    middle = fulls(bodies())[3]

    def tail_part(first, stop):
        kept = {
            p: b for p, b in bodies().items() if first <= (int(p.split("/")[0]) or first) < stop
        }
        with MockRelay(kept) as relay:
            return last_update(relay.url, **files)

    tail_part(1, 10)
    early = files["checkpoint"].read_bytes()
    tail_part(1, middle + 2)
    files["checkpoint"].write_bytes(early)
    result = tail_part(middle, 9999)
    assert result["match"]["complete"]
    assert without_ticks(result) == without_ticks(expected())
    assert analyze(files["record"]) == result


def test_leaving_the_loop_saves_and_a_second_run_goes_on(tmp_path):
    files = {"record": tmp_path / "a.gemlog", "checkpoint": tmp_path / "a.checkpoint"}
    with closing(gs.tail(first_half(tmp_path), *reducers(), **files)) as updates:
        while next(updates).match.time_s is None:
            pass
    assert "stopped" in analyze_partial(files["record"])["warnings"][0]
    assert Run.resume(files["checkpoint"], reducers()).position.net_tick > 0
    for _ in "to the end", "and once more":
        assert last_update(replay(), **files) == expected() == analyze(files["record"])
    with pytest.raises(gs.UsageError, match="another match"):
        last_update(simulated(1, seed=1).path, **files)
    assert analyze(files["record"]) == expected()


def test_a_checkpoint_that_cannot_be_replaced_for_a_while(tmp_path, monkeypatch):
    checkpoint, real, refusals = tmp_path / "a.checkpoint", Path.replace, []

    def replace(draft, target):
        if target == checkpoint and checkpoint.exists() and not refusals:
            refusals.append(draft)
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.warns(RuntimeWarning, match="checkpoint.*Access is denied"):
        assert last_update(replay(), checkpoint=checkpoint) == expected()
    assert Run.resume(checkpoint, reducers()).position.net_tick > 0


def test_a_file_that_another_program_locks_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    real, attempts, source, whole = Path.open, [], replay(), expected()

    def open_unless_locked(path, *arguments, **options):
        attempts.append(path)
        if path == source and attempts.count(path) == 2:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_locked)
    monkeypatch.setattr("gem_stream.sources.files.LIVE_PIECE_BYTES", source.stat().st_size // 3)
    assert last_update(source) == whole and attempts.count(source) > 2


def test_wrong_files_are_refused_and_left_alone(tmp_path):
    live = first_half(tmp_path)
    before, new = live.read_bytes(), tmp_path / "new"
    for options in (
        {"record": live},
        {"checkpoint": live},
        {"record": new, "checkpoint": new},
        {"idle_timeout": 0},
    ):
        with pytest.raises(gs.UsageError):
            last_update(live, **options)
    assert live.read_bytes() == before


@pytest.mark.parametrize("option", ["record", "checkpoint"])
def test_force_replaces_another_file_but_never_the_source(tmp_path, option):
    unstarted = gs.tail(replay(), **{option: tmp_path / "other"})
    (other := tmp_path / "other").write_bytes(b"a user's notes")
    with pytest.raises(gs.UsageError):
        next(unstarted)
    with pytest.raises(gs.UsageError, match="--force"):
        last_update(replay(), **{option: other})
    assert other.read_bytes() == b"a user's notes"
    assert main(["tail", str(replay()), f"--{option}", str(other), "--force"]) == 0
    assert kind_of(other) is (FileKind.LOG if option == "record" else FileKind.CHECKPOINT)
    with pytest.raises(gs.UsageError, match="the source itself"):
        last_update(other, **{option: other}, force=True)


@pytest.mark.parametrize("theirs", [["record"], ["checkpoint"], ["record", "checkpoint"]])
def test_force_starts_only_the_files_of_another_match_anew(tmp_path, theirs):
    files, other = (
        {"record": tmp_path / "a.gemlog", "checkpoint": tmp_path / "a"},
        simulated(1, seed=1),
    )
    last_update(replay(), **{name: files[name] for name in theirs})
    if own := {name: path for name, path in files.items() if name not in theirs}:
        last_update(other.path, **own)
    kept = files["record"].read_bytes()
    with pytest.raises(gs.UsageError, match="another match"):
        last_update(other.path, **files)
    updates = list(gs.tail(other.path, *reducers(), **files, force=True))
    assert updates[-1].analysis.to_json() == analyze(other.path) == analyze(files["record"])
    assert (files["record"].read_bytes() == kept) == ("record" in own)
    assert any(update.moments for update in updates) == ("checkpoint" in theirs)
    assert last_update(other.path, **files) == analyze(other.path)


@pytest.mark.parametrize("option", ["record", "checkpoint"])
def test_force_keeps_a_file_until_the_source_comes(tmp_path, option):
    (other := tmp_path / "other").write_bytes(b"a user's notes")
    with pytest.raises(gs.SourceError):
        last_update(tmp_path / "typo.dem", **{option: other}, force=True, idle_timeout=0.1)
    assert other.read_bytes() == b"a user's notes"


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert main(["tail", str(replay()), "--record=~/a.gemlog", "--checkpoint=~/b/a.saved"]) == 0
    assert {path.as_posix() for path in Path().glob("*/*")} == {"home/a.gemlog", "home/b"}


def test_a_dropped_tail_closes_its_log_at_once_but_the_collector_waits_for_nothing(
    tmp_path, monkeypatch
):
    closers, close, live = Queue(), StoredRun.close, first_half(tmp_path)

    def note_thread(*arguments):
        close(*arguments)
        closers.put(threading.current_thread())

    monkeypatch.setattr(StoredRun, "close", note_thread)
    for _ in gs.tail(live, record=tmp_path / "a.gemlog"):
        break
    assert closers.get_nowait() is threading.current_thread()
    cycle = [gs.tail(live, record=tmp_path / "a.gemlog")]
    cycle.append(cycle)
    next(cycle[0])
    del cycle
    gc.collect()
    assert closers.get(timeout=PATIENCE_S) is not threading.current_thread()


def test_the_page_shows_the_match_and_fits_a_terminal():
    *_, last = gs.tail(replay(), *reducers())
    totals = simulated(MINUTES).truth["tables"]["totals"]
    lead = sum(row["net_worth"] * (1 if row["slot"] < 5 else -1) for row in totals)
    lines = [status_line(Status(last.match, 75, 0, "")), *page_lines(last)]
    assert "1:15 behind" in lines[0] and "SIMULATED" in lines[0]
    assert f"Net worth lead: {'Radiant' if lead > 0 else 'Dire'} +{abs(lead):,}" in lines
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    narrator = Narrator()
    first = gs.Update(last.analysis, None)
    assert sum(line.startswith(" Draft") for line in narrator.lines(first)) == 24
    assert not list(narrator.lines(gs.Update(last.analysis, first)))


def test_a_players_name_stays_text(tmp_path):
    match = Match(ReplayWriter(), names=["\x1b[2J[red]\n"] * 10)
    match.run(seconds=1)
    *_, last = gs.tail(match.save(tmp_path / "a.dem"), *reducers())
    page = "|".join(page_lines(last))
    assert r"\x1b[2J[red]\n" in page and page.isprintable()

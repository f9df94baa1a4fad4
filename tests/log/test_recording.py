"""`gs.record` and `gem-stream record`, as a user runs them."""

import errno
import json
import subprocess
import sys

import filelock
import pytest
from gem_stream.reducers import Ledger

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.log.file import LogFile
from gem_stream.log.writer import LogWriter
from gem_stream.simulator import write_sample
from gem_stream.stream.recording import log_selection
from gem_stream.testing.listed import listed
from tests.log.streams import (
    batches,
    decoded,
    part,
    read,
    small,
    small_log,
    small_replay,
    steps,
    write,
)
from tests.real_data import REPLAY_2024, needs_real_data
from tests.simulated import simulated


@pytest.fixture
def replay(tmp_path):
    (tmp_path / "small mätch.dem").write_bytes(small_replay())
    return tmp_path / "small mätch.dem"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "my lög.gemlog"


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_each_command_answers_from_a_log_as_from_its_replay(run, log):
    replay = simulated(2).path
    assert run("record", replay, "-o", log)[:2] == (0, "")
    for command, *options in (
        ("analyze", "--format", "json"),
        ("events", "--from", "1:50", "--until", "1:55"),
        ("state", "--at", "2:00"),
        ("fields",),
    ):
        code, out, _ = run(command, log, *options)
        assert (code, out) == run(command, replay, *options)[:2]
        assert code == 0 and out


def test_a_log_can_be_the_source(replay, log, tmp_path):
    with pytest.warns(gs.ResultWarning, match="some of the match is lost"):
        gs.record(replay, log)
        match = gs.record(log, tmp_path / "copy")
    assert match.match_id == 7_000_000_001
    assert (tmp_path / "copy").read_bytes() == log.read_bytes() == small_log()


def test_a_narrowed_log_says_what_it_has(run, log, tmp_path):
    replay, heroes = simulated(2).path, "CDOTA_Unit_Hero_*"
    assert run("record", replay, "-o", log, "--class", heroes, "--class", "*Proxy")[0] == 0
    gs.record(log, tmp_path / "heroes", classes=heroes)
    narrowed = gs.open(tmp_path / "heroes")
    assert {name[:16] for name in narrowed.header.recorded_classes} == {heroes[:-1]}
    assert steps(decoded(tmp_path / "heroes")) == steps(
        gs.open(replay).batches(log_selection(heroes))
    )
    with pytest.warns(gs.ResultWarning, match="did not record"):
        gs.fold(narrowed, Ledger())
    with pytest.raises(gs.UsageError, match="did not record"):
        gs.record(narrowed, tmp_path / "rules", classes="*Proxy")


def test_a_misspelt_class_leaves_no_file(run, replay, log):
    code, _, err = run("record", replay, "-o", log, "--class", "CDOTA_DataRadient")
    assert code == 2 and "CDOTA_DataRadiant" in err
    assert not log.exists()


def test_a_file_is_replaced_only_by_force(run, log):
    log.write_bytes(b"precious" * 10**6)
    code, _, err = run("record", simulated(2).path, "-o", log)
    assert code == 2 and "--force" in err
    assert log.read_bytes() == b"precious" * 10**6
    assert run("record", simulated(2).path, "-o", log, "--force")[0] == 0
    assert gs.open(log).info().complete


def test_the_empty_file_of_a_killed_recording_does_not_block_the_retry(run, log):
    log.touch()
    assert run("record", simulated(2).path, "-o", log)[0] == 0
    assert gs.open(log).info().complete


@pytest.fixture(params=[errno.ENOLCK, errno.ENOSYS])
def no_locks(monkeypatch, request):
    def refuse(*_, **__):
        raise OSError(request.param, "No locks available")

    monkeypatch.setattr(filelock, "lock_descriptor", refuse)
    monkeypatch.setattr(filelock, "FileLock", refuse)


def test_a_file_system_without_locks_takes_a_log(run, log, no_locks):
    assert run("record", simulated(2).path, "-o", log)[0] == 0
    assert gs.open(log).info().complete


def test_without_locks_a_writer_gives_way_to_a_later_one(log, no_locks):
    first = LogWriter(log)
    for record in small()[0], *part(small(), 0, 4):
        first.write(record)
    first.flush()
    write(log, small(), "continue")
    with pytest.raises(gs.UsageError, match="being written by another"), first:
        first.write(*part(small(), 4, 5))
    assert steps(read(log.read_bytes())) == steps(small())
    assert read(log.read_bytes())[-1] == small()[-1]


@pytest.mark.parametrize("content", [None, b"no replay", small_replay()[:2000]], ids=range(3))
def test_an_unreadable_source_leaves_the_old_file(run, tmp_path, log, content):
    if content:
        (tmp_path / "bad").write_bytes(content)
    assert run("record", tmp_path / "bad", "-o", log)[0] == 3
    assert not log.exists()
    log.write_bytes(b"precious")
    assert run("record", tmp_path / "bad", "-o", log, "--force")[0] == 3
    assert log.read_bytes() == b"precious"


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_the_source_is_never_replaced(run, replay, log, link):
    if link:
        getattr(log, link)(replay)
    code, _, err = run("record", replay, "-o", log if link else replay, "--force")
    assert code == 2 and "the source itself" in err
    assert replay.read_bytes() == small_replay()


def test_a_source_behind_standard_input_is_never_replaced(replay):
    program = "from gem_stream.cli import main; raise SystemExit(main())"
    command = [sys.executable, "-c", program, "record", "-", "-o", replay, "--force"]
    with replay.open("rb") as stdin:
        done = subprocess.run(command, stdin=stdin, capture_output=True)
    assert done.returncode == 2 and b"the source itself" in done.stderr
    assert replay.read_bytes() == small_replay()


def test_a_cut_replay_gives_a_log_that_says_so(run, tmp_path, log):
    data = simulated(2).path.read_bytes()
    (tmp_path / "cut").write_bytes(data[: len(data) * 3 // 4])
    assert run("record", tmp_path / "cut", "-o", log)[0] == 4
    assert run("analyze", log)[:2] == (4, run("analyze", tmp_path / "cut")[1])


def test_a_torn_log_gives_a_partial_result(run, log):
    gs.record(simulated(2).path, log)
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 3 // 4])
    code, out, err = run("analyze", log, "--format", "json")
    assert code == 4 and "the log is cut short" in err
    assert len(json.loads(out)["tables"]["draft"]) == 24


@pytest.mark.parametrize("room", [0.5, 0.8, 0.999])
def test_a_full_disk_leaves_a_readable_log(run, replay, log, monkeypatch, room):
    append, size = LogFile.append, int(room * len(small_log()))

    def append_until_full(file, data):
        fitting = data[: size - file.size]
        append(file, fitting)
        if fitting != data:
            monkeypatch.undo()  # room comes back, but what was lost must not be papered over
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(LogFile, "append", append_until_full)
    code, _, err = run("record", replay, "-o", log)
    assert code == 1 and "No space left" in err
    assert log.read_bytes() == small_log()[:size]


def test_an_interrupt_keeps_all_that_was_read(log):
    def records(demand):
        yield small()[0]
        yield from part(small(), 0, 9)
        raise KeyboardInterrupt

    source = listed([])
    source.origin.read = records
    with pytest.raises(KeyboardInterrupt):
        gs.record(source, log)
    found = read(log.read_bytes())
    assert steps(batches(found)) == steps(small())[:9]
    assert found[-1].problem == "the recording was interrupted"


@needs_real_data
@pytest.mark.parametrize("minutes", [1, pytest.param(45, marks=pytest.mark.slow)])
def test_a_log_is_at_most_three_fifths_of_its_replay(tmp_path, log, minutes):
    write_sample(tmp_path / "heavy.dem", minutes, template=REPLAY_2024)
    for replay in REPLAY_2024, tmp_path / "heavy.dem":
        gs.record(replay, log, force=True)
        assert log.stat().st_size <= 0.6 * replay.stat().st_size


def test_no_flush_succeeds_after_a_failure(log, monkeypatch):
    """A tail saves its checkpoint after each flush, and it must never be ahead of the log."""

    def refuse(file, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    writer = LogWriter(log)
    writer.write(small()[0])
    monkeypatch.setattr(LogFile, "append", refuse)
    writer.write(small()[1])
    for call in writer.flush, writer.flush, writer.close:
        with pytest.raises(OSError, match="No space"):
            call()
        monkeypatch.undo()
    LogWriter(log, "continue").close()

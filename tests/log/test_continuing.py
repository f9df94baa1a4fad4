"""A log that was left unfinished goes on, with each step stored once."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events.columns import column
from gem_stream.events.demand import Demand
from gem_stream.events.facts import Facts
from gem_stream.events.header_and_end import End
from gem_stream.events.position import START, Skipper
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.log.framing import Kind
from gem_stream.log.writer import LogWriter
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.log.streams import (
    batches,
    frames,
    match,
    part,
    read,
    small,
    small_log,
    small_replay,
    steps,
    write,
)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("continuing") / "match.gemlog"


def joined_late(records, step):
    """As a broadcast gives it: the whole world at `step`, with no notice, and then the rest."""
    world = World()
    for batch in part(records, 0, step + 1):
        world.apply(batch)
    first = msgspec.structs.replace(world.keyframe(), notices=())
    return [records[0], first, *part(records, step + 1, 10**9), records[-1]]


@given(st.floats(0, 1))
def test_a_log_cut_anywhere_is_completed(log, share):
    log.write_bytes(small_log()[: int(share * len(small_log()))])
    assert write(log, small(), "continue") == small_log()


def test_a_log_that_was_sealed_too_early_is_completed(log):
    write(log, [small()[0], *part(small(), 0, 9), End()], "replace")
    records = read(write(log, small(), "continue"))
    assert (steps(records), records[-1]) == (steps(small()), small()[-1])


def test_a_sealed_log_takes_nothing_from_a_later_source_of_an_unknown_match(log):
    before = write(log, [small()[0], *part(small(), 0, 4), End()], "replace")
    with pytest.raises(gs.UsageError, match="another match"):
        write(log, with_facts(joined_late(small(), 12), match_id=None), "continue")
    assert log.read_bytes() == before


def test_a_log_that_ended_with_a_problem_is_completed(log):
    write(log, [small()[0], *part(small(), 0, 9), End("the source was silent")], "replace")
    assert read(log.read_bytes())[-1].problem == "the source was silent"
    records = read(write(log, small(), "continue"))
    assert (steps(records), records[-1]) == (steps(small()), small()[-1])


def test_snapshots_after_a_restart_hold_the_whole_world(log):
    write(log, [match()[0], *part(match(), 0, 4000)], "replace")
    data = write(log, joined_late(match(), 3000), "continue")
    assert steps(read(data)) == steps(match())
    assert sum(frame.kind == Kind.SNAPSHOT for frame in frames(data)) >= 2
    assert gs.open(log).state("10:30") == listed(match()).state("10:30")


def test_a_source_that_starts_later_leaves_a_gap(log):
    write(log, [small()[0], *part(small(), 0, 4)], "replace")
    records = read(write(log, joined_late(small(), 12), "continue"))
    (before,), (late,) = part(records, 3, 4), part(records, 4, 5)
    assert steps(records)[:4] + steps(records)[5:] == steps(small())[:4] + steps(small())[13:]
    assert [notice.kind for notice in late.notices] == ["gap", "keyframe"]
    assert late.gap.from_raw_s == before.steps.raw_s[0] < late.gap.raw_s


def other_match(**options):
    return list(decode_replay([small_replay(**options)], Demand([EVERYTHING])))


def with_facts(records, **facts):
    replace = msgspec.structs.replace
    return [replace(r, facts=replace(r.facts, **facts)) if batches([r]) else r for r in records]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (lambda: other_match(match_id=5), "match 7000000001, and the source is match 5"),
        (lambda: with_facts(small(), match_id=None, horn_s=5.0), "horns"),
        (lambda: match(2), "different classes or fields"),
        (lambda: [small()[0], *part(small(), 0, 3), End()], "ends before the log"),
        (
            lambda: [msgspec.structs.replace(small()[0], recorded_classes=("COdd",))],
            "other classes",
        ),
    ],
)
def test_another_match_is_refused_and_changes_nothing(log, source, cause):
    log.write_bytes(torn := small_log()[: frames(small_log())[5].offset + 30])
    with pytest.raises(gs.UsageError, match=cause):
        write(log, source(), "continue")
    assert log.read_bytes() == torn


def assert_refused_and_kept(log, content):
    log.write_bytes(content)
    with pytest.raises(gs.UsageError, match="cannot be continued"):
        LogWriter(log, "continue")
    assert log.read_bytes() == content


@pytest.mark.parametrize("ending", ["whole", "torn", "after a record"])
def test_a_flipped_bit_in_any_record_is_never_cut_off(log, ending):
    records = frames(small_log())[: None if ending == "whole" else 5]
    data = small_log()[: records[-1].stop + (30 if ending == "torn" else 0)]
    for frame in records:
        for place in frame.offset + 5, frame.offset + 21, frame.stop - 1:  # head, payload, tail
            assert_refused_and_kept(
                log, data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
            )


def test_bytes_that_are_no_torn_record_are_never_cut_off(log):
    unfinished = write(log, [small()[0], *part(small(), 0, 9), End("silence")], "replace")
    cut = small_log()[: frames(small_log())[3].stop]
    for content in b"notes", small_replay(), unfinished + small_log(), cut + small_log():
        assert_refused_and_kept(log, content)


HOLDER = """
import sys
from gem_stream.log.writer import LogWriter
from tests.log.streams import part, small
writer = LogWriter(sys.argv[1], "replace")
for record in small()[0], *part(small(), 0, 10):
    writer.write(record)
writer.flush()
print("flushed", flush=True)
sys.stdin.read()
"""


def test_a_writer_keeps_others_out_until_it_is_killed(tmp_path):
    log, root = tmp_path / "match.gemlog", Path(__file__).parents[2]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, log], cwd=root, **pipes) as holder:
        assert holder.stdout.readline().strip() == b"flushed"
        for existing in "replace", "continue":
            with pytest.raises(gs.UsageError, match="being written"):
                LogWriter(log, existing)
        assert steps(read(log.read_bytes())) == steps(small())[:10]
        holder.kill()
    assert steps(read(write(log, small(), "continue"))) == steps(small())
    assert list(tmp_path.iterdir()) == [log]


def ticking(net_ticks, cuts):
    """Batches with these server ticks, whose `tick` counts the steps."""
    (model,) = Script().create(0, "CThing").stream().batches()
    steps = model.steps._make(
        [
            column(range(len(net_ticks)), np.int64),
            column(net_ticks, np.int64),
            column([0] * len(net_ticks), np.float64),
            column([0] * len(net_ticks), np.bool_),
        ]
    )
    whole = msgspec.structs.replace(model, steps=steps)
    bounds = sorted({0, len(whole), *(cut % len(whole) for cut in cuts)})
    return [whole.cut(start, stop) for start, stop in pairwise(bounds)]


@given(
    st.lists(st.integers(0, 5), min_size=1),
    st.lists(st.integers()),
    st.lists(st.integers()),
    st.integers(0),
)
def test_skipping_is_exact_where_ticks_repeat_or_go_back(net_ticks, cuts, other_cuts, taken):
    taken %= len(net_ticks) + 1
    position = START
    for batch in part(ticking(net_ticks, cuts), 0, taken):
        position = position.after(batch)
    new = filter(None, map(Skipper(position, None, Facts()), ticking(net_ticks, other_cuts)))
    assert [tick for batch in new for tick in batch.steps.tick] == [*range(taken, len(net_ticks))]


def test_a_source_without_the_last_step_is_refused():
    skipper = Skipper(START.after(*ticking([2, 4], [])), None, Facts())
    with pytest.raises(gs.UsageError, match="no packet at server tick 4"):
        skipper(*ticking([1, 3, 5], []))

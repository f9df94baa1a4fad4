import dataclasses
import enum
import os
import struct
from collections import Counter, OrderedDict, defaultdict, deque
from typing import NamedTuple

import msgspec
import numpy as np
import pytest

import gem_stream as gs
from gem_stream.engine.checkpoint import file
from gem_stream.events.header_and_end import End
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.engine.support import Heard, Total, duel, records_of, with_facts
from tests.fuzz.checkpoints import run_case
from tests.reducers.helpers import without

RECORD = np.dtype([("flag", "u1"), ("point", "f8", (2,))], align=True)


class Side(enum.Enum):
    LEFT = "left"


class Point(NamedTuple):
    x: int
    side: Side


@dataclasses.dataclass(frozen=True)
class Doubling:
    n: int

    def __post_init__(self):
        object.__setattr__(self, "n", 2 * self.n)


class Box(msgspec.Struct, frozen=True):
    content: object


class Keeps(gs.Reducer):
    """Its state is `value` once it has seen a batch."""

    value = None

    def start(self):
        return {"nested": defaultdict(lambda: defaultdict(list)), "array": np.zeros(2, RECORD)}

    def fold(self, state, batch):
        state["value"] = type(self).value
        state["nested"]["a"]["b"].append(len(batch))

    def result(self, state, match):
        return state


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


def save(path, *reducers, until=3, source=None):
    run = gs.Run(reducers)
    gs.analyze(source or duel().stream(), run, until)
    run.save(path)


def resume(path, *reducers, source=None):
    return gs.analyze(source or duel().stream(), gs.Run.resume(path, reducers))


def go_on(path, *reducers):
    """Resumes on a source that starts too late to fold the match again, but before the place."""
    late = listed(without(records_of(duel().stream()), None, 1002))
    return resume(path, *reducers, source=late)


def edit(path, change):
    body = msgspec.msgpack.decode(file.unseal(path.read_bytes()))
    change(body)
    path.write_bytes(file.seal(msgspec.msgpack.encode(body)))


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, -(2**70), 2**63, float("nan"), -0.0, "é", b"\xff", bytearray(b"x")],
        {(1, "a"): {2}, None: frozenset([3]), 1.5: (), "list": ["list"]},
        (Counter("aab"), OrderedDict(a=1), deque([1], 5), defaultdict(int), defaultdict(Counter)),
        Box([Point(1, Side.LEFT), Doubling(2), gs.CombatType.DEATH, defaultdict(None)]),
        [np.arange(6, dtype="u2").reshape(2, 3).T, np.zeros((0, 4)), np.array(["ab"]), np.array(1)],
        [np.float32(1.5), np.int64(3), np.True_, np.str_(""), np.ones(1, RECORD).view(np.recarray)],
    ],
)
def test_a_state_comes_back_as_it_was(path, monkeypatch, value):
    monkeypatch.setattr(Keeps, "value", value)
    save(path, Keeps(), until=None)
    (state,) = go_on(path, Keeps()).results
    assert state["value"] is not value
    assert repr(state["value"]).replace(", align=True", "") == repr(value).replace(
        ", align=True", ""
    )
    assert state["nested"]["new"]["too"] == []
    assert state["array"].dtype.isalignedstruct
    assert state["array"].flags.writeable


def test_what_was_one_object_stays_one(path, monkeypatch):
    monkeypatch.setattr(Keeps, "value", [[1]] * 2)
    save(path, Keeps(), until=None)
    first, second = go_on(path, Keeps()).results[0]["value"]
    assert first is second


def with_a_stray_attribute():
    record = Doubling(1)
    vars(record)["count"] = 1
    return record


def holding_itself():
    values = []
    values.append(values)
    return values


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "holds a object"),
        (np.array([None]), "not one of numbers"),
        (holding_itself(), "holds itself"),
        ([whole := np.zeros(4), whole[1:]], "share memory"),
        (defaultdict(lambda: 1), "neither in a new state"),
        (with_a_stray_attribute(), "count was set, but is no field of its Doubling"),
    ],
)
def test_a_state_that_cannot_come_back_is_not_saved(path, monkeypatch, value, cause):
    monkeypatch.setattr(Keeps, "value", value)
    with pytest.raises(gs.ReducerError, match=f"reducer keeps cannot be saved: .*{cause}"):
        save(path, Keeps())
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize("until", [-9, -2, 0, 7, None])
def test_a_resumed_run_sees_each_event_once(path, until):
    reducers = Heard("*", combat="*"), Total(), Total(2)
    save(path, *reducers, until=until)
    whole, resumed = gs.analyze(duel().stream(), reducers), resume(path, *reducers[::-1])
    assert resumed.results[::-1] == whole.results
    assert resumed.match == whole.match


def test_steps_of_one_tick_are_told_apart(path):
    script = Script()
    for value in 1, 10, 100:
        script.at(5).combat("DAMAGE", value=value)
    run = gs.Run([Total()])
    for record in records_of(script.stream())[:3]:
        run.take(record)
    run.save(path)
    assert resume(path, Total(), source=script.stream()).results == ({"damage": 111},)


def test_a_source_without_server_ticks_is_resumed_by_counting_steps(path):
    header, *batches, end = records_of(duel().stream())
    tick = batches[0].steps.net_tick
    batches = [msgspec.structs.replace(b, steps=b.steps._replace(net_tick=tick)) for b in batches]
    source = listed([header, *batches, end])
    save(path, Total(), source=source)
    assert resume(path, Total(), source=source).results == ({"damage": 260},)


def test_a_late_source_with_another_horn_is_refused(path):
    save(path, Total())
    header, *rest = records_of(with_facts(duel(), horn_s=900.0))
    with pytest.raises(gs.UsageError, match="its clock differs"):
        resume(path, Total(), source=listed([header, *rest[-3:]]))


def test_a_source_that_now_starts_later_shows_a_gap(path):
    save(path, Heard(combat="DAMAGE"), until=3)
    header, *rest = records_of(duel().stream())
    with pytest.warns(gs.ResultWarning, match="starts after"):
        analysis = resume(path, Heard(combat="DAMAGE"), source=listed([header, *rest[-3:]]))
    *_, last_before, gap, first_after, _ = analysis.results[0]
    assert (last_before.time_s, gap.kind, first_after.time_s) == (3, "gap", 19)
    assert gap.from_raw_s == last_before.raw_s
    assert not analysis.match.complete


def test_a_source_that_breaks_off_earlier_leaves_the_result_as_it_was(path):
    save(path, Total(), until=10)
    cut = listed([*records_of(duel().stream())[:4], End("cut short")])
    with pytest.warns(gs.ResultWarning, match="cut short"):
        analysis = resume(path, Total(), source=cut)
    assert (analysis.results, analysis.match.time_s) == (({"damage": 160},), 10)
    assert analysis.warnings == ["cut short"]


def test_a_run_goes_on_from_a_second_reading():
    run = gs.Run([Total()])
    assert [gs.analyze(duel().stream(), run, t).results[0]["damage"] for t in (0, 9)] == [60, 150]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (with_facts(duel(), match_id=2), "its id is 1, and the source's is 2"),
        (duel(hero="zuus").stream(), "another build"),
        (with_facts(duel(), players=()), "players or heroes differ"),
        (duel(1).stream(), "after the end of what was read"),
        (duel(1).at(9).stream(), "no packet at server tick"),
    ],
)
def test_another_match_is_refused(path, source, cause):
    save(path, Total(), source=with_facts(duel(), match_id=1))
    with pytest.raises(gs.UsageError, match=cause):
        resume(path, Total(), source=source)


@pytest.mark.parametrize(
    ("reducers", "cause"),
    [
        ([Heard("Creep")], "it has a state for Total, which would be lost"),
        ([Total(2)], "its Total had other parameters"),
        ([gs.Window(Total(), 0)], "it has no state for a part of total_from_0"),
    ],
)
def test_other_reducers_are_folded_again_or_else_refused(path, reducers, cause):
    save(path, Total())
    assert resume(path, *reducers).results == gs.fold(duel().stream(), *reducers)
    with pytest.raises(gs.UsageError, match=f"{cause}, and the source does not hold all"):
        go_on(path, *reducers)


def test_until_it_has_caught_up_a_run_saves_the_states_that_it_was_given(path):
    save(path, Total())
    run = gs.Run.resume(path, [Total(2)])
    for record in records_of(duel().stream())[:4]:
        run.take(record)
    with pytest.raises(gs.UsageError, match="had other parameters"):
        run.analysis()
    run.save(path)
    assert go_on(path, Total()).results == ({"damage": 260},)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:8] + struct.pack("<I", 3) + data[12:], "version 3.*upgrade gem-stream"),
        (lambda data: data[:-1], "damaged or cut short"),
        (lambda data: data[:10], "damaged or cut short"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged or cut short"),
        (lambda data: b"PBDEMS2\0", "no checkpoint"),
        (lambda data: file.seal(b"\x01"), "malformed"),
        (lambda data: file.seal(bytes(20_000)), "larger than the limit"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(path, monkeypatch, spoil, cause):
    monkeypatch.setattr(file, "MAX_CHECKPOINT_BYTES", 10_000)
    save(path, Total())
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(gs.UsageError, match=cause):
        gs.Run.resume(path, [Total()])


@pytest.mark.parametrize("name", ["Path", "pathlib.Path", "Keeps", "print"])
def test_a_file_can_name_only_the_reducers_own_records(path, name):
    save(path, Keeps())
    for tree in ["record", name, [], []], ["defaultdict", [], [], name], ["enum", name, 1]:
        edit(path, lambda body, tree=tree: body["reducers"][0].update(state=tree))
        with pytest.raises(gs.UsageError, match="has no type"):
            go_on(path, Keeps())


def test_an_array_that_would_be_too_small_for_its_kernel_is_refused(path):
    def grid(size):
        members = {"start": lambda self: np.zeros((size, 2)), "result": lambda *_: None}
        return type("Grid", (gs.Reducer,), members)()

    save(path, grid(4))
    go_on(path, grid(3))
    with pytest.raises(gs.UsageError, match=r"array of float64, of \(5, 2\) or more"):
        go_on(path, grid(5))


def evolved(fields, **members):
    """The reducer of a later release, whose state and constructor have changed."""
    state = msgspec.defstruct("Tally", fields)
    members = {
        "start": lambda self: state(0),
        "result": lambda self, state, match: state,
        **members,
    }
    return type("Evolving", (gs.Reducer,), members)()


def test_a_state_may_gain_fields_with_defaults_and_a_reducer_parameters(path):
    def __init__(self, extra=4):
        self.extra = extra

    save(path, evolved(["old"], fold=lambda self, state, batch: setattr(state, "old", 7)))
    (state,) = go_on(path, evolved(["old", ("new", int, 9)], __init__=__init__)).results
    assert (state.old, state.new) == (7, 9)
    with pytest.raises(gs.UsageError, match="does not fit today's Evolving"):
        go_on(path, evolved(["renamed"]))


def test_a_state_of_another_version_is_upgraded_or_refused(path):
    def upgrade(self, saved, version):
        return type(self.start())((saved, version))

    save(path, evolved(["old"], state_version=2))
    (state,) = go_on(path, evolved(["renamed"], state_version=3, upgrade=upgrade)).results
    assert state.renamed == ({"old": 0}, 2)
    for version, cause in (3, "cannot upgrade"), (1, "later version"):
        with pytest.raises(gs.UsageError, match=cause):
            go_on(path, evolved(["old"], state_version=version))


def test_a_reducer_inside_a_window_is_upgraded_too(path):
    save(path, gs.Window(Heard("Creep"), 19))
    later = type("Heard", (Heard,), {"state_version": 2, "upgrade": lambda *_: ["upgraded"]})
    mark, created, _ = go_on(path, gs.Window(later("Creep"), 19)).results[0]
    assert (mark, created.kind, created.fields) == ("upgraded", "created", {"m_iHealth": 25})


def test_a_failed_write_leaves_the_earlier_checkpoint(path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    save(path, Total(), until=0)
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(gs.UsageError, match="No space left"):
        save(path, Total(), until=9)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


def test_no_other_file_is_replaced(path):
    path.write_bytes(b"PBDEMS2\0")
    with pytest.raises(gs.UsageError, match="exists, and is a replay"):
        save(path, Total())
    assert path.read_bytes() == b"PBDEMS2\0"


def test_a_run_that_was_interrupted_inside_a_batch_is_not_saved(path):
    class Interrupted(Total):
        def on_combat(self, state, hit):
            raise KeyboardInterrupt

    run = gs.Run([Total(), Interrupted()])
    with pytest.raises(KeyboardInterrupt):
        gs.analyze(duel().stream(), run)
    with pytest.raises(gs.UsageError, match="broken off inside a batch"):
        run.save(path)
    assert not path.exists()


def test_mutated_checkpoints_raise_only_our_errors():
    for seed in range(120):
        run_case(seed)

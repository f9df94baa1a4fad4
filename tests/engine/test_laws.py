"""The laws hold for our reducers, and the check of them finds those that break one."""

import os

import msgspec
import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.testing import LawError, check_laws
from tests.engine.support import Gives, Total, duel, example
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated


@pytest.mark.parametrize(
    "replay",
    [
        pytest.param(REPLAY_2024, marks=needs_real_data, id="2024"),
        pytest.param(REPLAY_2015, marks=needs_real_data, id="2015"),
        pytest.param(None, id="simulated"),
    ],
)
def test_every_built_in_reducer_and_example_keeps_the_laws(replay):
    built_in = Draft(), Lanes(), Ledger(), Positions(), Laning()
    examples = map(example, ("HeroDamage", "DistanceWalked", "EarlyGame"))
    sample = gs.Sample("CDOTA_Unit_Hero_*", ("m_iHealth", "*m_angRotation"), 20)
    combined = sample, gs.Window(Ledger(), 200, 500), gs.Window(example("DistanceWalked"), 400)
    check_laws([*built_in, *examples, *combined], replay or simulated().path)


class CountsOnItself(Total):
    def on_combat(self, state, hit):
        self.factor += 1
        super().on_combat(state, hit)


class CountsBatches(Total):
    def fold(self, state, batch):
        state["damage"] += 1


class FinishesEarly(gs.Reducer):
    def start(self):
        return [0]

    def fold(self, state, batch):
        state[0] += len(batch)

    def is_done(self, state):
        return state[0] > 100

    def result(self, state, match):
        return state


class SpendsItsState(Total):
    def result(self, state, match):
        state["damage"] += 1
        return dict(state)


class CountsOnItsClass(Total):
    def start(self):
        CountsOnItsClass.count = 0
        return []

    def on_combat(self, state, hit):
        CountsOnItsClass.count += 1

    def result(self, state, match):
        return CountsOnItsClass.count


class KnowsItsProcess(Total):
    def result(self, state, match):
        return os.getpid()


class HoldsAnIterator(Total):
    def start(self):
        return {"damage": 0, "numbers": iter(range(9))}

    def result(self, state, match):
        return state["damage"]


class WritesAColumn(Total):
    def fold(self, state, batch):
        batch.combat.value[:] = 0


class WritesAnEvent(Total):
    def on_combat(self, state, hit):
        hit.value = 0


class ForcesAFact(Total):
    def fold(self, state, batch):
        msgspec.structs.force_setattr(batch.facts, "winner", 2)


@pytest.mark.parametrize(
    ("reducer", "law", "words"),
    [
        (CountsOnItself, 1, "in a second run, row 0 of table counts_on_itself"),
        (SpendsItsState, 2, "with results read on the way"),
        (CountsOnItsClass, 3, "beside others"),
        (KnowsItsProcess, 4, "resumed from a checkpoint"),
        (HoldsAnIterator, 4, "cannot be saved"),
        (WritesAColumn, 5, "tries to write"),
        (WritesAnEvent, 5, "tries to write"),
        (ForcesAFact, 5, "changes Batch"),
    ],
)
def test_a_lawless_reducer_is_found_out(reducer, law, words):
    with pytest.raises(LawError, match=words) as caught:
        check_laws(reducer(), duel().stream())
    assert caught.value.law == law


@pytest.mark.parametrize("reducer", [CountsBatches, FinishesEarly])
def test_a_reducer_that_depends_on_the_cuts_is_found_out(reducer):
    with pytest.raises(LawError, match=r"law 2 .* cut anew"):
        check_laws(reducer(), simulated().path, laws=[2], seed=1)


def test_a_check_that_could_not_fail_is_refused():
    with pytest.raises(gs.UsageError, match="gives none"):
        check_laws(Gives(None), duel().stream())


def test_a_local_class_is_resumed_in_this_process_on_request():
    class Local(Total):
        pass

    with pytest.raises(gs.UsageError, match="new_process=False"):
        check_laws(Local(), duel().stream())
    check_laws(Local(), duel().stream(), new_process=False)


def test_a_key_that_does_not_tell_rows_apart_is_found():
    table = gs.Table({"slot": int, "n": int}, [(1, 1), (2, 2), (1, 3)], key="slot")
    with pytest.raises(LawError, match=r"2 rows of table gives have the key \('slot',\) = \(1,\)"):
        check_laws(Gives(table), duel().stream(), laws=[1])


def test_a_reducer_may_be_given_by_its_name():
    with pytest.raises(gs.UsageError, match="no reducer is called 'ledgr'"):
        check_laws("ledgr", duel().stream())

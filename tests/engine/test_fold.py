import json
import traceback
import warnings

import msgspec
import numba
import numpy as np
import pytest

import gem_stream as gs
from gem_stream.events.facts import SetAside
from gem_stream.events.header_and_end import End
from gem_stream.game.details import DETAILS
from gem_stream.testing.listed import listed
from tests.engine.support import Heard, Total, duel, records_of, with_facts
from tests.real_data import REPLAY_2024, needs_real_data
from tests.simulated import simulated


class Doubled(gs.Composition):
    def __init__(self, part):
        self.part = part

    def parts(self):
        return [self.part]

    def combine(self, results, match):
        return 2 * results[0]["damage"]


def test_each_reducer_gets_only_its_own_selection():
    mana, creeps, blows = gs.fold(
        duel().stream(), Heard("*Hero*", "m_iMana"), Heard("Creep"), Heard(combat="DAMAGE")
    )
    assert [(each.kind, each.fields) for each in mana] == [
        ("created", {"m_iMana": 50}),
        ("created", {}),
    ]
    assert [each.fields["m_iHealth"] for each in creeps] == list(range(27))
    assert [each.kind for each in blows] == ["combat"] * 26


def test_equal_parts_are_folded_once_and_unequal_ones_apart():
    started = []

    class Counted(Total):
        def start(self):
            started.append(self.factor)
            return super().start()

    results = gs.fold(duel().stream(), Counted(), Doubled(Counted()), Doubled(Counted(3)))
    assert results == ({"damage": 260}, 520, 1560)
    assert started == [1, 3]


def test_parameters_that_only_print_alike_are_not_equal():
    class Applies(Total):
        def result(self, state, match):
            return self.factor(1) if callable(self.factor) else int(self.factor.sum())

        def on_combat(self, state, hit):
            pass

    large = np.zeros(5000), np.zeros(5000)
    large[1][2500] = 7
    reducers = map(Applies, [*large, *((lambda x, n=n: x + n) for n in (1, 2))])
    assert gs.fold(duel().stream(), *reducers) == (0, 7, 2, 3)


def test_a_finished_reducer_leaves_the_demand_and_is_folded_no_more():
    class Early(Total):
        def is_done(self, state):
            return state["damage"] >= 30

    run = gs.Run([Early(), Heard("Creep")])
    assert run.demand.selections == (Total.selection, gs.Selection("Creep"), DETAILS)
    assert gs.analyze(duel().stream(), run).results[0] == {"damage": 30}
    assert run.demand.selections == (gs.Selection("Creep"), DETAILS)


def test_one_reducer_serves_many_matches():
    total = Total()
    assert [gs.fold(duel(n).stream(), total)[0]["damage"] for n in (4, 9, 4)] == [100, 150, 100]


def test_a_plain_njit_function_folds_columns():
    @numba.njit
    def lowest(writes, columns, low):
        for row in range(len(writes.field)):
            if columns[writes.field[row]] == 0:
                low[0] = min(low[0], writes.value[row])

    class Lowest(gs.Reducer):
        selection = gs.Selection("CDOTA_Unit_Hero_*")

        def start(self):
            return np.array([9999])

        def fold(self, state, batch):
            lowest(batch.writes, batch.schema.columns(["m_iHealth"]), state)

        def result(self, state, match):
            return state[0]

    assert gs.fold(duel().stream(), Lowest()) == (740,)


@pytest.mark.parametrize(("until", "damage"), [(3, 90), ("0:03", 90), (2.9, 80), (-3, 30), (-9, 0)])
@pytest.mark.filterwarnings("ignore:the source has no combat log as far")
def test_until_includes_its_own_moment_and_is_complete(until, damage):
    analysis = gs.analyze(duel().stream(), [Total()], until)
    assert analysis.results == ({"damage": damage},)
    assert analysis.match.complete


def test_until_cuts_inside_a_batch():
    analysis = gs.analyze(simulated().path, [], until=100)
    assert 99.9 < analysis.match.time_s < 100.002


def test_a_time_before_the_horn_needs_a_source_that_can_be_read_twice():
    stream = duel().stream()
    stream.origin.is_rereadable = False
    with pytest.raises(gs.UsageError, match="read twice"):
        gs.fold(stream, Total(), until=-1)
    with pytest.raises(gs.UsageError, match="ends before the horn"):
        gs.fold(duel(-1).stream(), Total(), until=-1)


def test_a_time_inside_a_gap_is_partial():
    with pytest.warns(gs.ResultWarning, match="lost in a gap"):
        gs.fold(duel().at(60).gap().stream(), Total(), until=30)


def test_only_a_partial_result_warns():
    with warnings.catch_warnings(action="error"):
        gs.fold(duel().stream(), Total())
    cut = listed([*records_of(duel().stream())[:5], End("the replay is cut short")])
    with pytest.warns(gs.ResultWarning, match="cut short") as caught:
        assert gs.fold(cut, Total()) == ({"damage": 30},)
    assert caught[0].filename == __file__


def test_many_gaps_make_one_warning():
    script = duel()
    for second in range(30, 80, 10):
        script.at(second).gap("fragments are lost")
    with pytest.warns(gs.ResultWarning, match="5 gaps"):
        (warning,) = gs.analyze(script.stream(), []).warnings
    assert "5 gaps" in warning


@needs_real_data
def test_the_json_of_a_real_replay():
    found = json.loads(json.dumps(gs.analyze(REPLAY_2024, [Total()]).to_json(), allow_nan=False))
    assert list(found) == ["match", "warnings", "tables"]
    assert found["match"].items() >= {"build": 9912, "complete": True, "simulated": False}.items()
    assert [row["side"] for row in found["tables"]["players"]] == ["radiant"] * 5 + ["dire"] * 5


@pytest.mark.parametrize("error", [KeyError("x"), gs.SourceError("x"), gs.ReducerError("x")])
def test_an_exception_in_a_hook_names_the_reducer_the_tick_and_the_line(error):
    class Faulty(Total):
        def on_combat(self, state, hit):
            if hit.time_s == 2:
                raise error

    with pytest.raises(gs.ReducerError, match=r"reducer faulty failed at tick 30060: ") as caught:
        gs.fold(duel().stream(), Total(), Faulty())
    assert caught.value.__cause__ is error
    assert [frame.name for frame in traceback.extract_tb(error.__traceback__)] == ["on_combat"]


@pytest.mark.parametrize("method", ["start", "fold", "is_done", "result"])
def test_an_exception_in_any_method_is_the_reducers(method):
    def fail(*arguments):
        raise ValueError

    with pytest.raises(gs.ReducerError, match=r"reducer faulty failed .*ValueError"):
        gs.fold(duel().stream(), type("Faulty", (Total,), {method: fail})())


def test_an_exception_in_a_composition_is_its_own():
    with pytest.raises(gs.ReducerError, match="reducer doubled failed to give its result"):
        gs.fold(duel().stream(), Doubled(Heard("Creep")))


@pytest.mark.parametrize(
    ("reducer", "message"),
    [
        (Total, r"Pass an instance: Total\(\)"),
        (Heard(), "has on_entity, but no classes"),
        (type("Deaf", (gs.Reducer,), {"selection": Total.selection})(), "no fold or on_combat"),
        (7, "is not a gs.Reducer"),
        ("leger", "Did you mean ledger"),
        (
            Heard("CDOTA_Unit_Hero_Ax"),
            "reducer heard, no class .* Did you mean CDOTA_Unit_Hero_Axe",
        ),
        (Heard("Creep", "m_iHelth"), "Did you mean m_iHealth"),
    ],
)
def test_a_slip_is_named(reducer, message):
    with pytest.raises(gs.UsageError, match=message):
        gs.fold(duel().stream(), reducer)


def test_a_state_that_cannot_change_in_place_is_refused():
    with pytest.raises(gs.ReducerError, match="changed in place"):
        gs.Run([type("Count", (Total,), {"start": lambda self: 0})()])


def test_a_class_that_the_log_did_not_record_is_refused():
    header, *rest = records_of(duel().stream())
    narrowed = listed([msgspec.structs.replace(header, recorded_classes=("*_Axe",)), *rest])
    assert len(gs.fold(narrowed, Heard("*_Axe"))[0]) == 1
    with pytest.raises(gs.UsageError, match="CDOTA_Unit_Hero_Lina, which this log did not record"):
        gs.fold(narrowed, Heard("*Hero*"))


@needs_real_data
def test_only_a_reducer_whose_class_was_set_aside_is_warned():
    source = with_facts(duel(), set_aside=(SetAside("Creep", "Creep cannot be read"),))
    creeps, heroes = (gs.Sample(name, "m_iHealth", 5) for name in ("Creep", "*Hero*"))
    with pytest.warns(gs.ResultWarning, match="set aside"):
        analysis = gs.analyze(source, [creeps, heroes])
    assert "misses later events: Creep could not be read" in analysis.results[0].warnings[0]
    assert analysis.results[0].warnings[0] in analysis.warnings
    assert analysis.results[1].warnings == ()

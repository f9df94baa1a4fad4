"""Checkpoints that are resumed by reducers which are not quite those that saved them."""

import dataclasses
import threading
from pathlib import Path

import pytest
from gem_stream.reducers import Draft, Laning, Ledger

import gem_stream as gs
from gem_stream.engine.registry import DEFAULT_REDUCERS
from gem_stream.testing.listed import listed
from tests.engine.support import Heard, Total, duel, records_of
from tests.engine.test_checkpoints import resume, save
from tests.engine.test_version_1 import FIXTURES, REDUCERS
from tests.log.test_format import MATCH
from tests.reducers.helpers import without

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


def from_second_2():
    """The duel, as a source that starts before the checkpoints' place and after their start."""
    return listed(without(records_of(duel().stream()), None, 1002))


class Hits(Total):
    def __init__(self, counts):
        self.counts = counts

    def on_combat(self, state, hit):
        state["damage"] += self.counts(hit.value)


def hits_over(least):
    return Hits(lambda value: value > least)


def users_reducers():
    """The fixture is these, saved by the first release at 0:03 of the duel."""
    health = gs.Sample("Creep", "m_iHealth", 2)
    nested = gs.Window(gs.Window(Heard("Creep"), 19), 1)
    return [nested, gs.Window(Heard("*", combat="*"), 10), gs.Window(health, 2), hits_over(5)]


def test_a_released_checkpoint_of_a_users_reducers():
    resumed = resume(FIXTURES / "version-1-of-users.checkpoint", *users_reducers())
    whole = gs.analyze(duel().stream(), users_reducers())
    assert (resumed.results, resumed.warnings) == (whole.results, whole.warnings)
    assert [event.fields for event in resumed.results[0]] == [{"m_iHealth": n} for n in (25, 26)]


def test_a_released_checkpoint_that_cannot_be_folded_again_goes_on_with_a_warning(path):
    records = records_of(MATCH)
    horn_s = records[-2].facts.horn_s
    late = listed(without(records, None, horn_s + 30))
    run = gs.Run.resume(FIXTURES / "version-1-at-61s.checkpoint", REDUCERS)
    resumed, whole = gs.analyze(late, run), gs.analyze(MATCH, REDUCERS)
    drafts = [[row[:7] for row in each.tables()["draft"].rows] for each in (resumed, whole)]
    assert drafts[0] == drafts[1]  # the columns of that release
    for name in "lane_grid", "positions", "totals", "lane_events":
        assert resumed.tables()[name] == whole.tables()[name]
    assert resumed.results[2].rows[10:] == whole.results[2].rows[10:]
    health = [each.tables()["samples"].to_numpy("m_iHealth").tolist() for each in (resumed, whole)]
    assert health[0] == health[1] != []
    assert (
        "ledger goes on from a state that other code may have made"
        in resumed.results[2].warnings[-1]
    )
    assert "incidents" not in " ".join(resumed.warnings)
    run.save(path)  # the doubt is saved too, and a whole source ends it
    assert gs.analyze(MATCH, gs.Run.resume(path, REDUCERS)).to_json() == whole.to_json()


def test_a_callable_that_holds_another_value_is_refused(path):
    save(path, hits_over(5))
    assert resume(path, hits_over(5)).results == ({"damage": 26},)
    with pytest.raises(
        gs.UsageError, match=r"its Hits had other parameters: .* holds other values"
    ):
        resume(path, hits_over(50))


def test_where_sameness_cannot_be_shown_the_match_is_folded_again_or_refused(path):
    def locked(least, lock=threading.Lock()):  # noqa: B008
        return Hits(lambda value: bool(lock) and value > least)

    save(path, locked(5))
    assert resume(path, locked(50)).results == ({"damage": 0},)
    with pytest.raises(gs.UsageError, match="nothing shows that hits is the same"):
        resume(path, locked(50), source=from_second_2())


def composed(*parts):
    members = {"parts": lambda self: parts, "combine": lambda self, results, match: list(results)}
    return type("Report", (gs.Composition,), members)()


def test_a_part_and_its_state_may_be_renamed(path):
    def part(name):
        tally = dataclasses.make_dataclass(f"{name}State", ["hits"])
        members = {
            "start": lambda self: tally(0),
            "on_combat": lambda self, state, hit: setattr(state, "hits", state.hits + 1),
            "result": lambda self, state, match: state.hits,
        }
        return type(name, (Total,), members)()

    save(path, composed(part("Before")))
    analysis = resume(path, composed(part("After")), source=from_second_2())
    assert (analysis.results, analysis.warnings) == (([26],), [])


def test_a_new_part_is_folded_from_the_start(path):
    save(path, composed(Total()))
    assert resume(path, composed(Total(), Total(2))).results[0][1] == {"damage": 520}


def test_an_argument_may_be_added_to_a_parameter(path):
    def holding(*fields):
        return Hits(dataclasses.make_dataclass("Rule", fields)(5))

    gs.Run([holding("least")]).save(path)
    gs.Run.resume(path, [holding("least", ("most", int, 9))])


@pytest.mark.parametrize(
    ("reducers", "message"),
    [
        ([Draft()], r"other reducers: \['Laning'\], not \['Draft'\]$"),
        ([Laning(events_until_s=300)], "its Laning had other parameters: 'events_until_s' was"),
    ],
)
def test_an_error_names_what_was_passed(path, reducers, message):
    gs.Run([Laning()]).save(path)
    with pytest.raises(gs.UsageError, match=message):
        gs.Run.resume(path, reducers)


def test_an_error_over_a_released_checkpoint_names_no_private_part():
    with pytest.raises(
        gs.UsageError, match=r"than \['Laning', 'Ledger'\]: it has no state for laning$"
    ):
        gs.Run.resume(
            Path(FIXTURES, "version-1-at-61s.checkpoint"), [Ledger(), Laning(events_until_s=300)]
        )


def test_a_built_in_reducer_can_be_wrapped_as_a_users_can(path):
    class Wrapper(gs.Reducer):
        selection, start, result = Ledger.selection, Ledger().start, Ledger().result

        def fold(self, state, batch):
            for step in range(0, len(batch), 100):
                Ledger().fold(state, batch.cut(step, min(step + 100, len(batch))))

    wrapped, plain = gs.fold(MATCH, Wrapper(), Ledger())
    assert wrapped.rows == plain.rows != ()


class Wrapping(gs.Reducer):
    def __init__(self, inner):
        self.inner, self.selection = inner, inner.selection

    def start(self):
        return self.inner.start()

    def fold(self, state, batch):
        self.inner.fold(state, batch)

    def result(self, state, match):
        return self.inner.result(state, match)


class Extending(Ledger):
    def start(self):
        return {"ledger": super().start()}

    def fold(self, state, batch):
        super().fold(state["ledger"], batch)

    def is_done(self, state):
        return False

    def result(self, state, match):
        return super().result(state["ledger"], match)


def wrappers():
    """The fixture is these, saved by the first release at 1:01 of its own log."""
    return [Wrapping(Ledger()), Extending(), gs.Window(Wrapping(Draft()), 10)]


def test_a_released_checkpoint_that_has_built_in_states_inside_a_users():
    resumed = resume(FIXTURES / "version-1-of-wrappers.checkpoint", *wrappers(), source=MATCH)
    assert resumed.to_json() == gs.analyze(MATCH, wrappers()).to_json()
    assert resumed.results[0].rows == resumed.results[1].rows == gs.fold(MATCH, Ledger())[0].rows


def test_a_checkpoint_from_when_there_were_fewer_default_reducers(path):
    run = gs.Run(["ledger"])
    gs.analyze(MATCH, run, until=61)
    run.save(path)
    resumed = gs.analyze(MATCH, gs.Run.resume(path, DEFAULT_REDUCERS))
    assert resumed.to_json() == gs.analyze(MATCH, DEFAULT_REDUCERS).to_json()
    with pytest.raises(gs.UsageError, match="other reducers"):
        gs.Run.resume(path, list(DEFAULT_REDUCERS))


def test_a_subclass_of_a_built_in_reducer_may_make_its_own_selection():
    class WithDeaths(Ledger):
        selection = gs.Selection(Ledger.selection.classes, combat="DEATH", must_match=False)

    extended, plain = gs.fold(MATCH, WithDeaths(), Ledger())
    assert extended.rows == plain.rows != ()


def test_a_hook_may_call_its_state_game():
    class Named(Total):
        def on_combat(self, game, hit):
            game["damage"] += hit.value

    assert gs.fold(duel().stream(), Named()) == ({"damage": 260},)

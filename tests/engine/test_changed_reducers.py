"""Checkpoints that are resumed by reducers which are not quite those that saved them."""

import dataclasses

import numpy as np
import pytest
from gem_stream.reducers import Draft, Ledger

import gem_stream as gs
from gem_stream.testing.listed import listed
from tests.engine.support import Heard, Total, duel, records_of
from tests.engine.test_checkpoints import go_on, resume, save
from tests.engine.test_version_1 import FIXTURES, REDUCERS
from tests.log.test_format import MATCH
from tests.reducers.helpers import without

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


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
    late = go_on(FIXTURES / "version-1-of-users.checkpoint", *users_reducers())
    assert [late.results[at] for at in (0, 1, 3)] == [whole.results[at] for at in (0, 1, 3)]


class Holds(Total):
    def __init__(self, held):
        self.factor, self.held = 1, held


def holders():
    """The fixture is these, saved by the second release at 0:03 of the duel."""
    return [Holds(gs.Selection(looks_up=(gs.DEATHS, gs.figures("xp")))), Holds(np.arange(3))]


def test_a_released_checkpoint_of_reducers_that_hold_lookups_or_arrays():
    late = go_on(FIXTURES / "version-1-of-holders.checkpoint", *holders())
    assert late.results == ({"damage": 260},) * 2
    assert "other code may have made" in late.warnings[0]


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
    # That release read each second at the exact time, so its rows are a window's first step.
    at_1_00 = gs.fold(MATCH, gs.Window(Heard("CDOTA_Unit_Hero_*"), 60, 60.01))[0]
    health = {each.index: each.fields["m_iHealth"] for each in at_1_00}
    kept = [row for row in resumed.tables()["samples"] if row["time_s"] == 60]
    assert {row["index"]: row["m_iHealth"] for row in kept} == health != {}
    assert len(resumed.tables()["samples"]) == len(whole.tables()["samples"])
    assert any("a state that other code may have made" in w for w in resumed.results[2].warnings)
    assert "incidents" not in " ".join(resumed.warnings)
    run.save(path)  # the doubt is saved too, and a whole source ends it
    assert gs.analyze(MATCH, gs.Run.resume(path, REDUCERS)).to_json() == whole.to_json()


def test_a_callable_is_folded_again_and_else_must_hold_the_same_values(path):
    save(path, hits_over(5))
    assert resume(path, hits_over(50)).results == ({"damage": 0},)
    late = go_on(path, hits_over(5))
    assert late.results == ({"damage": 26},) and "other code may have made" in late.warnings[0]
    with pytest.raises(gs.UsageError, match="its Hits had other parameters"):
        go_on(path, hits_over(50))


COUNTS = """
import gem_stream as gs

calls = []

class Counts(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")
    columns = {"points": int}

    def on_combat(self, rows, hit):
        print("called")
        rows.add(points=1)
"""


def test_a_reducer_is_folded_again_only_if_its_file_has_changed(path, tmp_path, capsys):
    def counts(source):
        (tmp_path / "counts.py").write_text(source)
        return gs.load_reducer(f"{tmp_path / 'counts.py'}:Counts")

    save(path, counts(COUNTS))  # 9 hits of 26
    assert resume(path, counts(COUNTS)).results[0].rows == [(1,)] * 26
    assert capsys.readouterr().out.count("called") == 26
    assert resume(path, counts(COUNTS.replace("=1", "=2"))).results[0].rows == [(2,)] * 26


def composed(*parts):
    members = {"parts": lambda self: parts, "combine": lambda self, results, match: list(results)}
    return type("Report", (gs.Composition,), members)()


def test_a_new_part_is_folded_from_the_start(path):
    save(path, composed(Total()))
    assert resume(path, composed(Total(), Total(2))).results[0][1] == {"damage": 520}


def test_an_argument_may_be_added_to_a_parameter(path):
    def holding(*fields):
        methods = {"__call__": lambda self, value: value > self.least}
        return Hits(dataclasses.make_dataclass("Rule", fields, namespace=methods)(5))

    save(path, holding("least"))
    assert go_on(path, holding("least", ("most", int, 9))).results == ({"damage": 26},)


def test_an_error_names_what_was_passed_and_no_private_part(path):
    save(path, gs.Window(Total(), 0))
    with pytest.raises(gs.UsageError, match="its Window had other parameters"):
        go_on(path, gs.Window(Total(2), 0))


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


def test_a_new_reducer_is_folded_from_the_start_or_else_says_where_it_starts(path):
    save(path, Total())
    assert resume(path, Total(), Total(2)).results == ({"damage": 260}, {"damage": 520})
    late = go_on(path, Total(), Heard(combat="DAMAGE"))
    assert (late.results[0], len(late.results[1])) == ({"damage": 260}, 17)
    assert late.warnings == ["in heard, it was not in the checkpoint, and starts after it"]


def test_a_closed_window_keeps_its_match_through_a_checkpoint(path):
    window = gs.Window(Matches(), 0, 2)
    save(path, window, until=5)
    (match,) = go_on(path, window).results
    assert (match.time_s, match.complete, match.window) == (1, True, (0, 2))


class Matches(Total):
    def result(self, state, match):
        return match

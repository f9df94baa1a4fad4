from collections import defaultdict

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.game.details import DETAILS
from tests.engine.support import Heard, Total, duel
from tests.engine.test_fold import Doubled
from tests.simulated import simulated


def test_windows_that_meet_share_out_every_event():
    windows = (gs.Window(Total(), *ends) for ends in [(None, 0), (0, 7), (7, None), (50, 60)])
    assert [each["damage"] for each in gs.fold(duel().stream(), *windows)] == [50, 70, 140, 0]


def test_a_window_opens_with_the_whole_world():
    (events,) = gs.fold(duel().stream(), gs.Window(Heard("*Hero*"), 3, 5))
    assert [(each.kind, each.time_s, each.index, each.fields) for each in events] == [
        ("created", 3, 1, {"m_iHealth": 1000, "m_iMana": 50}),
        ("created", 3, 2, {"m_iHealth": 910}),
        ("updated", 4, 2, {"m_iHealth": 900}),
    ]


def test_a_window_that_opens_in_a_gap_says_so():
    script = duel().at(60).delete(3).gap()
    with pytest.warns(gs.ResultWarning, match="has a gap"):
        (events,) = gs.analyze(script.stream(), [gs.Window(Heard("*"), 30)]).results
    assert [each.kind for each in events] == ["gap", "created", "created"]


def test_a_window_of_a_composition_and_of_a_window():
    nested = gs.Window(gs.Window(Total(), 2, 10), 5, 15)
    analysis = gs.analyze(duel().stream(), [gs.Window(Doubled(Total()), 0, 3), nested])
    assert analysis.results == (60, {"damage": 50})
    assert list(analysis.tables())[1] == "doubled_from_0_to_3"


def test_a_closed_window_leaves_the_demand():
    run = gs.Run([gs.Window(Heard("Creep"), 0, 3)])
    gs.analyze(duel().stream(), run)
    assert run.demand.selections == (DETAILS,)


@pytest.mark.parametrize("ends", [(-5, 5), (5, 5), (float("nan"), None), ("soon", None)])
def test_a_window_that_cannot_be_known_is_refused(ends):
    with pytest.raises(gs.UsageError):
        gs.Window(Total(), *ends)


def test_a_window_takes_a_name_and_times_as_people_write_them():
    window = gs.Window("ledger", np.int64(60), "6:00")
    assert (window.label(), type(window.inner).__name__) == ("ledger_from_60_to_360", "Ledger")


def test_reducers_that_differ_only_in_a_dicts_default_are_both_folded():
    class Weighted(Total):
        def __init__(self, weights):
            self.weights = weights

        def on_combat(self, state, hit):
            state["damage"] += self.weights[hit.target]

    reducers = Weighted(defaultdict(lambda: 1)), Weighted(defaultdict(lambda: 2))
    assert gs.fold(duel().stream(), *reducers) == ({"damage": 26}, {"damage": 52})


def test_a_windows_ends_are_not_taken_for_the_matchs():
    (ledger,) = gs.fold(simulated().path, gs.Window(gs.load_reducer("ledger"), 90, 300))
    assert [warning.partition(": ")[2] for warning in ledger.warnings] == [
        "the window starts at 1:30",
        "the window stops at 5:00",
    ]

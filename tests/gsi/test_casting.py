"""What a caster sees of the game's posts, on air and in the terminal."""

from pathlib import Path

import pytest

import gem_stream as gs
from tests.gsi.support import Client, body, of, translated
from tests.web.support import events, state, watching

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")

EXAMPLE = Path(__file__).parents[2] / "examples" / "healing_overlay.py"
PLACES = {"top": (-6300, 4000), "mid": (0, 0), "bot": (6300, -4000)}


def standing(second, roamers_lane="top"):
    """All stand in mid but slot 0."""
    posted = body(second)
    for slot in range(10):
        x, y = PLACES["mid" if slot else roamers_lane]
        of(posted, "hero", slot).update(xpos=x, ypos=y)
    return posted


def lanes_on_air(posts, folder, *times_s):
    """At each time: the lanes of slots 0 and 1, and the lanes that have a lead."""
    gs.record(translated(posts), folder / "a.gemlog")
    with watching(folder / "a.gemlog") as client:
        nows = [state(client, at=each) for each in times_s]
    return [
        (
            *(player["lane"] for player in now["players"][:2]),
            [lane for lane, lead in now["lane_leads"].items() if lead is not None],
        )
        for now in nows
    ]


UNKNOWN, KNOWN = (None, None, []), ("top", "mid", ["top", "mid"])


def test_a_cast_that_joins_at_the_end_of_the_lanes_names_none(tmp_path):
    assert lanes_on_air(map(standing, range(350, 366)), tmp_path, 355, 365) == [UNKNOWN] * 2


def test_a_lane_is_named_once_the_missed_time_cannot_change_it(tmp_path):
    posts = [standing(second, "bot" if second < 13 else "top") for second in range(10, 30)]
    found = lanes_on_air(posts, tmp_path, 19, 20, 25, 26)
    assert found == [UNKNOWN, (None, "mid", []), (None, "mid", []), KNOWN]


def test_a_gap_that_runs_past_six_minutes_takes_the_lanes_away(tmp_path):
    posts = map(standing, [*range(20), 400, 401])
    assert lanes_on_air(posts, tmp_path, 19, 401) == [KNOWN, UNKNOWN]


def test_the_terminal_says_once_what_an_overlay_lacks():
    said, reducers = [], [f"{EXAMPLE}:Healing"]
    with (
        Client() as game,
        watching(game.source, say=said.append, more_reducers=reducers) as viewer,
        events(viewer) as until,
    ):
        for second in range(5, 9):
            game.send_all([body(second)])
            until(lambda now, second=second: now["time_s"] == second)
        on_air = [each for each in said if "HEAL" in each]
        game.send_all([body(9, state="POST_GAME")])
        until(lambda now: now["source"]["status"] == "ended")
    assert len(on_air) == 1 and on_air == [each for each in said if "HEAL" in each]

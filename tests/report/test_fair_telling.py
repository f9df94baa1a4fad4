"""Who gets the credit in the report, and how it tells what a source lacks."""

from itertools import combinations

from gem_stream.reducers import Fights, Objectives
from gem_stream.reducers.fights.views import FightsView

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.output.text.sections import body_lines
from tests.real_data import REPLAY_2015, needs_real_data
from tests.reducers.test_fights import AXE, LION, SVEN, TINY, kill, six_heroes


def test_a_denied_tower_is_its_owners_loss_and_a_denied_aegis_is_not_taken():
    script = six_heroes().at(20)
    script.combat("DEATH", attacker=AXE, target="npc_dota_goodguys_tower1_mid").at(30)
    script.message("ChatEvent", type="CHAT_MESSAGE_DENIED_AEGIS", playerid_1=0).at(40)
    (result,) = gs.fold(script.stream(), Objectives())
    assert [(each.side, each.text) for each in gs.views.moments_of(result)] == [
        ("dire", "Radiant denies its own mid tier 1 tower (Axe)"),
        ("radiant", "Radiant denies the Aegis of the Immortal (Axe)"),
    ]


def test_nobody_wins_a_suicide_or_a_death_to_creeps():
    script = six_heroes()
    kill(script.at(20), AXE, AXE)
    kill(script.at(60), "npc_dota_neutral_kobold", SVEN)
    kill(script.at(100), AXE, LION).at(140)
    (result,) = gs.fold(script.stream(), Fights())
    (section,) = FightsView(result).text()
    assert "Radiant won 1 of 1 and Dire 0" in body_lines(section)[0]


def test_fights_in_one_place_do_not_cover_each_others_numbers():
    script = six_heroes()
    for time_s in range(20, 420, 40):
        for victim in SVEN, LION, TINY:
            kill(script.at(time_s), AXE, victim)
    chart = gs.charts.fight_map(*gs.fold(script.at(500).stream(), Fights()))
    chart.draw_without_rendering()
    boxes = [text.get_window_extent() for text in chart.axes[0].texts if text.get_text().isdigit()]
    assert len(boxes) == 10 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@needs_real_data
def test_each_cause_is_told_once_and_programs_keep_every_warning(capsys):
    assert main(["analyze", str(REPLAY_2015), "-r", "all"]) == 0
    lines = capsys.readouterr().err.splitlines()
    (no_log,) = (line for line in lines if "combat log" in line)
    assert all(word in no_log for word in ("Not shown", "kills", "fights", "smokes"))
    assert len(lines) <= 10 and not any("_" in line or "null" in line for line in lines)
    warnings = gs.analyze(REPLAY_2015, [Fights()]).warnings
    assert {type(each) for each in warnings} == {str} and "fight_players" in warnings[0]

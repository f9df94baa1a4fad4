"""The story that the built-in views tell together, against the script of a simulated match."""

import pytest
from gem_stream.reducers.abilities.charts import skill_chart

import gem_stream as gs
from gem_stream.drawing import RADIANT
from gem_stream.engine.registry import ALL_REDUCERS
from gem_stream.game_time import parse_time
from gem_stream.output.live import Narrator, page_lines, screen_news
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.output.text.grid import width_of
from tests.cli.test_analyze import sections
from tests.simulated import simulated


@pytest.fixture(scope="module")
def analysis():
    return gs.analyze(simulated().path, ALL_REDUCERS)


@pytest.fixture(scope="module")
def truth():
    return simulated().truth["tables"]


def test_the_text_opens_with_the_score_and_the_scoreboard(analysis, truth):
    lines, match = analysis_lines(analysis), simulated().truth["match"]
    score = "{radiant_team} (Radiant) {radiant_score} - {dire_score} {dire_team} (Dire)"
    assert lines[0] == score.format(**match) and max(map(width_of, lines)) <= 80
    (title, board), *_ = sections("\n".join(lines)).items()
    rows = [line for line in board.splitlines() if "Player " in line][1:]
    assert title == "Scoreboard"
    for line, row in zip(rows, truth["scoreboard"], strict=True):
        assert " {kills}/{deaths}/{assists} ".format(**row) in line


def test_the_story_has_each_turning_point_once_and_in_order(analysis, truth):
    text = "\n".join(analysis_lines(analysis))
    told = sections(text)["How the match went"].split("\n\n")[0].splitlines()
    times = [row["time_s"] for row in truth["objectives"] if row["kind"] not in ("glyph", "scan")]
    times += [row["time_s"] for row in truth["buybacks"]] + [truth["kills"][0]["time_s"]]
    large = (row for row in truth["fights"] if row["radiant_kills"] + row["dire_kills"] >= 3)
    times += [row["first_death_s"] for row in large]
    assert [line.split()[0] for line in told] == list(map(gs.format_time, sorted(times)))
    assert text.count("First blood") == 1 and told[-1].endswith("'s Ancient")


def test_without_objectives_the_story_has_the_kills_and_fights():
    said = sections("\n".join(analysis_lines(gs.analyze(simulated().path, ["kills", "fights"]))))
    assert all(each in said["How the match went"] for each in ("First blood", "buys back", "fight"))
    assert "Fights with 3 or more deaths: 1." in " ".join(said["Fights"].split())


def test_the_objectives_are_counted_by_side(analysis, truth):
    said = sections("\n".join(analysis_lines(analysis)))["Objectives"]
    towers = [r["side"] for r in truth["objectives"] if r["kind"] == "tower"]
    assert f"Radiant  Towers {towers.count('radiant')}," in said
    assert f"Dire     Towers {towers.count('dire')}," in said


def test_a_tail_tells_the_news_in_order_and_its_screen_dumps_no_table(analysis):
    first = gs.Update(analysis, None)
    times = [line.split()[0] for line in Narrator().lines(first) if "Draft" not in line]
    assert len(times) > 20 and times == sorted(times, key=parse_time)
    news = screen_news(first)
    assert any(" kills " in line for line in news) and not any("worth" in line for line in news)
    page = page_lines(first, news[-1:])
    assert page[-1] == news[-1] and max(map(width_of, page[:-1])) <= 80


def test_the_lead_marks_each_sides_kills_on_its_half(analysis, truth):
    marks = [each for each in gs.charts.lead(analysis).axes[0].lines if each.get_marker() == "|"]
    for line, is_above in zip(marks, (True, False), strict=True):
        deaths = [row["time_s"] for row in truth["kills"] if (row["victim_slot"] >= 5) == is_above]
        assert list(line.get_xdata()) == pytest.approx([max(s, 0) / 60 for s in deaths], abs=1e-4)
        assert {y > 0.5 for y in line.get_ydata()} == {is_above}


def test_the_skill_chart_has_each_point_in_its_abilitys_row(analysis, truth):
    plot = skill_chart(analysis, RADIANT).axes[0]
    names = {text.get_position()[1]: text.get_text() for text in plot.texts}
    points = [line for line in plot.lines if line.get_marker() == "s"]
    drawn = {(names[y], x) for line in points for x, y in line.get_xydata().tolist()}
    build = [row["ability"] for row in truth["ability_build"] if row["slot"] == 1]
    assert set() < {(gs.display_name(name), at) for at, name in enumerate(build, 1)} < drawn

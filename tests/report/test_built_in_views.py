"""What the built-in views say of unusual rows."""

import ast
import re
from pathlib import Path

import pytest
from gem_stream.reducers import Lanes, Laning
from gem_stream.reducers.laning.views import LaningView

import gem_stream as gs
from gem_stream.engine.registry import ALL_REDUCERS, WATCH_REDUCERS
from gem_stream.output.live import Narrator, page_lines
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.output.text.sections import body_lines
from gem_stream.output.view_set import ViewSet
from gem_stream.simulator import Match
from tests.simulated import simulated

TOP, BOTTOM = (10_000, 20_000), (22_000, 10_500)
AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"


class Given(gs.Result):
    """A result with the tables that a test gives it."""

    given: dict

    def tables(self):
        return self.given


class Viewed(Given):
    """Such a result, shown by the class of another result's view."""

    view: object

    def views(self):
        return [type(self.view)(self)]


@pytest.fixture(scope="module")
def swapped(tmp_path_factory):
    """Anti-Mage stands top until 4:00, and bottom from then to 10:00. Nobody else moves."""
    match = Match()
    for slot in range(10):
        match.move(slot, *TOP)
    match.advance()
    match.horn()
    match.run(240, ticks=30)
    match.move(0, *BOTTOM)
    match.run(362, ticks=30)
    return match.save(tmp_path_factory.mktemp("swapped") / "a.dem")


@pytest.fixture(scope="module")
def laning(swapped):
    return gs.fold(swapped, Laning())[0]


def text(source, *reducers):
    return " ".join(" ".join(analysis_lines(gs.analyze(source, reducers))).split())


def test_the_text_says_why_the_two_lane_rules_differ(swapped):
    said = text(swapped, Lanes(), Laning())
    assert "Radiant Anti-Mage bottom safe lane" in said
    assert (
        "Anti-Mage counts in top here, by the first six minutes (top 67%, bottom 33%). The lane "
        "roles say bottom, as OpenDota's rule counts from the spawn to 10:00 and takes the bases "
        "for mid (bottom 60%, top 40%)."
    ) in said
    assert said.count("counts in") == 1


def test_the_reason_follows_the_reducers_that_ran(swapped):
    assert "by 0:00 to 5:00 (top 80%, bottom 20%)" in text(
        swapped, Lanes(), Laning(lanes_until_s=300)
    )
    assert "counts in" not in text(swapped, Lanes(), Laning(lanes_until_s=600))
    assert "counts in" not in text(swapped, Lanes(), gs.Window(Laning(), 0, 300))


@pytest.mark.parametrize(("reducers", "lane"), [([Lanes()], "bot"), ([Laning(), Lanes()], "top")])
def test_the_live_page_has_one_lane_for_a_hero(swapped, reducers, lane):
    _, heading, first, *_ = page_lines(gs.Update(gs.analyze(swapped, reducers), None))
    assert heading.split()[3:] == ["Lane"] and first.split()[-1] == lane


def test_events_in_a_base_before_the_horn_and_of_unknown_heroes(laning):
    death = {
        "end_s": None,
        "kind": "death",
        "by": None,
        "from_lane": None,
        "hero": AXE,
        "side": "dire",
    }
    events = [
        death | {"time_s": -75, "lane": "top"},
        death | {"time_s": 5, "lane": "top", "hero": None, "side": None},
        death | {"time_s": 10, "lane": "base"},
        death | {"time_s": 15, "lane": None},
        death | {"time_s": 20, "lane": "base", "kind": "teleport", "from_lane": "bot"},
    ]
    result = Given(match=laning.match, given=laning.tables() | gs.tables_of(events, "lane_events"))
    said = {section.title: body_lines(section) for section in LaningView(result).text()}
    assert said["Top lane"][-2:] == [
        "-1:15  Axe (Dire) died",
        " 0:05  An unknown hero (side unknown) died",
    ]
    assert said["Outside the lanes"] == [
        " 0:10  Axe (Dire) died in the base",
        " 0:15  Axe (Dire) died in an unknown place",
        " 0:20  Axe (Dire, bottom laner) teleported to the base",
    ]
    plot = gs.charts.lane_timeline(result, lane="top").axes[0]
    assert [label.get_text() for label in plot.get_yticklabels()] == ["Axe (D)", "Unknown hero (?)"]
    assert [mark.get_xydata().tolist() for mark in plot.lines] == [[[-75, 0]], [[5, 1]]]
    assert plot.get_xlim() == (-120, 600)


@pytest.fixture(scope="module")
def results():
    return gs.fold(
        simulated(3).path,
        *{*ALL_REDUCERS, *WATCH_REDUCERS, "vision", "positions", "states", "cooldowns"},
    )


def test_each_view_copes_with_any_table_absent(results):
    views = [view for result in results for view in result.views()]
    assert len(views) > 20
    for view in views:
        tables = view.tables()
        for kept in {}, *({n: t for n, t in tables.items() if n != absent} for absent in tables):
            result = Viewed(match=view.match, given=kept, view=view)
            analysis = gs.Analysis(view.match, [result], [], [("given", result)])
            said = "\n".join(analysis_lines(analysis))
            assert kept or "-\nNo " not in said  # such as "No hero died"
            update = gs.Update(analysis, None)
            page_lines(update), list(Narrator().lines(update))
            ViewSet(analysis).show("a scene", lambda each: each.view.scene())


def test_no_topics_views_import_anothers():
    crossing = [
        (file, ast.unparse(node))
        for file in (Path(__file__).parents[2] / "reducers").glob("*/*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        and re.search(r"(\.\.|reducers\.)\w+\b.*\b(views|charts)\b", ast.unparse(node))
    ]
    assert crossing == []


def test_a_lane_in_which_nobody_stood_is_not_level(laning):
    lines = {each.title: body_lines(each) for each in LaningView(laning).text()}
    assert lines["Mid lane"] == ["Radiant  nobody", "Dire     nobody"]
    assert any("Net worth gap" in line for line in lines["Top lane"])

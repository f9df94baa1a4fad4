"""What the charts draw, against the simulation's own script."""

import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, summarize_gaps

import gem_stream as gs
from gem_stream.simulator import Match
from tests.simulated import simulated

LANES = "top", "mid", "bot"


@pytest.fixture(scope="module")
def results():
    return gs.fold(simulated().path, Draft(), Lanes(), Ledger(), Laning())


@pytest.fixture(scope="module")
def truth():
    return simulated().truth["tables"]


def texts(chart):
    return [text.get_text() for text in (*chart.texts, *chart.axes[0].texts)]


def with_table(match, name, rows):
    return SimpleNamespace(match=match, tables=lambda: gs.tables_of(rows, name))


def test_the_draft_reads_downward_with_radiant_on_the_left(results, truth):
    labels = [t for t in gs.charts.draft(*results).axes[0].texts if t.get_position()[0]][2:]
    assert [text.get_position()[1] for text in labels] == list(range(1, 25))
    assert [(text.get_text(), text.get_position()[0] < 0) for text in labels] == [
        ("ban: " * (not row["is_pick"]) + gs.display_name(row["hero_name"]), row["team"] == 2)
        for row in truth["draft"]
    ]


@pytest.mark.parametrize("figure", ["net_worth", "xp"])
def test_the_lead_is_radiant_less_dire(results, truth, figure):
    expected = [0] * 12
    for row in truth["ledger"]:
        expected[row["minute"]] += row[figure] if row["slot"] < 5 else -row[figure]
    line = gs.charts.lead(*results, of=figure).axes[0].lines[0]
    assert list(line.get_ydata()) == expected


def test_a_minute_that_lacks_a_hero_breaks_the_line(results):
    rows = [
        {"minute": minute, "slot": slot, "xp": None if (minute, slot) == (1, 7) else 10 + slot}
        for minute in range(3)
        for slot in range(10)
    ]
    chart = gs.charts.lead(with_table(results[0].match, "ledger", rows), of="xp")
    expected = [-25, float("nan"), -25]
    assert list(chart.axes[0].lines[0].get_ydata()) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("lane", LANES)
def test_a_lanes_charts_hold_its_figures(results, truth, lane):
    sides, gold = (
        gs.charts.lane_sides(*results, lane=lane),
        gs.charts.gold_by_source(*results, lane=lane),
    )
    readings = [row for row in truth["lane_table"] if row["lane"] == lane]
    readings.sort(key=lambda row: (row["reading_s"], row["side"] == "dire"))
    figures = [
        f"{r[name]:,}" for r in readings for name in ("net_worth", "xp", "last_hits", "denies")
    ]
    assert [text for text in texts(sides) if text.replace(",", "").isdigit()] == figures
    sources = "lane_creep_gold", "hero_kill_gold", "neutral_gold", "other_gold"
    expected = [row[name] for row in readings for name in sources if row[name]]
    assert [bar.get_width() for bar in gold.axes[0].patches] == expected


@pytest.mark.parametrize("lane", LANES)
def test_the_timeline_has_each_event_in_its_heros_row(results, truth, lane):
    plot = gs.charts.lane_timeline(*results, lane=lane).axes[0]
    heroes = [label.get_text()[:-4] for label in plot.get_yticklabels()]
    kinds = {"X": "death", "v": "teleport"}
    drawn = [
        (kinds[m.get_marker()], heroes[m.get_ydata()[0]], m.get_xdata()[0]) for m in plot.lines
    ]
    drawn += [("visit", heroes[round(bar.get_center()[1])], bar.get_x()) for bar in plot.patches]
    events = [row for row in truth["lane_events"] if row["lane"] == lane]
    assert sorted(drawn) == sorted(
        (e["kind"], gs.display_name(e["hero"]), e["time_s"]) for e in events
    )


def test_a_visit_whose_end_was_not_seen_gets_no_length(results):
    visit = {"time_s": 90, "end_s": None, "kind": "visit", "lane": "top", "side": "dire"}
    events = with_table(results[0].match, "lane_events", [visit | {"hero": "npc_dota_hero_axe"}])
    plot = gs.charts.lane_timeline(events, lane="top").axes[0]
    assert not plot.patches and [text.get_position() for text in plot.texts] == [(90, 0)]


def test_the_heat_lies_where_the_hero_stood(tmp_path):
    match = Match()
    match.move(7, x=22_000, y=10_500)
    match.advance()
    match.horn()
    match.run(361, ticks=30)
    analysis = gs.analyze(match.save(tmp_path / "a.dem"), [Lanes(), Laning()])
    chart = gs.charts.dwell_map(analysis, slot=7)
    (heat,) = (patch for patch in chart.axes[0].patches if patch.zorder > 0)
    box = heat.get_path().get_extents()
    assert box.contains(22_000, 10_500) and box.width < 500
    assert "Dire, bottom lane 100%" in texts(chart)
    assert not any(t.startswith("Dire, ") for t in texts(gs.charts.dwell_map(analysis, slot=0)))


def test_gaps_across_matches_count_as_the_summary_does(results):
    gaps = [(300, 900), (-50, -10), (400, -20), (0, 70), (25, 0), (10, None)]
    rows = [{"lane": "top", "gap_360": early, "gap_600": late} for early, late in gaps]
    matches = [with_table(results[0].match, "lane_gaps", [row]) for row in rows]
    chart = gs.charts.lane_gaps(*matches, lane="top")
    assert "The leader at 6:00 still led at 10:00 in 2 of 4." in texts(chart)
    assert (summarize_gaps(rows).still_ahead, summarize_gaps(rows).led) == (2, 4)
    stayed, others = (line.get_xydata().tolist() for line in chart.axes[0].lines[:2])
    assert (stayed, others) == ([[300, 900], [-50, -10]], [[400, -20], [0, 70], [25, 0]])


def test_a_chart_shows_in_a_notebook_saves_and_changes_no_setting(results, tmp_path):
    before = dict(mpl.rcParams.copy())
    chart = gs.charts.lead(*results)
    assert chart._repr_svg_().startswith("<svg") and "Net-worth lead" in chart._repr_svg_()
    chart.savefig(tmp_path / "lead.png")
    assert (tmp_path / "lead.png").read_bytes().startswith(b"\x89PNG")
    assert dict(mpl.rcParams.copy()) == before


def test_a_name_from_a_replay_is_no_formula_and_no_markup(results):
    row = {"tick": 1, "is_pick": True, "team": 2, "hero_id": 1, "hero_name": "$\\x$ <b>\x00"}
    svg = gs.charts.draft(with_table(results[0].match, "draft", [row])).to_svg()
    assert "$\\X$ &lt;B&gt;\\x00" in svg


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lead", {}, r"the result of Ledger\(\)"),
        ("lead", {"of": "gold"}, "net_worth, xp"),
        ("lane_sides", {"lane": "bottom"}, "top, mid, bot"),
        ("dwell_map", {"slot": 10}, "no slot 10"),
    ],
)
def test_wrong_arguments(results, name, options, message):
    with pytest.raises(gs.UsageError, match=message):
        getattr(gs.charts, name)(results[0], **options)


def test_a_chart_does_not_hide_the_topic_of_its_name():
    assert callable(gs.charts.draft) and gs.reducers.draft.charts.draft is gs.charts.draft


def test_without_matplotlib_a_chart_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(gs.UsageError, match="pip install"):
        gs.charts.lead()
    with pytest.raises(AttributeError, match=r"no chart 'leads': choose from .*draft, dwell_map"):
        gs.charts.leads()


def test_a_source_of_gold_that_is_unknown_is_named_and_not_drawn(results, truth):
    rows = [row | {"neutral_gold": None, "other_gold": None} for row in truth["lane_table"]]
    chart = gs.charts.gold_by_source(with_table(results[0].match, "lane_table", rows), lane="mid")
    assert "Not known, and left out: neutrals, other." in texts(chart)


def test_each_chart_that_type_checkers_are_told_of_is_there():
    stub = Path(gs.charts.__file__).with_suffix(".pyi").read_text(encoding="utf-8")
    names = [line.split()[-1] for line in stub.splitlines()]
    assert sorted(names) == sorted(dir(gs.charts))
    assert all(getattr(gs.charts, name).__doc__ for name in names)

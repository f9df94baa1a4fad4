"""The report as a browser shows it."""

import base64
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from gem_stream.cli import main
from gem_stream.output.report import page as report_page
from tests.many.support import cut_copy, run_command, small_match, small_matches
from tests.pictures import png
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated

CHROMIUM = shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The draft and the win chance; leads, skills, wards and deaths; the fights; the heat maps and the
# routes; three for each lane.
CHARTS_A_MATCH = 2 + 4 * 2 + 1 + 2 * 10 + 3 * 3

MEASURE_CHARTS = """charts => charts.map(chart => {
    const box = chart.getBoundingClientRect();
    const texts = [...chart.querySelectorAll("text")];
    const sticksOut = ({left, right, top, bottom}) => left < box.left - 1 || right > box.right + 1
        || top < box.top - 1 || bottom > box.bottom + 1;
    return {
        title: chart.getAttribute("aria-label"),
        width: box.width,
        shapes: [...chart.querySelectorAll("path")].filter(p => p.getBBox().width > 0).length,
        smallest: Math.min(...texts.map(text =>
            parseFloat(getComputedStyle(text).fontSize) * box.width / chart.viewBox.baseVal.width)),
        clipped: texts.filter(t => sticksOut(t.getBoundingClientRect())).map(t => t.textContent),
    };
})"""
FITS_WIDTH = "width => innerWidth == width && document.documentElement.scrollWidth <= width"
CUT_TABLES = """() => [...document.querySelectorAll(".scrolls")]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText)"""
HIDDEN = """() => [...document.querySelectorAll("td, li, svg")]
    .filter(each => !each.checkVisibility()).length"""
PAPER_WIDTHS = 703, 725  # pixels within the margins of A4 and of Letter
BROKEN_REFERENCES = """() => {
    const ids = [...document.querySelectorAll("[id]")].map(each => each.id);
    const wanted = [...document.body.innerHTML.matchAll(/(?:url\\(|href=")#([\\w-]+)/g)];
    return wanted.map(each => each[1]).filter(id => ids.filter(own => own == id).length != 1);
}"""


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def report(folder, *sources, code=0):
    assert main(["report", *map(str, sources), "-o", str(folder / "report.html")]) == code
    return folder / "report.html"


@pytest.fixture(scope="module")
def whole_match(tmp_path_factory):
    return report(tmp_path_factory.mktemp("whole"), simulated().path)


@contextmanager
def opened(browser, file, *, is_unfolded=True):
    """Fails if the page says anything on the console, or asks for anything."""
    noise, page = [], browser.new_page()
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda what: noise.append(what))
    page.on("request", lambda request: request.url == file.as_uri() or noise.append(request))
    page.goto(file.as_uri())
    if is_unfolded:
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    yield page
    page.close()
    assert noise == []


def check_layout(page):
    """On a desk and on a phone. Returns the charts' measures."""
    assert page.evaluate(BROKEN_REFERENCES) == []
    for width in 1920, 1280, 768, 375:
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function(FITS_WIDTH, arg=width)
        assert page.evaluate(CUT_TABLES) == [], width
        charts = page.locator("svg").evaluate_all(MEASURE_CHARTS)
        for chart in charts:
            assert chart["width"] > 120 and chart["smallest"] >= 7 and not chart["clipped"], chart
    return charts


def check_print(page):
    """For a page whose folds are as it opened."""
    assert page.evaluate(HIDDEN) > 0
    page.emulate_media(media="print")
    for width in PAPER_WIDTHS:
        page.set_viewport_size({"width": width, "height": 1000})
        page.wait_for_function(FITS_WIDTH, arg=width)
        assert (page.evaluate(CUT_TABLES), page.evaluate(HIDDEN)) == ([], 0)


def test_all_of_a_match_prints(browser, whole_match):
    with opened(browser, whole_match, is_unfolded=False) as page:
        check_print(page)
        styles = "(all, name) => [...new Set(all.map(e => getComputedStyle(e)[name]))]"
        assert page.locator(".key i").evaluate_all(styles, "printColorAdjust") == ["exact"]
        assert page.locator("h2, h4, summary").evaluate_all(styles, "breakAfter") == ["avoid"]


def test_the_keyboard_opens_a_folded_section_from_the_contents(browser, whole_match):
    with opened(browser, whole_match, is_unfolded=False) as page:
        table = page.locator("section", has_text="Dealt mostly by").locator("table")
        assert not table.is_visible()
        for _ in range(
            page.locator("nav a, .notice summary").all_inner_texts().index("Damage") + 1
        ):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        table.wait_for(state="visible")


def test_icons_are_embedded_once_and_change_no_word(browser, whole_match, tmp_path, monkeypatch):
    board = simulated().truth["tables"]["scoreboard"]
    heroes = [row["hero"].removeprefix("npc_dota_hero_") for row in board]
    item = next(row["items"][0] for row in board if row["items"]).removeprefix("item_")
    files = {f"heroes/icons/{name}.png": png(at) for at, name in enumerate(heroes[:9])}
    files |= {f"items/{item}.png": png(20), f"heroes/icons/{heroes[9]}.png": b"<html>Not found"}
    for place, picture in files.items():
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / place).write_bytes(picture)
    monkeypatch.setenv("GEM_STREAM_ART", str(tmp_path))
    file = report(tmp_path, simulated().path)
    assert file.read_text(encoding="utf-8").count("data:image/png") == 10
    with opened(browser, file) as page, opened(browser, whole_match) as plain:
        check_layout(page)
        assert page.text_content("body") == plain.text_content("body")

        def pictures(where):
            icons = page.locator("section").first.locator(f"{where} .icon")
            urls = icons.evaluate_all("all => all.map(e => getComputedStyle(e).backgroundImage)")
            return [base64.b64decode(re.search('base64,(.*)"', url)[1]) for url in urls]

        assert pictures(".noted") == [png(at) for at in range(9)]
        assert set(pictures(".note")) == {png(20)}


def test_every_chart_of_a_match_draws(browser, whole_match):
    with opened(browser, whole_match) as page:
        charts = check_layout(page)
        assert len(charts) == CHARTS_A_MATCH
        assert [chart for chart in charts if chart["shapes"] < 5] == []
        assert page.locator("h1 .badge").all_inner_texts() == ["simulated"]
        titles = page.locator("h2").all_inner_texts()
        assert page.locator("nav a").all_inner_texts() == titles
        assert titles[0] == "Scoreboard" and titles.index("Fights") < titles.index("Top lane")
        assert page.locator(".icon").count() == 0
        board = page.locator("section").first.locator(".noted td:nth-child(3)").all_inner_texts()
        truth = simulated().truth["tables"]["scoreboard"]
        assert board == ["{kills}/{deaths}/{assists}".format(**row) for row in truth]


def test_several_matches_with_a_copy_a_cut_one_and_a_bad_one(browser, tmp_path, capsys):
    matches = simulated(), simulated(seed=1)
    (tmp_path / "in").mkdir()
    cut_copy(matches[0].path, tmp_path / "in" / "copy.dem")
    cut_copy(simulated(minutes=2, seed=2).path, tmp_path / "in" / "cut.dem")
    (tmp_path / "in" / "bad.dem").write_text("junk")
    file = report(tmp_path, tmp_path / "in", *(match.path for match in matches), code=4)
    errors = capsys.readouterr().err
    assert "bad.dem" in errors and "copy.dem is a copy" in errors
    assert str(tmp_path) not in file.read_text(encoding="utf-8")
    with opened(browser, file, is_unfolded=False) as page:
        (cut,) = page.locator(".matches li", has_text="partial").all_inner_texts()
        assert "cut.dem" in cut and "cut short" in cut
        page.locator(".matches a").last.click()
        page.locator(".match").last.locator("nav").wait_for(state="visible")
        check_print(page)
    with opened(browser, file) as page:
        charts = check_layout(page)
        assert len(charts) == 3 + 3 * CHARTS_A_MATCH
        assert all(chart["shapes"] >= 5 for chart in charts[:3])
        assert page.inner_text("h1") == "3 matches"
        assert page.locator("summary .badge").all_inner_texts().count("partial") == 1
        assert "bad.dem" in page.locator(".notice").first.inner_text()
        gaps = [row for match in matches for row in match.truth["tables"]["lane_gaps"]]
        stayed = sum(row["gap_360"] * row["gap_600"] > 0 for row in gaps)
        total = page.locator("#summary-1 tr").last.locator("td").all_inner_texts()
        assert total[:2] == ["All", "6"] and total[3].startswith(f"{stayed} (")


def test_names_stay_text(browser, tmp_path):
    names = [
        "<script>alert(1)</script>",
        "=1+1",
        "\x1b[31mred",
        '"><img src=x onerror=alert(1)>',
        "{{ 7 * 7 }}",
        "\u202eeman",
        "W" * 120,
        b"caf\xe9",
        "&amp;",
        "日本語",
    ]
    replay = small_match(tmp_path / "a&lt;.dem", 0, names=names)
    with opened(browser, report(tmp_path, replay)) as page:
        check_layout(page)
        assert page.locator("script, img").count() == 0
        changed = {2: "\\x1b[31mred", 5: "\\u202eeman", 7: "caf\ufffd"}
        expected = [changed.get(slot, name) for slot, name in enumerate(names)]
        assert page.locator("figcaption bdi").all_text_contents() == expected
        assert page.inner_text("h1").startswith("a&lt;.dem")


@needs_real_data
@pytest.mark.parametrize(
    ("replay", "phrases"),
    [
        (REPLAY_2015, ["lane unknown", "no combat log"]),
        (REPLAY_2024, ["no play after the horn", "Banned, side unknown: Sand King"]),
    ],
)
def test_real_replays_say_what_they_lack(browser, tmp_path, replay, phrases):
    with opened(browser, report(tmp_path, replay)) as page:
        check_layout(page)
        text = page.text_content("body")
        assert all(phrase in text for phrase in phrases)
        assert "simulated" not in text.lower() and "_" not in text


def test_a_long_report_lists_the_matches_that_it_does_not_draw(tmp_path, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_DRAWN", 1)
    html = report(tmp_path, *small_matches(tmp_path / "in", 3)).read_text(encoding="utf-8")
    assert html.count('<details class="match"') == 1
    listed = html.partition('<ol class="matches">')[2].partition("</ol>")[0]
    assert listed.count("<a ") == 1 and all(f"Match {n}" in listed for n in (1, 2, 3))


def test_standard_input(tmp_path):
    with small_match(tmp_path / "a.dem", 77).open("rb") as replay:
        done = run_command("report", "-", "-o", tmp_path / "new" / "a.html", stdin=replay)
    assert done.returncode == 0, done.stderr
    assert "Match 77" in (tmp_path / "new" / "a.html").read_text(encoding="utf-8")


def test_no_readable_source_leaves_an_older_page_alone(tmp_path, capsys):
    (tmp_path / "report.html").write_text("older")
    (tmp_path / "bad.dem").write_text("junk")
    assert report(tmp_path, tmp_path / "bad.dem", code=3).read_text() == "older"
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert report(tmp_path, tmp_path / "bad.dem", tmp_path / "gone", code=3).read_text() == "older"


def test_the_page_never_replaces_a_replay(tmp_path):
    replay = small_match(tmp_path / "a.dem")
    before = replay.read_bytes()
    assert main(["report", str(replay), "-o", str(replay)]) == 2
    assert replay.read_bytes() == before

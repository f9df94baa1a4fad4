"""The viewer and the overlays, as Chromium shows them."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gem_stream as gs
from gem_stream.views import clock, hero
from tests.live.support import replay, served
from tests.many.support import small_match
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.report.test_page import FITS_WIDTH, browser  # noqa: F401 (browser is a fixture)
from tests.simulated import simulated
from tests.web.support import PATIENCE_S, log_with_a_gap, state, watching

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")

EXAMPLE = Path(__file__).parents[2] / "examples" / "healing_overlay.py"
STICKING_OUT = """() => [...document.querySelectorAll(".overlay *")].filter(each => {
    const [own, box] = [each, each.closest(".overlay")].map(e => e.getBoundingClientRect());
    return !each.closest("svg") && (own.right > box.right + 1 || own.bottom > box.bottom + 1);
}).map(each => each.outerHTML)"""
SAYS_MARKUP = """
import gem_stream as gs
from gem_stream.views import Line, View

class SaidView(View):
    def scene(self):
        yield Line("said", "<img src=x onerror=alert(1)>", None, None)

class Said(gs.TableResult, frozen=True):
    def views(self):
        return [SaidView(self)]

class Says(gs.Reducer):
    columns = {}
    def result(self, rows, match):
        return Said.of(match)
"""


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    expect.set_options(timeout=1000 * PATIENCE_S)
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.set_default_timeout(1000 * PATIENCE_S)
    return page


@contextmanager
def opened(page, client, path="/"):
    """No script may fail, break the page's policy, or ask another server."""
    faults, own = [], str(client.base_url)
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda m: "Failed to load resource" in m.text or faults.append(m.text),
        "request": lambda request: request.url.startswith(own) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        page.goto(str(client.base_url.join(path)))
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        page.goto("about:blank")
    assert faults == []


@pytest.fixture(scope="module")
def client():
    with watching(simulated().path) as client:
        yield client


@pytest.fixture(scope="module")
def tables():
    return gs.analyze(simulated().path, ["ledger", "kills", "laning", "fights", "draft"]).tables()


def check_figures(page, tables, minute):
    expect(page.locator("#clock")).to_have_text(f"{minute}:00")
    ledger = [row for row in tables["ledger"] if row["minute"] == minute]
    kills = [row for row in tables["kills"] if row["time_s"] <= 60 * minute]
    lead = sum(row["net_worth"] * (1 if row["slot"] < 5 else -1) for row in ledger)

    def counts(slot):
        kinds = (k["killer_slot"] == slot for k in kills), (k["victim_slot"] == slot for k in kills)
        return " / ".join(
            str(sum(each)) for each in (*kinds, (slot in k["assists"] for k in kills))
        )

    def texts(selector):
        return page.locator(selector).all_text_contents()

    assert texts(".player .who b") == [hero(row["hero"]) for row in ledger]
    assert texts("[data-key=net_worth]") == [f"{row['net_worth']:,}" for row in ledger]
    assert texts("[data-key=last_hits]") == [f"{r['last_hits']} / {r['denies']}" for r in ledger]
    assert texts("[data-key=kills]") == [counts(slot) for slot in range(10)]
    assert texts(f".team.{'radiant' if lead > 0 else 'dire'} #lead") == [f"+{abs(lead):,}"]
    assert texts(".score") == [
        str(sum(k["victim_side"] == s for k in kills)) for s in ("dire", "radiant")
    ]
    assert texts("#feed [data-kind=kill] time") == [clock(k["time_s"]) for k in reversed(kills)]
    assert page.locator(".hero").count() == 10


def test_a_stored_replay_by_keyboard(tab, client, tables):
    with opened(tab, client, "/?at=6:00") as page:
        check_figures(page, tables, 6)
        expect(page.locator("#status")).to_contain_text("The source ends at 11:0")
        expect(page.locator("#turns .pick")).to_have_count(10)
        page.keyboard.press("Shift+ArrowRight")
        check_figures(page, tables, 7)
        page.keyboard.press("ArrowLeft")
        expect(page).to_have_url(re.compile(r"\?at=6:55$"))
        page.keyboard.press("4")
        expect(page.locator(".hero[data-chosen=true]")).to_have_attribute("data-slot", "3")
        assert page.locator(".dwell rect").count() > 5 and page.locator(".trail").count() == 1
        page.keyboard.press("Escape")
        expect(page.locator(".trail")).to_have_count(0)
        for key in "+++++++":
            page.keyboard.press(key)
        expect(page.locator("#speed")).to_have_value("64")
        page.keyboard.press("Shift+ArrowRight")
        page.keyboard.press("Shift+ArrowRight")
        page.keyboard.press("Shift+ArrowRight")
        page.keyboard.press("Space")
        expect(page.locator("#banner")).to_have_text("Café Comets wins")
        expect(page.locator("#play")).to_have_accessible_name("Play")
        page.keyboard.press("Home")
        expect(page.locator("#turns .pick")).to_have_count(0)


def test_a_log_by_mouse(tab, tables, tmp_path):
    gs.record(simulated().path, tmp_path / "match.gemlog")
    kill = list(tables["kills"])[2]
    fight = next(row for row in tables["fights"] if row["radiant_kills"] + row["dire_kills"] > 2)
    with watching(tmp_path / "match.gemlog") as client, opened(tab, client, "/?at=10:00") as page:
        check_figures(page, tables, 10)
        page.locator("#feed [data-kind=kill]").nth(-3).click()
        expect(page.locator("#clock")).to_have_text(clock(kill["time_s"]))
        expect(page.locator(f".hero[data-slot='{kill['victim_slot']}']")).to_have_attribute(
            "data-dead", "true"
        )
        expect(page).to_have_url(re.compile(f"at={clock(kill['time_s'])}"))
        page.reload()
        expect(page.locator("#feed [data-kind=kill]")).to_have_count(3)
        page.locator(".span[data-kind=fight]").first.click()
        expect(page.locator("#clock")).to_have_text(clock(fight["start_s"]))
        page.locator("#scrubber").click()
        middle = state(client, elapsed=f"{state(client)['elapsed_s'] / 2:.3f}")["time_s"]
        near = "|".join(clock(middle + shift) for shift in range(-2, 3))
        expect(page.locator("#clock")).to_have_text(re.compile(f"^({near})$"))
        page.locator(".player").nth(7).click()
        expect(page.locator(".hero[data-chosen=true]")).to_have_attribute("data-slot", "7")


def test_a_stored_match_plays_from_the_horn_and_fits_a_phone(tab, client):
    with opened(tab, client) as page:
        expect(page.locator("#clock")).to_have_text(re.compile(r"^\d:\d[1-9]$"))
        page.locator("#play").click()
        expect(page.locator("#play")).to_have_accessible_name("Play")
        for width, height in (360, 740), (1280, 720):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function(FITS_WIDTH, arg=width)
        page.wait_for_function("() => document.documentElement.scrollHeight == 720")
        page.goto(f"{client.base_url}?at=soon")
        expect(page.locator("#refusal")).to_contain_text("'soon' is not a game time")


def test_a_broadcast_at_speed_to_its_end_and_a_server_that_goes_and_returns(tab):
    truth = simulated(3).truth
    score = [str(truth["match"][f"{side}_score"]) for side in ("radiant", "dire")]
    with served(replay(), speed=500, whole=False) as url:
        with watching(url) as first:
            tab.goto(str(first.base_url))
            expect(tab.locator("#status")).to_contain_text("The source ends at 3:0")
            tab.keyboard.press("End")
            expect(tab.locator(".score")).to_have_text(score)
        expect(tab.locator("#status")).to_contain_text("The server is gone")
        with watching(replay(), first.base_url.port):
            expect(tab.locator("#status")).to_contain_text("The source ends at 3:0")
            expect(tab.locator("#feed [data-kind=kill]")).to_have_count(
                len(truth["tables"]["kills"])
            )
            tab.goto("about:blank")


def test_a_live_match_is_followed_left_and_rejoined(tab, tmp_path):
    data, path = replay().read_bytes(), tmp_path / "live.dem"
    with path.open("wb", buffering=0) as file:
        file.write(data[: len(data) // 2])
        with watching(path) as client, opened(tab, client) as page:
            edge = clock(state(client)["time_s"])
            expect(page.locator("#clock")).to_have_text(edge)
            expect(page.locator("#status")).to_have_text("Live")
            page.keyboard.press("Space")
            page.keyboard.press("Shift+ArrowLeft")
            expect(page.locator("#status")).to_have_text("1:00 behind live")
            expect(page.locator("#clock")).not_to_have_text(edge)
            earlier = page.locator("#clock").text_content()
            file.write(data[len(data) // 2 : len(data) * 3 // 4])
            expect(page.locator("#status")).not_to_have_text("1:00 behind live")
            assert page.locator("#clock").text_content() == earlier
            page.get_by_role("button", name="Live", exact=True).click()
            expect(page.locator("#status")).to_have_text("Live")
            path.unlink()
            expect(page.locator("#status")).to_contain_text("ended early: the file was removed")
            expect(page.locator("#clock")).to_have_text(clock(state(client)["time_s"]))


def test_a_pause_shows(tab, client):
    (pause,) = simulated().truth["tables"]["pauses"]
    with opened(tab, client, f"/?at={pause['time_s']:.3f}") as page:
        expect(page.locator("#banner")).to_have_text("The game is paused")


def test_a_gap_shows(tab, tmp_path_factory):
    log, _, end_s = log_with_a_gap(tmp_path_factory)
    with watching(log) as client, opened(tab, client, f"/?at={end_s - 5:.0f}") as page:
        expect(page.locator("#banner")).to_contain_text("A gap in the source")
        expect(page.locator(".span[data-kind=gap]")).to_have_count(1)
        expect(page.locator("#lacks")).to_contain_text("some of the match is lost")


def test_the_index_leads_to_overlays_that_fit_and_equal_the_tables(tab, client, tables):
    ledger = [row for row in tables["ledger"] if row["minute"] == 6]
    gaps = [f"+{abs(row['gap_360']):,}" for row in tables["lane_gaps"]]
    picks = sorted((row for row in tables["draft"] if row["is_pick"]), key=lambda row: row["team"])
    expected = {
        "draft": (".pick span", [hero(row["hero"]) for row in picks]),
        "lead": (".figure b", [f"+{abs(sum(row['gap_360'] for row in tables['lane_gaps'])):,}"]),
        "net-worth": ("li b", [f"{row['net_worth']:,}" for row in ledger]),
        "lanes": (".figure b", gaps),
    }
    with opened(tab, client, "/overlay/?at=6:00") as page:
        expect(page.locator(".preview .overlay > *")).to_have_count(4)
        sizes = page.locator(".size").all_text_contents()
        page.locator("#delay").fill("90")
        addresses = [f"{client.base_url}overlay/{name}?delay=90&at=6:00" for name in expected]
        expect(page.locator(".address")).to_have_text(addresses)
        for address, size, (selector, texts) in zip(
            addresses, sizes, expected.values(), strict=True
        ):
            page.goto(address)
            expect(page.locator(selector)).to_have_text(texts)
            box = page.locator(".overlay").bounding_box()
            assert size == f"{box['width']:.0f} \N{MULTIPLICATION SIGN} {box['height']:.0f}"
            page.wait_for_function(f"() => !({STICKING_OUT})().length")
            for each in "html", "body":
                expect(page.locator(each)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        page.goto(f"{client.base_url}overlay/net-worth?delay=600")
        expect(page.locator("time")).to_have_text(re.compile(r"^[0-9]:\d\d$"))


def test_a_users_reducer_brings_an_overlay_which_fades_without_its_server(tab):
    healing = gs.fold(replay(), "damage")[0].tables()["healing"]
    totals = [sum(r["amount"] for r in healing if r["slot"] == slot) for slot in range(10)]
    with watching(replay(), more_reducers=[f"{EXAMPLE}:Healing"]) as client:
        tab.goto(f"{client.base_url}overlay/healing")
        expect(tab.locator("li b")).to_have_text([f"{n:,}" if n else "\N{EN DASH}" for n in totals])
    expect(tab.locator("#stage")).to_have_css("opacity", "0")
    tab.goto("about:blank")


def test_names_and_the_feeds_lines_are_text(tab, tmp_path):
    names = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "&amp;", "W" * 120]
    path = small_match(tmp_path / "a.dem", 0, names=[*names, *"abcdef"])
    (tmp_path / "says.py").write_text(SAYS_MARKUP)
    says = f"{tmp_path / 'says.py'}:Says"
    with watching(path, more_reducers=[says]) as client, opened(tab, client) as page:
        expect(page.locator(".player .name")).to_have_text([*names, *"abcdef"])
        expect(page.locator("#feed")).to_contain_text("<img src=x onerror=alert(1)>")
        assert page.locator("body script, img").count() == 0
        page.wait_for_function(FITS_WIDTH, arg=1280)


@needs_real_data
@pytest.mark.parametrize(
    ("path", "lack"),
    [(REPLAY_2015, "packets are over 2 s apart"), (REPLAY_2024, "stops before the horn")],
)
def test_the_real_replays_show_what_they_have_and_say_what_they_lack(tab, path, lack):
    with watching(path) as client, opened(tab, client) as page:
        expect(page.locator("#lacks")).to_contain_text(lack)
        page.keyboard.press("End")
        expect(page.locator("#clock")).to_have_text(clock(state(client)["time_s"]))
        expect(page.locator(".hero")).to_have_count(10)
        expect(page.locator("#turns .pick")).to_have_count(10)
        assert page.locator(".mark[data-kind=tower]").count() > 0
        picks = page.locator("#turns .pick")
        assert picks.evaluate_all("all => all.every(pick => pick.scrollWidth <= pick.clientWidth)")

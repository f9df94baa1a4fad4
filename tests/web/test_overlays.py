"""The overlays and their index, as Chromium shows them."""

import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import gem_stream as gs
from gem_stream.views import clock, hero
from tests.live.support import MockRelay, replay
from tests.simulated import simulated
from tests.web.support import PATIENCE_S, opened, state, up_to, watching

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")

NO = re.compile("^(No|Cooldown)$")
EXAMPLE = Path(__file__).parents[2] / "examples" / "healing_overlay.py"
STICKING_OUT = """() => [...document.querySelectorAll(".overlay *")].filter(each => {
    const [own, box] = [each, each.closest(".overlay")].map(e => e.getBoundingClientRect());
    return !each.closest("svg") && (own.right > box.right + 1 || own.bottom > box.bottom + 1);
}).map(each => each.outerHTML)"""
NOTE_TIMES = """() => {
    window.times = new Set();
    new MutationObserver(() => times.add(document.querySelector("time")?.textContent))
        .observe(document.body, {characterData: true, childList: true, subtree: true});
}"""


def test_the_index_leads_to_overlays_that_fit_and_equal_the_tables(tab, client, tables):
    ledger = [row for row in tables["ledger"] if row["minute"] == 6]
    gaps = [f"+{abs(row['gap_360']):,}" for row in tables["lane_gaps"]]
    picks = sorted((row for row in tables["draft"] if row["is_pick"]), key=lambda row: row["team"])
    truth = simulated().truth["tables"]
    chance = [row["radiant"] for row in truth["win_chance"] if row["time_s"] <= 360][-1]
    purses = [row for row in truth["player_states"] if row["time_s"] == 360]
    expected = {
        "draft": (".pick span", [hero(row["hero"]) for row in picks]),
        "lead": (".figure b", [f"+{abs(sum(row['gap_360'] for row in tables['lane_gaps'])):,}"]),
        "net-worth": ("li b", [f"{row['net_worth']:,}" for row in ledger]),
        "lanes": (".figure b", gaps),
        "win-chance": (".figure b", [f"{max(chance, 1 - chance):.0%}"]),
        "buybacks": ("li b", ["Yes" if row["can_buy_back"] else NO for row in purses]),
    }
    with opened(tab, client, "/overlay/?at=6:00") as page:
        expect(page.locator(".preview .overlay > *")).to_have_count(len(expected))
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


def test_the_index_keeps_its_delay_and_reads_it_as_it_is_typed(tab, client):
    with opened(tab, client, "/overlay/") as page:
        page.locator("#delay").fill("2m")
        expect(page.get_by_role("alert")).to_contain_text("That is no delay")
        expect(page.locator(".address").first).to_be_hidden()
        page.locator("#delay").fill("2:00")
        page.locator(".address").first.click()
        expect(page).to_have_url(re.compile(r"/overlay/draft\?delay=120$"))
        for come_back in page.go_back, page.reload:
            come_back()
            expect(page.locator(".address").first).to_contain_text("?delay=120")
        page.get_by_role("link", name="Back to the viewer").click()
        expect(page.locator("#overlays")).to_have_attribute("href", "/overlay/?delay=120")


def test_more_overlays_load_than_a_browser_has_connections(tab, client):
    addresses = [f"{client.base_url}overlay/net-worth?delay={delay}" for delay in range(7)]
    tab.goto(f"{client.base_url}no-such-page")
    tab.set_content("".join(f'<iframe src="{each}"></iframe>' for each in addresses))
    for at in range(len(addresses)):
        expect(tab.locator("iframe").nth(at).content_frame.locator("li")).to_have_count(10)
    tab.goto("about:blank")


def test_after_a_restart_an_overlay_is_hidden_until_it_has_the_present(tab):
    may_go_on = threading.Event()
    may_go_on.set()

    def hold_back(request):
        return request.name == "55/delta" and not may_go_on.wait(PATIENCE_S)

    with MockRelay(up_to(65), hold_back) as relay:
        with watching(relay.url) as first:
            present = clock(state(first)["time_s"])
            tab.goto(f"{first.base_url}overlay/net-worth")
            expect(tab.locator("time")).to_have_text(present)
        expect(tab.locator("time")).to_be_hidden()
        tab.evaluate(NOTE_TIMES)
        may_go_on.clear()
        with watching(relay.url, first.base_url.port):
            tab.wait_for_event("response", lambda each: each.ok and each.json()["players"])
            tab.wait_for_event("request")  # the page has dealt with that answer
            expect(tab.locator("time")).to_be_hidden()
            may_go_on.set()
            expect(tab.locator("time")).to_be_visible()
            assert tab.evaluate("[...times]") == [] and tab.locator("time").inner_text() == present
            tab.goto("about:blank")

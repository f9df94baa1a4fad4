"""The viewer, as Chromium shows them."""

import re
from collections import Counter
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import gem_stream as gs
from gem_stream.views import clock, hero
from tests.live.support import MockRelay, replay, served
from tests.many.support import small_match
from tests.pictures import png
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.report.test_page import FITS_WIDTH
from tests.simulated import simulated
from tests.web.support import log_with_a_gap, opened, state, up_to, watching

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")

IS_ON_TOP = """each => {
    const {x, y, width, height} = each.getBoundingClientRect();
    return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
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


def test_a_restart_keeps_the_moment_the_hero_and_the_playing(tab):
    with MockRelay(up_to(100)) as relay, ExitStack() as server:
        port = server.enter_context(watching(relay.url)).base_url.port

        def restart():
            server.close()
            expect(tab.locator("#status")).to_contain_text("The server is gone")
            server.enter_context(watching(relay.url, port))
            expect(tab.locator("body")).not_to_have_class("lost")

        tab.goto(f"http://127.0.0.1:{port}/?at=0:20&slot=3")
        expect(tab.locator("#clock")).to_have_text("0:20")
        relay.bodies = {k: v for k, v in relay.bodies.items() if not re.match(r"[1-9]/", k)}
        restart()  # the source now starts later, so that elapsed times differ
        tab.keyboard.press("ArrowRight")
        expect(tab).to_have_url(re.compile(r"\?at=0:25&slot=3$"))
        expect(tab.locator(".hero[data-chosen=true]")).to_have_attribute("data-slot", "3")
        tab.keyboard.press("Space")
        restart()
        expect(tab.locator("#clock")).to_have_text(re.compile(r"0:(2[6-9]|[3-5]\d)"))
        expect(tab.locator("#follow")).to_have_attribute("aria-pressed", "false")
        tab.goto("about:blank")


def test_a_moment_that_a_live_match_has_not_reached_opens_once_it_has(tab):
    relay = MockRelay(up_to(50))
    with relay, watching(relay.url) as client, opened(tab, client, "/?at=1:00") as page:
        expect(page.locator("#refusal")).to_contain_text("known only up to 0:")
        expect(page.locator(".hero")).to_have_count(10)
        relay.bodies = up_to(75)
        expect(page.locator("#refusal")).to_be_empty()
        expect(page.locator("#clock")).to_have_text("1:00")


def test_a_chosen_heros_wards_stand_out_and_tell_their_owner(tab, client):
    wards = [ward for ward in simulated().truth["tables"]["wards"] if ward["time_s"] <= 600]
    slot = next(ward["slot"] for ward in wards if (ward["end_s"] or 600) < 600)
    own = [ward for ward in wards if ward["slot"] == slot]
    standing = [ward for ward in wards if (ward["end_s"] or 601) > 600]
    with opened(tab, client, f"/?at=10:00&slot={slot}") as page:
        marks = page.locator(".mark[data-kind=observer], .mark[data-kind=sentry]")
        expect(page.locator(".trail")).to_have_count(1)
        assert Counter(marks.evaluate_all("all => all.map(mark => mark.dataset.whose)")) == Counter(
            "other" if ward not in own else "own" if ward in standing else "gone"
            for ward in wards
            if ward in own or ward in standing
        )
        told = set()
        page.locator("#overlays").press("Tab")
        for _ in range(page.locator(".mark[data-tells]").count()):
            label = page.locator(".mark:focus").get_attribute("aria-label")
            expect(page.locator("#caption")).to_have_text(label)
            told.add(label.removeprefix("Earlier: "))
            page.keyboard.press("ArrowDown")
        assert {f"{hero(w['hero'])}'s {w['kind']} ward" for w in own + standing} <= told


def test_the_help_opens_by_button_and_by_key_and_escape_closes_only_it(tab, client):
    with opened(tab, client, "/?at=10:00&slot=3") as page:
        expect(page.locator(".trail")).to_have_count(1)
        for open_help in page.locator("#ask").click, lambda: page.keyboard.press("?"):
            expect(page.locator("#help")).to_be_hidden()
            open_help()
            expect(page.locator("#help")).to_contain_text("observer ward", use_inner_text=True)
            expect(page.locator("#help")).to_be_visible()
            page.keyboard.press("Escape")
        expect(page.locator("#help")).to_be_hidden()
        expect(page.locator(".player[aria-pressed=true]")).to_have_count(1)


def test_first_blood_is_a_few_keys_away_and_the_feed_holds_still(tab, client, tables):
    first, second, *_ = (clock(kill["time_s"]) for kill in tables["kills"])
    with opened(tab, client, "/?at=10:00") as page:
        expect(page.locator("#clock")).to_have_text("10:00")
        stops = []
        while not page.locator(".pin:focus").count():
            page.keyboard.press("Tab")
            stops.append(page.evaluate("document.activeElement.closest('[id]').id"))
        assert len(stops) == len(set(stops)) <= 13
        page.keyboard.press("Enter")
        expect(page.locator("#clock")).to_have_text(first)
        expect(page.locator("#caption")).to_contain_text("First blood")
        page.locator("#speed").select_option("2")
        page.locator("#speed").press("ArrowRight")
        expect(page.locator("#clock")).not_to_have_text(first)
        page.keyboard.press("n")
        expect(page.locator("#clock")).to_have_text(second)
        expect(page.locator("#speed")).to_have_value("2")

        page.keyboard.press("End")
        expect(page.locator("#banner")).to_contain_text("wins")
        expect(page.locator("#clock")).to_have_text(clock(simulated().truth["match"]["duration_s"]))
        line = page.locator("#feed [data-kind=kill]").nth(3)
        line.scroll_into_view_if_needed()
        time, box = line.locator("time").text_content(), line.bounding_box()
        for act in line.dblclick, lambda: page.keyboard.press("Enter"):
            act()
            expect(page.locator("#clock")).to_have_text(time)
            assert page.locator("#feed :focus").bounding_box() == box
        death = page.locator(".mark[data-kind=death]").last
        assert death.evaluate(IS_ON_TOP)


def test_an_address_shows_the_lines_of_its_second(tab, client, tables):
    kill = next(row for row in tables["kills"] if row["time_s"] > 0 and row["time_s"] % 1)
    with opened(tab, client, f"/?at={clock(kill['time_s'])}") as page:
        expect(page.locator("#feed [data-kind=kill] time").first).to_have_text(
            clock(kill["time_s"])
        )


def test_a_phone_reaches_every_kill_and_keeps_the_map_in_view(browser, client, tables):
    phone = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    with phone, opened(phone, client, "/?at=10:00") as page:
        page.locator("#back").tap()
        expect(page.locator("#clock")).to_have_text("9:55")
        pins = page.locator(".pin")
        assert pins.count() < len(tables["kills"])
        assert page.locator(".pin, .span").evaluate_all(f"all => all.every({IS_ON_TOP})")
        goals = [pin.get_attribute("data-go").split() for pin in pins.all()]
        assert sum(map(len, goals)) == len(tables["kills"])
        shared = pins.nth(next(at for at, each in enumerate(goals) if len(each) > 1))
        for line in shared.get_attribute("aria-label").splitlines()[:2]:
            shared.press("Enter")
            expect(page.locator("#clock")).to_have_text(line.split()[0])
        page.locator(".span").first.tap()
        expect(page.locator("#caption")).to_contain_text(re.compile(r"a fight \d-\d"))
        for width, height in (390, 844), (844, 390):
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_function(FITS_WIDTH, arg=width)
            for each in page.locator(".player").last, page.locator("#feed button").first:
                each.evaluate("each => each.scrollIntoView()")
                each.tap()
                expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)
                own, footer = (page.locator(name).bounding_box() for name in ("#map", "footer"))
                assert any(
                    own[at] + own[to] <= footer[at] for at, to in (("x", "width"), ("y", "height"))
                )


def test_the_users_pictures_show_and_what_has_none_keeps_its_words(
    tab, client, tmp_path, monkeypatch
):
    player = state(client, at="10:00")["players"][0]
    name, item = player["hero"].removeprefix("npc_dota_hero_"), player["items"][0][5:]
    for place in f"heroes/icons/{name}", f"heroes/{name}", f"items/{item}", "map":
        (path := tmp_path / f"{place}.png").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png(len(place)))
    monkeypatch.setenv("GEM_STREAM_ART", str(tmp_path))
    with opened(tab, client, "/?at=10:00") as page:
        expect(page.locator(".hero image")).to_have_count(1)
        expect(page.locator(".hero text")).to_have_count(9)
        expect(page.locator(".ground image")).to_have_attribute("href", "/art/map")
        held = page.locator(".player").first.locator(".held")
        expect(held.locator("img")).to_have_attribute("alt", player["item_names"][0])
        expect(held.locator("span")).to_have_text(player["item_names"][1:])
        page.wait_for_function("() => [...document.images].every(each => each.naturalWidth)")
        page.goto(f"{client.base_url}overlay/?at=10:00")
        expect(page.locator(".ranking .badge img")).to_have_count(1)
        expect(page.locator(".pick img")).to_have_attribute(
            "src", f"/art/portraits/{player['hero']}"
        )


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


def test_names_and_the_feeds_lines_are_text(tab, tmp_path):
    names = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "&amp;", "W" * 120]
    path = small_match(tmp_path / "a.dem", 0, names=[*names, *"abcdef"])
    (tmp_path / "says.py").write_text(SAYS_MARKUP)
    says = f"{tmp_path / 'says.py'}:Says"
    with watching(path, more_reducers=[says]) as client, opened(tab, client) as page:
        expect(page.locator(".player .name")).to_have_text([*names, *"abcdef"])
        expect(page.locator("#feed")).to_contain_text("<img src=x onerror=alert(1)>")
        assert page.locator("body script, img").count() == 0
        assert page.locator(".health, .hero rect").count() == 0  # this match tells no health
        page.wait_for_function(FITS_WIDTH, arg=1280)


@needs_real_data
@pytest.mark.parametrize(
    ("path", "end", "lack"),
    [
        (REPLAY_2015, "50:29", "skips seconds at a time"),
        (REPLAY_2024, "-0:20", "stops before the horn"),
    ],
)
def test_the_real_replays_show_what_they_have_and_say_what_they_lack(tab, path, end, lack):
    with watching(path) as client, opened(tab, client) as page:
        expect(page.locator("#lacks")).to_contain_text(lack)
        page.keyboard.press("End")
        expect(page.locator("#clock")).to_have_text(end)
        expect(page.locator(".hero")).to_have_count(10)
        expect(page.locator("#turns .pick")).to_have_count(10)
        assert page.locator(".mark[data-kind=tower]").count() > 0
        picks = page.locator("#turns .pick")
        assert picks.evaluate_all("all => all.every(pick => pick.scrollWidth <= pick.clientWidth)")

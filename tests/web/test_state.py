"""The states of `watch`, against the simulation's script and real replays."""

import gzip
import json
import socket
import time
import webbrowser
from queue import Queue

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.engine.registry import WATCH_REDUCERS
from gem_stream.testing import check_laws
from gem_stream.web.viewer.server import Viewer
from tests.live.support import in_background, replay
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated
from tests.web.support import (
    PATIENCE_S,
    events,
    has_ended,
    log_with_a_gap,
    packet_ends,
    stalled_client,
    state,
    watching,
)

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")

BUILDINGS = "tower", "barracks", "ancient"


@pytest.fixture(scope="module")
def truth():
    return simulated().truth["tables"]


def where(rows, **equal):
    return [row for row in rows if equal.items() <= row.items()]


def by_slot(rows, *names):
    return {row["slot"]: [row[name] for name in names] for row in rows}


def is_during(row, start, time_s):
    return row[start] <= time_s and (row["end_s"] is None or time_s < row["end_s"])


@pytest.mark.parametrize("minute", [0, 1, 6, 10])
def test_a_minutes_state_is_the_scripts(client, truth, minute):
    time_s = 60 * minute
    now, ledger = state(client, at=f"{minute}:00"), where(truth["ledger"], minute=minute)
    figures = "hero", "net_worth", "last_hits", "denies"
    assert now["time_s"] == time_s and not now["paused"] and not now["over"]
    assert by_slot(now["players"], *figures) == by_slot(ledger, *figures)
    places = where(truth["positions"], time_s=time_s)
    assert by_slot(now["players"], "x", "y") == by_slot(places, "x", "y")
    purses, purse = (
        where(truth["player_states"], time_s=time_s),
        ("gold", "buyback_cost", "can_buy_back"),
    )
    assert by_slot(now["players"], *purse) == by_slot(purses, *purse)
    chances = [None] + [row["radiant"] for row in truth["win_chance"] if row["time_s"] <= time_s]
    assert now["win_chance"] == chances[-1]
    assert now["lead"] == sum(row["net_worth"] * (1 if row["slot"] < 5 else -1) for row in ledger)
    held = [
        r for r in where(truth["inventory"], place="inventory") if is_during(r, "start_s", time_s)
    ]
    assert sorted((p["slot"], item) for p in now["players"] for item in p["items"]) == sorted(
        (row["slot"], row["item"]) for row in held
    )
    wards = [(w["kind"], w["x"], w["y"]) for w in truth["wards"] if is_during(w, "time_s", time_s)]
    marks = [(m["kind"], m["x"], m["y"]) for m in now["marks"]]
    assert sorted(m for m in marks if m[0] in ("observer", "sentry")) == sorted(wards)
    fallen = [r for r in truth["objectives"] if r["kind"] in BUILDINGS and r["time_s"] <= time_s]
    assert sum(mark[0] in BUILDINGS for mark in marks) == 36 - len(fallen)


def test_a_kill_shows_from_its_own_packet_on(client, truth):
    for count, kill in enumerate(truth["kills"]):
        before, after = (state(client, at=f"{kill['time_s'] + d:.3f}") for d in (-0.01, 0))
        assert [len(where(each["feed"], kind="kill")) for each in (before, after)] == [
            count,
            count + 1,
        ]
        alive = state(client, at=f"{kill['time_s'] - 0.1:.3f}")  # a death may be logged late
        was, now = (each["players"][kill["victim_slot"]] for each in (alive, after))
        assert (was["alive"], now["alive"], now["deaths"] - was["deaths"]) == (True, False, 1)
        assert sum(after["score"].values()) == count + 1


def test_the_feed_has_each_moments_id_and_its_specific_kind(client, truth):
    feed = state(client)["feed"]
    assert len({each["id"] for each in feed}) == len(feed)
    kinds = [each["event"] for each in where(feed, kind="kill")]
    assert kinds == ["first_blood"] + ["kill"] * (len(truth["kills"]) - 1)
    taken = [row["kind"] for row in truth["objectives"] if row["kind"] not in ("glyph", "scan")]
    assert [each["event"] for each in where(feed, kind="objective")] == taken


def test_the_last_state_is_the_matchs_end(client, truth):
    last, match = state(client), simulated().truth["match"]
    names = "hero", "level", "kills", "deaths", "assists", "net_worth"
    assert by_slot(last["players"], *names) == by_slot(truth["scoreboard"], *names)
    assert last["score"] == {"radiant": match["radiant_score"], "dire": match["dire_score"]}
    assert last["time_s"] == pytest.approx(match["duration_s"], abs=0.002)
    assert last["curves"][0]["points"][-1][1] == last["time_s"]
    assert last["over"] and last["winner"] == {2: "radiant", 3: "dire"}[match["winner"]]
    assert last["source"] == {
        "status": "ended",
        "is_catching_up": False,
        "trouble": None,
        "warnings": [],
    }


def test_the_lanes_are_the_laning_reports(client, truth):
    lanes = {row["hero"]: row["lane"] for row in truth["hero_lanes"]}
    for time_s in 360, 600:
        now = state(client, at=time_s)
        assert {p["hero"]: p["lane"] for p in now["players"]} == lanes
        assert now["lane_leads"] == {r["lane"]: r[f"gap_{time_s}"] for r in truth["lane_gaps"]}


def test_the_draft_comes_turn_by_turn(client, truth):
    for turn in 0, 7, 23:
        taken = state(client, at=f"{truth['draft'][turn]['time_s']:.3f}")["picks_bans"]
        assert [(each["kind"] == "pick", each["side"]) for each in taken] == [
            (row["is_pick"], row["side"]) for row in truth["draft"][: turn + 1]
        ]


def test_a_pause_takes_its_time_and_stops_the_clock(client, truth):
    (pause,) = truth["pauses"]
    start = state(client, at=pause["time_s"])
    late, after = (
        state(client, elapsed=start["elapsed_s"] + pause["length_s"] + d) for d in (-1, 1)
    )
    assert [each["paused"] for each in (start, late, after)] == [True, True, False]
    assert late["time_s"] == start["time_s"] == pause["time_s"]
    assert after["time_s"] == pytest.approx(pause["time_s"] + 1, abs=0.1)


def test_a_chosen_heros_trail_and_dwell_are_of_its_time_alive(client, truth):
    slot = truth["kills"][0]["victim_slot"]
    chosen = state(client, at=600, slot=slot)["chosen"]
    dead = [(k["time_s"], k["dead_s"] or 600) for k in where(truth["kills"], victim_slot=slot)]
    own = [
        row
        for row in where(truth["positions"], slot=slot)
        if row["time_s"] <= 600 and not any(0 <= row["time_s"] - t < span for t, span in dead)
    ]
    assert chosen["trail"] == [[round(r["x"]), round(r["y"])] for r in own if r["time_s"] > 555]
    cell = chosen["cell"]
    cells = [(r["x"] // cell * cell, r["y"] // cell * cell) for r in own if r["time_s"] > 0]
    assert {(x, y): count for x, y, count in chosen["dwell"]} == {c: cells.count(c) for c in cells}
    assert len(cells) < 595


def test_a_lane_with_no_hero_has_no_lead(client):
    nows = [state(client, at=time_s) for time_s in range(-2, 40, 2)]
    leads = [
        (lane in {player.get("lane") for player in now["players"]}, lead is not None)
        for now in nows
        for lane, lead in now["lane_leads"].items()
    ]
    assert set(leads) == {(False, False), (True, True)}


def without_hindsight(value):
    """Before the horn, a live match knows no game time, or an estimate. Nor has it every key."""
    if isinstance(value, list):
        return list(map(without_hindsight, value))
    if not isinstance(value, dict):
        return value
    kept = {k: without_hindsight(v) for k, v in value.items() if k not in ("time_s", "source")}
    if "points" in kept:
        kept["points"] = [point[::2] for point in kept["points"]]
    return {key: each for key, each in kept.items() if each not in (None, {})}


def test_no_state_holds_anything_that_came_later(client, tmp_path):
    """A file that has not grown yet cannot tell what is to come, and gives the same states."""
    data, path, times = simulated().path.read_bytes(), tmp_path / "live.dem", []
    ends = packet_ends(data)
    ticks = [*range(30, 4500, 450), *range(4500, max(ends), 1410)]
    with path.open("wb", buffering=0) as file:
        file.write(data[: ends[ticks[0]]])
        with watching(path) as live, events(live) as until:
            for tick in ticks:
                file.write(data[file.tell() : ends[tick]])
                until(lambda now, tick=tick: (now["elapsed_s"] or 0) >= tick / 30)
                query = {"elapsed": f"{tick / 30 - 0.05:.3f}", "slot": 0}
                early, late = state(live, **query), state(client, **query)
                assert without_hindsight(early) == without_hindsight(late)
                times.append((early["time_s"], late["time_s"], len(early.get("picks_bans", ()))))
    assert any(early is None and 0 < turns < 24 for early, _, turns in times)
    before_the_horn = [(early, late) for early, late, _ in times if early and early < 0]
    assert before_the_horn and all(abs(early - late) < 0.1 for early, late in before_the_horn)


def test_a_delay_holds_back_the_moment_and_the_end():
    source, began = replay(), time.monotonic()
    with watching(source) as client:
        last = state(client)
        held = state(client, delay=200)
        assert (
            200 - (time.monotonic() - began) - 0.2 < last["elapsed_s"] - held["elapsed_s"] < 200.2
        )
        assert not held["over"] and held["winner"] is None and held["source"]["status"] == "live"
        assert held["players"] == state(client, elapsed=held["elapsed_s"])["players"]
        assert state(client, elapsed=last["elapsed_s"], delay=200)["winner"] is None
        assert client.get("/api/state?at=3:00&delay=200").status_code == 400
        assert state(client, delay=9000)["players"] == []
        silent_s = 200 + state(client, delay=200)["elapsed_s"] - last["elapsed_s"]
        with events(client, delay=f"{silent_s + 0.5:.1f}") as until:
            assert until(has_ended)[-1] == last


def test_a_speed_plays_a_stored_match_as_live_and_a_stalled_client_holds_nobody_up():
    with watching(replay(), speed=600) as client, stalled_client(client.base_url):
        with events(client) as until:
            came = [each for each in until(has_ended) if each["elapsed_s"] is not None]
        times = [each["elapsed_s"] for each in came]
        assert times == sorted(times) and came[-1] == state(client)
    with watching(replay(), speed=0.001) as client:
        now = state(client)
        assert now["elapsed_s"] < 1 and now["source"]["status"] == "live"
        assert client.get("/api/state?at=1:00").status_code == 400


def test_a_gap_is_told_and_gives_nothing_away(tmp_path_factory):
    log, start_s, end_s = log_with_a_gap(tmp_path_factory)
    truth = simulated(3).truth["tables"]
    with watching(log) as client:
        before, within, after = (
            state(client, at=f"{t:.3f}") for t in (start_s, end_s - 1, end_s + 1)
        )
    assert (before["gap"], after["gap"]) == (None, None) and "are missing" in within["gap"]
    assert within["players"] == before["players"]
    held = [
        r for r in where(truth["inventory"], place="inventory") if is_during(r, "start_s", start_s)
    ]
    assert held and sorted(
        (p["slot"], item) for p in within["players"] for item in p["items"]
    ) == sorted((row["slot"], row["item"]) for row in held)
    assert where(before["spans"], kind="gap") == [] and len(where(after["spans"], kind="gap")) == 1
    for now, time_s in (before, start_s), (within, start_s), (after, end_s + 1):
        wards = sorted(w["x"] for w in truth["wards"] if is_during(w, "time_s", time_s))
        assert sorted(m["x"] for m in now["marks"] if m["kind"] in ("observer", "sentry")) == wards
    assert any(start_s < ward["time_s"] < end_s for ward in truth["wards"])


@needs_real_data
def test_the_2015_replay_equals_another_parsers_snapshots():
    lines = (DATA / "replays" / "match-2015-snapshots.minutes.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["clock"] and row["state"] == 5]
    names = "hero", "net_worth", "level", "kills", "deaths", "assists", "last_hits"
    with watching(REPLAY_2015) as client:
        for clock in sorted({row["clock"] for row in rows if not row["paused"]})[::7]:
            now = state(client, at=f"{clock:.3f}")
            for row, player in zip(where(rows, clock=clock), now["players"], strict=True):
                assert [player[name] for name in names] == [row[name] for name in names]
                assert player["alive"] == (row["life_state"] == 0)
                assert (player["x"], player["y"]) == pytest.approx((row["x"], row["y"]), abs=0.01)
        assert client.get("/overlay/win-chance").is_success  # it is blank, and no error on air
    assert {player["can_buy_back"] for player in now["players"]} <= {None, False}
    lacks = " ".join(now["source"]["warnings"])
    assert "skips seconds at a time" in lacks and "no combat log" in lacks


@needs_real_data
def test_the_2024_replay_has_a_clock_and_heroes_before_the_horn():
    with gzip.open(DATA / "replays" / "sourcetv-2024.entities.jsonl.gz") as file:
        heroes = [e["fields"] for e in map(json.loads, file) if "Unit_Hero_" in e["class"]]
    with watching(REPLAY_2024) as client:
        last = state(client)
    assert -21 < last["time_s"] < -20 and len(last["picks_bans"]) == 26
    assert sorted((p["health"], p["max_health"]) for p in last["players"]) == sorted(
        (hero["m_iHealth"], hero["m_iMaxHealth"]) for hero in heroes
    )
    assert "stops before the horn" in " ".join(last["source"]["warnings"])


def test_the_viewers_own_reducers_keep_the_laws():
    own = [gs.load_reducer(name) for name in WATCH_REDUCERS if ":" in name]
    assert len(own) == 3
    check_laws(own, simulated(1).path, new_process=False)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/state?at=soon", 400, "Write it as 6:00"),
        ("/api/state?at=", 400, "is not a game time"),
        ("/api/state?at=99:00", 400, "known only up to 12:3"),
        ("/api/events?at=-99:00", 400, "starts at -2:"),
        ("/api/state?at=1&elapsed=1", 400, "not both"),
        ("/api/state?slot=10", 400, "a slot is 0 to 9"),
        ("/api/events?delay=nan", 400, "delay is seconds from 0"),
        ("/overlay/lead?delay=-5", 400, "delay is seconds from 0"),
        ("/overlay/lead?dealy=120", 400, "Did you mean delay?"),
        ("/api/events?Delay=120", 400, "Did you mean delay?"),
        ("/overlay/lead?delay_seconds=120", 400, "Did you mean delay?"),
        ("/overlay/?delaySeconds=120", 400, "Did you mean delay?"),
        ("/api/state?slot=1&amp;delay=120", 400, "no parameter 'amp;delay'"),
        ("/overlay/lead?lag=120", 400, "There are delay, at, elapsed and slot"),
        ("/api/events?120", 400, "no parameter '120'"),
        ("/overlay/lead?delay=120&delay=0", 400, "delay is given twice"),
        ("/?delay_s=120", 400, "Did you mean delay?"),
        ("/?utm_source=chat", 200, "<!doctype html>"),
        ("/art/icons/..%2F..%2Fmap", 404, "no such picture"),
        ("/?delay=2m", 400, "delay is seconds from 0"),
        ("/overlay/?at=99:00", 400, "known only up to 12:3"),
        ("/overlay/gold", 404, "draft, lead, net-worth, lanes"),
        ("/static/routes.py", 404, "no such file"),
        ("/static/..%2Froutes.py", 404, "Not Found"),
        ("/static/..%5Croutes.py", 404, "no such file"),
    ],
)
def test_a_bad_request_is_told_why(client, path, status, words):
    answer = client.get(path)
    assert answer.status_code == status and words in answer.text


def test_it_changes_nothing_and_answers_only_to_its_own_name(client):
    assert {client.request(m, "/api/state").status_code for m in ("POST", "PUT", "DELETE")} == {405}
    port = client.base_url.port
    for host, status in {
        f"localhost:{port}": 200,
        "LOCALHOST": 200,
        f"example.test:{port}": 400,
        "localhost.example.test": 400,
        "localhost:1@example.test": 400,
        f"192.0.2.1:{port}": 400,
    }.items():
        for path in "/", "/api/state":
            assert client.get(path, headers={"Host": host}).status_code == status, host
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_the_command_refuses_what_it_cannot_do(tmp_path, capsys):
    (tmp_path / "notes.dem").write_text("no replay")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, code, words in [
            ((replay(), "--port", taken.getsockname()[1]), 2, "With --port 0"),
            ((replay(), "--speed", 0), 2, "above 0"),
            ((tmp_path / "none.dem",), 3, "does not exist"),
            ((tmp_path,), 3, "is a folder"),
            ((tmp_path / "notes.dem",), 3, "notes.dem"),
        ]:
            assert main(["watch", "--no-browser", "--port", "0", *map(str, arguments)]) == code
            assert words in capsys.readouterr().err


@pytest.mark.parametrize("command", ["watch", "demo"])
def test_the_command_prints_its_url_and_opens_it(command, monkeypatch, capsys):
    opened, viewers, run = Queue(), Queue(), Viewer.run
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(Viewer, "run", lambda self, *a: (viewers.put(self), run(self, *a)))
    monkeypatch.setattr(
        "gem_stream.simulator.simulate.write_sample",
        lambda path, minutes: path.write_bytes(replay().read_bytes()),
    )
    arguments = [str(replay()), "--port", "0"] if command == "watch" else ["--watch"]
    with in_background(main, [command, *arguments]):
        viewer = viewers.get(timeout=PATIENCE_S)
        try:
            url = opened.get(timeout=PATIENCE_S)
        finally:
            viewer.stop()
    assert url.startswith("http://127.0.0.1:") and capsys.readouterr().out == f"{url}\n"

"""The source `gsi:` over HTTP, in a tail and in the viewer."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.limits import MAX_POST_BYTES
from tests.gsi.support import MENU, TOKEN, Client, body, of, real_sequence, rows
from tests.live.support import PATIENCE_S
from tests.real_data import needs_real_data
from tests.web.support import events, watching


@pytest.fixture
def client():
    with Client() as client:
        yield client


def tailed(client, send, *reducers, **options):
    """The last update of a tail, to which `send` posts."""
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(send)
        *_, last = gs.tail(client.source, *reducers, **{"idle_timeout": PATIENCE_S} | options)
        sent.result()
    return last


def test_a_refused_post_changes_nothing_and_the_match_goes_on(client, capfd):
    wrong_type = body(500)
    of(wrong_type, "player", 3)["net_worth"] = TOKEN
    refused = [
        (403, body(500, auth={"token": "another"})),
        (403, body(500, auth={"token": "é"})),
        (403, body(500, auth=None)),
        (403, body(500, auth={"token": 5}, map=[])),
        (400, wrong_type),
        (400, body(500, map={"clock_time": 1e30})),
        *((400, each) for each in (b"", b"<html>", b"[]", b"\xff\xfe", b'{"a":' + b"[" * 100_000)),
        (413, body(500, wearables=" " * MAX_POST_BYTES)),
    ]

    def send():
        client.send_all([body(10)])
        answers = [client.send_body(each) for _, each in refused]
        answers += client.get("/").status_code, client.post("/", content=iter([])).status_code
        told = client.post("/", json=wrong_type).text
        client.send_all([body(11, state="POST_GAME", of_a_later_patch={"map": 1})])
        assert answers == [*(status for status, _ in refused), 405, 411]
        assert "net_worth" in told and TOKEN not in told

    last = tailed(client, send, "scoreboard")
    assert last.match.complete and last.match.time_s == 11
    assert set(rows(last.tables()["scoreboard"], "net_worth")) == {(611,)}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("later", "time_s", "problem"),
    [
        ([MENU, body(101), body(102, state="POST_GAME")], 102, None),
        ([MENU, body(150), body(151, state="POST_GAME")], 151, "posted nothing of it"),
        ([body(0, state="INIT"), body(3), body(101, state="POST_GAME")], 101, None),
        ([body(101, match_id=8)], 100, "another match"),
        ([MENU, body(3)], 100, "another match"),
    ],
    ids=["the menu", "a reconnect", "a seek", "another match", "the same from its start"],
)
def test_how_a_match_goes_on_or_ends(client, later, time_s, problem):
    match = tailed(client, lambda: client.send_all([MENU, body(100), *later]), "draft").match
    assert (match.match_id, match.time_s) == (7, time_s)
    assert [problem in loss for loss in match.losses] == [True] * bool(problem)


def test_silence_says_what_to_check(client):
    with pytest.raises(gs.SourceError, match=f"{client.port}/. Check .* -gamestateintegration"):
        list(gs.tail(client.source, "draft", idle_timeout=0.1))


def test_a_restart_keeps_the_clock_though_the_posts_waver(client, tmp_path):
    files = {"record": tmp_path / "a.gemlog", "checkpoint": tmp_path / "a.checkpoint"}
    tailed(client, lambda: client.send_all([body(10), body(0, match_id=8)]), "ledger", **files)
    again = [body(9, wall_s=10), body(10), body(11, state="POST_GAME")]
    for each in again:
        each["map"]["game_time"] += 1
    match = tailed(client, lambda: client.send_all(again), "ledger", **files).match
    assert (match.facts.horn_s, match.time_s, len(match.gaps)) == (200, 11, 1)


@pytest.mark.parametrize("command", [["tail"], ["watch", "--port", "0", "--no-browser"]])
def test_a_port_that_is_taken_or_mistyped_names_the_remedy(command, capsys):
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        assert main([*command, f"gsi:{taken.getsockname()[1]}"]) == 2
    assert "gsi-setup --port N" in capsys.readouterr().err
    assert main([*command, "gsi:70000"]) == 2
    assert "names no port" in capsys.readouterr().err


def test_the_viewer_says_what_to_check_and_goes_on_to_the_next_match(client):
    def trouble_has(words):
        return lambda state: words in (state["source"]["trouble"] or "")

    with watching(client.source) as viewer, events(viewer) as until:
        until(trouble_has("-gamestateintegration"))
        assert client.send_body(body(5, auth={})) == 403
        until(trouble_has("another token"))
        client.send_all([MENU])
        until(trouble_has("shows no match"))
        client.send_all([*map(body, range(100, 105)), *[body(105, state="POST_GAME")] * 3, MENU])
        ended = until(lambda state: state["source"]["status"] == "ended")[-1]
        assert (ended["winner"], ended["time_s"], ended["source"]["trouble"]) == ("dire", 105, None)
        client.send_all([body(20, match_id=8), body(21, match_id=8)])
        states = until(lambda state: state["time_s"] == 21)
    assert {(each["match"]["match_id"], each["over"]) for each in states} <= {(7, True), (8, False)}
    assert states[-1]["players"][0]["net_worth"] == 621 and states[-1]["elapsed_s"] < 2


@needs_real_data
def test_real_players_posts_end_and_change_their_match(client):
    first, second = map(real_sequence, ("player-2019-whole-match", "player-2026-menu-to-horn"))
    with watching(client.source) as viewer, events(viewer) as until:
        client.send_all(first[30:38] + first[580:592])
        ended = until(lambda state: state["over"])[-1]
        client.send_all(second[:8] + second[195:215])
        last = until(lambda state: state["time_s"] == second[214]["map"]["clock_time"])[-1]
    assert (ended["match"]["match_id"], ended["winner"], ended["time_s"]) == (
        5177343761,
        "dire",
        2473,
    )
    assert last["match"]["match_id"] == 8680567072 and len(last["players"]) == 1
    assert "a player's own client" in last["source"]["warnings"][0]

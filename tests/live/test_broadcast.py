"""The real client, against relays that misbehave."""

import gzip
import logging
import math
import socket
import threading
import time

import pytest

import gem_stream as gs
from gem_stream.limits import MAX_BODY_BYTES
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.sources.broadcast import read_body, write_frame
from gem_stream.sources.relay import SECRET_VARIABLE
from tests.fuzz.broadcast import run_case
from tests.live.support import (
    MINUTES,
    PATIENCE_S,
    MockRelay,
    analyze,
    analyze_partial,
    bodies,
    cut_up,
    expected,
    fulls,
    last_update,
    without_ticks,
)
from tests.simulated import simulated

pytestmark = pytest.mark.usefixtures("clock")

SECRET = "s3cr3t-of-the-crew"
GZIPPED = {"Content-Encoding": "gzip"}


def assert_whole(result):
    assert result["match"]["complete"]
    assert without_ticks(result) == without_ticks(expected())


def net_worths(rows):
    return {(row["slot"], row.get("minute")): row["net_worth"] for row in rows}


def assert_recovered(result, cause):
    """The totals are the script's, and so is each minute that is not null."""
    truth = simulated(MINUTES).truth["tables"]
    assert not result["match"]["complete"] and result["match"]["over"]
    assert any(cause in warning for warning in result["warnings"])
    assert net_worths(result["tables"]["totals"]) == net_worths(truth["totals"])
    read, true = net_worths(result["tables"]["ledger"]), net_worths(truth["ledger"])
    assert all(worth in (None, true[key]) for key, worth in read.items())
    return {minute for slot, minute in true if read.get((slot, minute)) is None}


def half_sent(request):
    body = request.server.bodies[request.name]
    request.close_connection = True
    return request.answer(200, body[: len(body) // 2], {"Content-Length": len(body)})


def stalled(request):
    request.answer(200, b"\7", {"Content-Length": 1000})
    request.close_connection = True
    request.rfile.read(1)  # until the client hangs up
    return True


TROUBLES = {
    "404": lambda request: request.answer(404),
    "429": lambda request: request.answer(429, headers={"Retry-After": "0"}),
    "500": lambda request: request.answer(500),
    "503": lambda request: request.answer(503, headers={"Retry-After": "soon"}),
    "empty": lambda request: request.answer(200),
    "zeros": lambda request: request.answer(200, bytes(4096)),
    "half sent": half_sent,
    "half a frame": lambda r: r.answer(200, r.server.bodies[r.name][:-3]),
    "half a gzip": lambda r: r.answer(200, gzip.compress(r.server.bodies[r.name])[:-9], GZIPPED),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_passing_trouble_loses_nothing(trouble):
    def interfere(request):
        is_hit = request.name in ("0/start", "1/full", "30/delta") and request.attempt <= 2
        return is_hit and TROUBLES[trouble](request)

    with MockRelay(bodies(), interfere) as relay:
        assert_whole(analyze(relay.url))
        assert relay.asked["30/delta"] == 3


def test_a_stalled_body_is_asked_for_again():
    with MockRelay(
        bodies(), lambda r: (r.name, r.attempt) == ("30/delta", 1) and stalled(r)
    ) as relay:
        assert_whole(last_update(relay.url, idle_timeout=3))


@pytest.mark.parametrize("times", [1, 3])
def test_zeros_of_the_length_of_a_stop_do_not_end_a_broadcast_that_goes_on(times):
    def interfere(request):
        is_hit = request.name in ("1/full", "30/delta") and request.attempt <= times
        is_newest = times == 1 and request.name == "31/delta" and relay.asked["30/delta"] == 1
        return (is_hit and request.answer(200, bytes(6))) or (is_newest and request.answer(404))

    with MockRelay(bodies(), interfere) as relay:
        assert_whole(analyze(relay.url))


def test_headers_that_drip_are_a_stall():
    def drip(request):
        request.wfile.write(b"HTTP/1.1 410 Gone\r\nX-Slow: ")
        for _ in range(1000):
            request.wfile.write(b"a")
            time.sleep(0.02)
        return request.wfile.write(b"\r\n\r\n")

    with MockRelay({}, drip) as relay, pytest.raises(gs.SourceError, match="stalls"):
        last_update(relay.url, idle_timeout=0.3)


def test_a_404_that_a_cache_holds_is_bypassed():
    def cache(request):
        return request.name == "30/delta" and not request.query and request.answer(404)

    with MockRelay(bodies(), cache) as relay:
        assert_whole(last_update(relay.url))


def test_a_fragment_that_the_relay_says_it_has_is_waited_for():
    held = fulls(bodies())[2]

    def cache(request):
        is_cached = request.name == f"{held}/delta" and relay.asked["sync"] < 8
        return is_cached and request.answer(404)

    with MockRelay(bodies(), cache) as relay:
        assert_whole(last_update(relay.url))


def test_a_relay_that_ignores_the_fragment_in_sync_is_read_from_the_first():
    with MockRelay(bodies(), fragment=fulls(bodies())[-1]) as relay:
        assert_whole(analyze(relay.url))


def test_retry_after_is_heeded_and_a_relay_that_is_not_ready_is_waited_for(clock):
    times = []

    def interfere(request):
        times.append(clock.now_s)
        if request.name == "sync" and request.attempt < 4:
            is_first = request.attempt == 1
            return (
                request.answer(429, headers={"Retry-After": 1}) if is_first else request.answer(405)
            )

    with MockRelay(bodies(), interfere) as relay:
        assert_whole(analyze(relay.url))
    assert times[1] - times[0] >= 1


def test_a_late_join_has_the_totals_and_no_earlier_minutes():
    first = fulls(bodies())[-2]
    late = {p: b for p, b in bodies().items() if not 0 < int(p.split("/")[0]) < first}
    with MockRelay(late) as relay:
        result = analyze(relay.url)
    truth = simulated(MINUTES).truth["tables"]
    assert net_worths(result["tables"]["totals"]) == net_worths(truth["totals"])
    known = {key: worth for key, worth in net_worths(result["tables"]["ledger"]).items() if worth}
    assert (0, 0) not in known
    assert known and known.items() <= net_worths(truth["ledger"]).items()
    assert result["tables"]["players"] == expected()["tables"]["players"]
    assert result["warnings"] != expected()["warnings"]


@pytest.mark.parametrize("status", [404, 500])
def test_a_lost_fragment_is_a_gap_up_to_the_next_full_one(status):
    lost = fulls(bodies())[-3] + 1
    with MockRelay(bodies(), lambda r: r.name == f"{lost}/delta" and r.answer(status)) as relay:
        result = last_update(relay.url)
    assert len(assert_recovered(result, f"fragment {lost}/delta")) == 1


@pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")
def test_a_delta_that_skips_packets_is_a_gap_and_later_names_are_right():
    held = bodies()
    lost = fulls(held)[-3] + 1
    held[f"{lost}/delta"] = held[f"{lost + 1}/delta"]

    def deaths(source):
        return [(e.raw_s, e.target, e.attacker) for e in gs.open(source).events(kinds="combat")]

    with MockRelay(held) as relay:
        assert_recovered(analyze(relay.url), "are missing")
        (gap,) = gs.open(relay.url).events(kinds="gap")
        heard = deaths(relay.url)
    entries = deaths(simulated(MINUTES).path)
    assert heard == [each for each in entries if not gap.from_raw_s < each[0] <= gap.raw_s]
    assert heard[-1][0] > gap.raw_s


def test_a_new_signup_is_joined_from_its_start():
    signup = fulls(bodies())[-2]

    def interfere(request):
        if (request.name, request.attempt) == (f"{signup - 3}/delta", 1):
            old = request.server.bodies
            kept = {p: b for p, b in old.items() if int(p.split("/")[0]) >= signup}
            request.server.bodies = kept | {f"{signup}/start": old["0/start"]}
            request.server.sync = {"signup_fragment": signup}

    with MockRelay(bodies(), interfere) as relay:
        assert_recovered(last_update(relay.url), "started anew")
        assert relay.asked[f"{signup}/start"] == 1


def test_a_new_signup_that_lies_behind_us_repeats_nothing():
    signup, late = fulls(bodies())[1], fulls(bodies())[-1]

    def interfere(request):
        if request.name == f"{late}/delta" and not request.server.asked[f"{signup}/start"]:
            old = bodies()
            kept = {p: b for p, b in old.items() if int(p.split("/")[0]) >= signup}
            request.server.bodies = kept | {f"{signup}/start": old["0/start"]}
            request.server.sync = {"signup_fragment": signup}
            return request.answer(404)

    with MockRelay(bodies(), interfere) as relay:
        result = last_update(relay.url)
        assert relay.asked[f"{signup}/start"] == 1
    assert without_ticks(result) == without_ticks(expected())
    assert result["match"]["complete"]


def test_another_match_is_not_folded_into_this_one():
    other = cut_up(simulated(1, seed=1).path.read_bytes(), signup=1)

    def interfere(request):
        if request.name == "50/delta":
            request.server.bodies = {p: b for p, b in other.items() if p != "50/delta"}
            request.server.sync = {"signup_fragment": 1}

    with MockRelay(bodies(), interfere) as relay:
        result = last_update(relay.url)
    assert any("another match" in warning for warning in result["warnings"])
    assert result["match"]["match_id"] == expected()["match"]["match_id"]


def test_a_broadcast_without_a_combat_log_still_ends_and_warns():
    match = Match(ReplayWriter(combat_log=False))
    match.run(seconds=2)
    match.horn()
    match.set_ledger(3, m_iNetWorth=777)
    match.run(seconds=65, ticks=30)
    match.end(winner=3)
    with MockRelay(cut_up(match.writer.to_bytes())) as relay:
        result = analyze(relay.url)
    assert result["match"]["complete"] and result["match"]["winner"] == 3
    assert net_worths(result["tables"]["ledger"])[3, 1] == 777
    assert any("no combat log" in warning for warning in result["warnings"])


def test_a_broadcast_that_never_stops_ends_with_the_result_so_far():
    held = {p: b for p, b in bodies().items() if int(p.split("/")[0]) < 70}
    with MockRelay(held) as relay:
        result = last_update(relay.url)
    assert not result["match"]["complete"]
    assert "silent for 180 s" in result["warnings"][0]
    assert len(result["tables"]["draft"]) == 24


@pytest.mark.parametrize("is_rejoined", [False, True])
def test_an_event_that_waits_for_its_name_is_given_when_the_fragments_break_off(is_rejoined):
    match = Match(ReplayWriter(full_packet_ticks=300))
    match.run(seconds=1)
    match.writer.combat("DAMAGE", inflictor="new_spell")
    names = match.writer.table("CombatLogNames")
    changed, names.changed = names.changed, set()
    match.advance(100)
    match.advance()
    names.changed = changed
    match.run(seconds=11)
    held = cut_up(match.writer.to_bytes())
    del held["2/delta"]
    kept = {p: b for p, b in held.items() if is_rejoined or int(p.split("/")[0]) < 2}
    with MockRelay(kept) as relay, pytest.warns(gs.ResultWarning):
        events = list(gs.open(relay.url).events(kinds=["combat", "gap"], combat="DAMAGE"))
    assert [event.kind for event in events] == ["combat", "gap"][: 1 + is_rejoined]
    assert events[0].inflictor is None


def test_a_token_redirect_and_numbers_as_strings():
    def interfere(request):
        request.name = request.name.removeprefix("s1t2/") if "/" in request.name else "sync"

    sync = {"token_redirect": "s1t2/", "fragment": "1", "signup_fragment": 0.0}
    with MockRelay(bodies(), interfere, **sync) as relay:
        assert_whole(analyze(relay.url + "/"))
        assert all(name == "sync" or name.startswith("s1t2/") for name in relay.asked)


def test_the_secret_goes_to_the_relay_alone(monkeypatch, caplog):
    monkeypatch.setenv(SECRET_VARIABLE, SECRET)
    caplog.set_level(logging.DEBUG, "httpx")
    caplog.set_level(logging.DEBUG, "httpcore")

    def interfere(request):
        location = {"Location": f"{cache.url}/{request.name}"}
        return request.name.startswith("1/") and request.answer(302, headers=location)

    with MockRelay(bodies()) as cache, MockRelay(bodies(), interfere) as relay:
        assert_whole(analyze(relay.url))
    assert (relay.secrets, cache.secrets) == ({SECRET}, {None})
    assert caplog.text and SECRET not in caplog.text


REFUSALS = {
    "refuses the secret": lambda r: r.answer(403, SECRET.encode()),
    "no broadcast is here.*404": lambda r: r.answer(404),
    "this is no broadcast": lambda r: r.answer(200, b"<html>Welcome</html>"),
    "version 4": lambda r: r.answer(200, b'{"fragment":1,"signup_fragment":0,"protocol":4}'),
    "redirects more than": lambda r: r.answer(302, headers={"Location": "/match/sync"}),
    "410 Gone": lambda r: r.answer(410),
    "silent for 180 s.*503": lambda r: r.answer(503),
    "past the size limit": lambda r: r.answer(200, headers={"Content-Length": 1 << 40}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_source_that_cannot_be_read_says_why(cause, monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, SECRET)
    with MockRelay({}, REFUSALS[cause]) as relay, pytest.raises(gs.SourceError, match=cause) as got:
        last_update(relay.url.replace("//", f"//crew:{SECRET}@") + f"?key={SECRET}")
    assert relay.url in str(got.value) and SECRET not in str(got.value)


def test_a_closed_port_a_bad_url_and_a_bad_secret(monkeypatch):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(gs.SourceError, match="no broadcast is here"):
            last_update(f"http://127.0.0.1:{held.getsockname()[1]}/match")
    for url in "http://", "http://127.0.0.1:port/", "http://127.0.0.1:99999/":
        with pytest.raises(gs.SourceError, match="malformed"):
            gs.open(url)
    monkeypatch.setenv(SECRET_VARIABLE, f"{SECRET}\nmore")
    with MockRelay({}) as relay, pytest.raises(gs.UsageError) as got:
        analyze(relay.url)
    assert SECRET not in str(got.value)


def test_a_gzip_bomb_in_mid_match_leaves_the_result_so_far():
    bomb = gzip.compress(bytes(MAX_BODY_BYTES + 1), 1)
    with MockRelay(
        bodies(), lambda r: r.name == "70/delta" and r.answer(200, bomb, GZIPPED)
    ) as relay:
        result = analyze_partial(relay.url)
    assert "past the size limit" in result["warnings"][0]
    assert len(result["tables"]["draft"]) == 24


def test_leaving_the_loop_ends_the_reading_thread():
    held = {p: b for p, b in bodies().items() if int(p.split("/")[0]) < 5}
    with MockRelay(held) as relay:
        updates = gs.tail(relay.url, idle_timeout=math.inf)
        next(updates)
        updates.close()
    for thread in threading.enumerate():
        if thread.name == "gem-stream tail":
            thread.join(PATIENCE_S)
            assert not thread.is_alive()


def test_the_framing_by_hand():
    body = bytes.fromhex("07 2c010000 00 02000000 abcd  00 00000000 00")
    assert read_body(body).rows == [(7, 300, 10, 12), (0, 0, 18, 18)]
    assert write_frame(7, 300, b"\xab\xcd") + write_frame(0, 0) == body


def test_fuzz():
    for seed in range(150):
        run_case(seed)

"""What `watch` tells of a live source that is late, behind, silent or back."""

import bz2
import os
from contextlib import closing

import pytest

import gem_stream as gs
from gem_stream.sources.broadcast import read_body
from tests.live.support import MockRelay, replay
from tests.stream.scripted import scripted
from tests.web.support import events, has_ended, packet_ends, state, up_to, watching

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")


def has_status(status):
    return lambda now: now["source"]["status"] == status


def is_present(now):
    return not now["source"]["is_catching_up"]


def test_a_relay_that_comes_late_is_waited_for_and_its_past_is_never_live(monkeypatch):
    monkeypatch.setattr("gem_stream.sources.fragments._CHECK_EVERY_S", 0.2)
    relay = MockRelay({}, lambda request: not relay.bodies and request.answer(404))
    with relay, watching(relay.url) as client, events(client) as until:
        early = until(lambda now: "no broadcast is here" in (now["source"]["trouble"] or ""))
        assert has_status("waiting")(early[-1]) and has_status("waiting")(state(client))
        relay.bodies = up_to(60)
        *past, present = until(is_present)
    assert has_status("live")(present) and present["elapsed_s"] == pytest.approx(180, abs=0.2)
    assert any(each["players"] for each in past) and not any(map(has_status("live"), past))


def test_a_fragment_that_is_missing_from_the_past_is_not_the_present():
    held = up_to(60)
    missing = held.pop("20/delta")
    last_tick = read_body(held["60/delta"]).rows[-1][1]
    with MockRelay(held, maxtick=last_tick) as relay, watching(relay.url) as client:
        stuck = state(client)
        assert has_status("waiting")(stuck) and not is_present(stuck)
        with events(client) as until:
            held["20/delta"] = missing
            assert until(is_present)[-1]["elapsed_s"] == pytest.approx(180, abs=0.2)


def test_an_unfinished_file_is_waited_for_however_old_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", 0.2)
    data, path = replay().read_bytes(), tmp_path / "live.dem"
    with path.open("wb", buffering=0) as file:
        file.write(data[: packet_ends(data)[6000]])
        os.utime(path, (0, 0))
        with watching(path) as client, events(client) as until:
            silent = until(lambda now: has_status("waiting")(now) or has_ended(now))[-1]
            assert is_present(silent) and "is not growing" in silent["source"]["trouble"]
            assert has_status("live")(state(client, delay=180))
            file.write(data[file.tell() :])
            assert until(has_ended)[-1]["source"]["trouble"] is None


def test_a_file_with_half_a_sign_on_says_what_it_waits_for(tmp_path, monkeypatch):
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", 0.2)
    (path := tmp_path / "live.dem").write_bytes(replay().read_bytes()[:60])
    with watching(path) as client, events(client) as until:
        assert (
            "is not growing" in until(lambda now: now["source"]["trouble"])[-1]["source"]["trouble"]
        )


@pytest.mark.parametrize("kind", ["replay", "log"])
@pytest.mark.parametrize("size", [0, 3, 9, 30])
def test_a_file_that_is_only_begun_is_waited_for(kind, size, tmp_path):
    (whole := tmp_path / "replay").write_bytes(scripted())
    gs.record(whole, tmp_path / "log")
    data, path = (tmp_path / kind).read_bytes(), tmp_path / "live"
    with path.open("wb", buffering=0) as file:
        file.write(data[:size])
        with watching(path) as client, events(client) as until:
            assert until(has_status("waiting"))[-1]["players"] == []
            file.write(data[size:])
            last = until(has_ended)[-1]
    assert last["source"]["trouble"] is None and last["elapsed_s"] > 0


def test_a_short_file_that_cannot_become_a_match_is_refused(tmp_path):
    (path := tmp_path / "a.dem").write_text("Not found")
    with pytest.raises(gs.SourceError, match="is text"), watching(path):
        pass


def test_a_log_whose_tail_was_stopped_goes_on_when_the_tail_does(tmp_path):
    data, live, log = replay().read_bytes(), tmp_path / "live.dem", tmp_path / "a.gemlog"
    live.write_bytes(data[: packet_ends(data)[6000]])
    with closing(gs.tail(live, "draft", record=log)) as updates:
        next(each for each in updates if not each.is_catching_up)
    with watching(log) as client, events(client) as until:
        assert "stopped" in until(has_ended)[-1]["source"]["trouble"]
        list(gs.tail(replay(), "draft", record=log))
        last = until(lambda now: has_ended(now) and now["over"])[-1]
    assert last["source"]["trouble"] is None and last["winner"]


def test_a_cut_archive_ends_at_once(tmp_path):
    (path := tmp_path / "cut.dem.bz2").write_bytes(bz2.compress(scripted()[:-200]))
    with watching(path) as client:
        last = state(client)
    assert has_ended(last) and "cut short" in last["source"]["trouble"]


def test_what_piled_up_during_a_silence_is_not_replayed(monkeypatch):
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", 0.2)
    monkeypatch.setattr("gem_stream.live.feed.Throttle.is_due", True)
    relay = MockRelay(up_to(5))
    with relay, watching(relay.url) as client, events(client) as until:
        before = until(has_status("waiting"))[-1]["elapsed_s"]
        relay.bodies = up_to(20)
        after = until(lambda now: now["elapsed_s"] != before)[-1]["elapsed_s"]
    assert (before, after) == pytest.approx((15, 60), abs=0.2)

"""What `watch` tells of a live source that is late, behind, silent or back."""

import pytest

from gem_stream.sources.broadcast import read_body
from tests.live.support import MockRelay, replay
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


def test_a_silent_file_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", 0.2)
    monkeypatch.setattr("gem_stream.web.viewer.reader._age_of_file", lambda _: 0)
    monkeypatch.setattr("gem_stream.web.viewer.reader.IDLE_TIMEOUT_S", 0.1)
    data, path = replay().read_bytes(), tmp_path / "live.dem"
    with path.open("wb", buffering=0) as file:
        file.write(data[: packet_ends(data)[6000]])
        with watching(path) as client, events(client) as until:
            silent = until(lambda now: has_status("waiting")(now) or has_ended(now))[-1]
            assert (
                is_present(silent) and silent["source"]["trouble"] == "the source has gone silent"
            )
            assert has_status("live")(state(client, delay=180))
            file.write(data[file.tell() :])
            assert until(has_ended)[-1]["source"]["trouble"] is None


def test_what_piled_up_during_a_silence_is_not_replayed(monkeypatch):
    monkeypatch.setattr("gem_stream.live.feed._SILENT_S", 0.2)
    monkeypatch.setattr("gem_stream.live.feed.Throttle.is_due", True)
    relay = MockRelay(up_to(5))
    with relay, watching(relay.url) as client, events(client) as until:
        before = until(has_status("waiting"))[-1]["elapsed_s"]
        relay.bodies = up_to(20)
        after = until(lambda now: now["elapsed_s"] != before)[-1]["elapsed_s"]
    assert (before, after) == pytest.approx((15, 60), abs=0.2)

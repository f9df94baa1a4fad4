"""The real server, with the real client."""

import socket
import time

import httpx
import pytest

import gem_stream as gs
from gem_stream.cli.app import main
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.sources.broadcast import read_body
from gem_stream.web.broadcast.playback import Playback
from tests.live.support import (
    MockRelay,
    analyze,
    cut_up,
    expected,
    fulls,
    reducers,
    replay,
    served,
    without_ticks,
)
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data


@pytest.fixture(scope="module")
def url():
    with served(replay()) as url:
        yield url


def test_a_broadcast_and_its_log_give_the_replays_tables(url, tmp_path):
    gs.record(url, tmp_path / "match.gemlog")
    for source in url, tmp_path / "match.gemlog", url.removesuffix("/match"):
        result = analyze(source)
        assert without_ticks(result) == without_ticks(expected())
        assert result["match"] == expected()["match"] | {"build": None, "end_time": None}


@needs_real_data
@pytest.mark.parametrize("path", [REPLAY_2024, REPLAY_2015])
def test_real_replays_give_the_same_tables_when_served(path):
    with served(path) as url:
        assert without_ticks(analyze(url)) == without_ticks(analyze(path))


def test_it_answers_as_a_relay_does(url):
    with httpx.Client(base_url=url, trust_env=False) as client:
        first = client.get("sync?fragment=1").json()
        assert (first["fragment"], first["protocol"], first["tps"]) == (1, 5, 30)
        later = client.get("sync?fragment=2").json()
        assert later["tick"] - first["tick"] == 60 * 30
        assert later["endtick"] - later["tick"] == 3 * 30
        assert client.get("sync").json()["endtick"] <= first["maxtick"] - 6 * 3 * 30
        delta = client.get(f"{later['fragment']}/delta")
        assert delta.headers["Content-Encoding"] == "gzip"
        assert read_body(delta.content).rows[0][:2] == (7, later["tick"])
        assert {row[0] for row in read_body(client.get("0/start").content).rows} == {4, 5, 8}
        for path in "1/start", "2/full", "9999/delta", "x/delta", "1/other", "../other/sync":
            assert client.get(path).status_code == 404
        assert client.get("sync?fragment=9999").status_code == 405
        assert client.post("1/delta", content=b"upload").status_code == 405


def test_it_keeps_to_the_replays_pace():
    with served(replay(), speed=3, whole=False) as url:
        while httpx.get(f"{url}/1/delta", trust_env=False).status_code == 404:
            time.sleep(0.05)
        due_in_20_s = httpx.get(f"{url}/21/delta", trust_env=False)
    assert due_in_20_s.status_code == 404


def test_a_server_that_restarts_loses_nothing():
    with served(replay(), speed=5, whole=False) as url:
        updates = gs.tail(url, *reducers())
        assert not next(updates).is_final
    with served(replay(), port=httpx.URL(url).port):
        *_, last = updates
    assert last.match.complete
    assert without_ticks(last.to_json()) == without_ticks(expected())


def test_each_full_holds_the_names_baselines_and_tables_since_the_start():
    match = Match(ReplayWriter(full_packet_ticks=300))
    match.run(seconds=1)
    match.writer.table("late").index("a table that the sign-on lacks")
    for turn in range(3):
        match.writer.combat("DEATH", target=f"unit_{turn}", attacker="unit_0")
        match.create_unit("CDOTA_BaseNPC_Creep_Lane", f"creep_{turn}", 2, 16000, 15000)
        match.run(seconds=11)
    match.writer.combat("DEATH", target="unit_1", attacker="unit_0")
    held = cut_up(match.writer.to_bytes())
    for number in fulls(held)[:-1]:
        del held[f"{number}/full"]
    with MockRelay(held) as relay:
        batches = list(gs.open(relay.url).batches())
    events = [event for batch in batches for event in batch]
    assert [(e.target, e.attacker) for e in events if e.kind == "combat"] == [("unit_1", "unit_0")]
    creeps = [e for e in events if e.kind == "created" and "Creep" in e.class_name]
    name_field = next(name for name in creeps[0].fields if "m_nameString" in name)
    names = [batches[-1].entity_names[creep.fields[name_field]] for creep in creeps]
    assert names == ["creep_0", "creep_1", "creep_2"]


def test_what_cannot_be_served_says_why(tmp_path, capsys):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(gs.UsageError, match="port"),
    ):
        Playback(replay(), "127.0.0.1", taken.getsockname()[1], 1)
    for speed in 0, -1, float("nan"):
        assert main(["serve", str(replay()), "--port", "0", f"--speed={speed}"]) == 2
        assert "the speed must be above 0" in capsys.readouterr().err
    (tmp_path / "head.dem").write_bytes(replay().read_bytes()[:500])
    with pytest.raises(gs.SourceError, match="cut short"):
        Playback(tmp_path / "head.dem", "127.0.0.1", 0, 1)


@needs_real_data
def test_another_games_replay_is_not_served():
    with pytest.raises(gs.SourceError, match="Counter-Strike"):
        Playback(DATA / "replays" / "other-games" / "cs2-14132.dem", "127.0.0.1", 0, 1)

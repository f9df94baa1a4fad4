"""Two real broadcasts, of Deadlock: they test the layers below the check of the game."""

import json
from collections import Counter
from contextlib import closing

import pytest

import gem_stream as gs
from gem_stream.decoder.decoder import Decoder
from gem_stream.decoder.packets import split
from gem_stream.events.demand import Demand
from gem_stream.sources.fragments import Fragments
from gem_stream.sources.idle_timeout import IdleTimeout, IdleTimer
from gem_stream.sources.relay import Relay, parse_url
from gem_stream.wire.bits import read_bit_varint, read_varint
from gem_stream.wire.ids import Command
from tests.live.support import MockRelay
from tests.real_data import DATA, needs_real_data

FOLDER = DATA / "broadcast"
pytestmark = [
    needs_real_data,
    pytest.mark.parametrize("name", ["deadlock-2024-09", "deadlock-2025-02"]),
]


def relay_of(name):
    paths = (FOLDER / name).glob("*/*")
    bodies = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in paths}
    sync = (FOLDER / name / "sync.json").read_bytes()
    return MockRelay(bodies, lambda request: request.name == "sync" and request.answer(200, sync))


def count_messages(frames):
    counts = Counter()
    for command, _, start, stop in frames.rows.tolist():
        at = 8 * start
        while command in (Command.PACKET, Command.SIGNON_PACKET) and 8 * stop - at >= 8:
            kind, at = read_bit_varint(frames.data, at)
            size, at = read_varint(frames.data, at)
            counts[str(kind)] += 1
            at += 8 * size
    return counts


def test_frames_messages_and_tables_are_as_independent_readers_found(name):
    expected = json.loads((FOLDER / "expected.json").read_bytes())[name]
    decoder, records = Decoder(Demand([]), any_game=True), []
    decoder.tables.tracked, timer = None, IdleTimer(30)
    with relay_of(name) as server, closing(Relay(parse_url(server.url), timer)) as relay:
        coming = iter(Fragments(relay, timer))
        for file, body in zip(expected["files"].values(), coming, strict=False):
            (frames,) = body.frames()
            rows = frames.rows.tolist()
            assert [[c, tick, stop - start] for c, tick, start, stop in rows] == file["frames"]
            assert count_messages(frames) == file["messages"]
            assert split(frames).packets["records"].sum() == file["updated_entries"]
            records += decoder.feed(frames)
            sizes = {table: len(decoder.tables[table].keys) for table in file["table_sizes"]}
            assert sizes == file["table_sizes"]
        assert [path for path in server.asked if path in server.bodies] == list(expected["files"])
        assert decoder.has_stopped == ("0" in expected["commands"])
        timer.timeout_s = 0.2
        with pytest.raises(IdleTimeout):
            next(coming)
    header, *batches = records
    assert len(header.schema.classes) == expected["classes"]
    assert sum(map(len, batches)) == expected["commands"]["7"]
    assert not any(batch.gap for batch in batches)


def test_the_game_is_named(name):
    with relay_of(name) as server, pytest.raises(gs.SourceError, match="Deadlock"):
        list(gs.open(server.url).batches())

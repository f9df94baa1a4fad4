"""Expected values here come from gem-dota, checked against python-manta."""

import json
import random
from collections import Counter

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.decoder.decoder import Decoder
from gem_stream.decoder.packets import split
from gem_stream.events.demand import Demand
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import EVERYTHING
from gem_stream.sources.replay import ReplayFramer
from gem_stream.stream.replay_origin import decode_replay
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import bytes_at
from gem_stream.wire.ids import Command
from tests.decoder.support import decode, events, final_state
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data

pytestmark = needs_real_data
both = pytest.mark.parametrize("path", [REPLAY_2024, REPLAY_2015], ids=["2024", "2015"])


def expected(path, suffix):
    text = path.with_suffix(suffix).read_text(encoding="utf-8")
    return json.loads(text) if suffix.endswith("json") else list(map(json.loads, text.splitlines()))


def frames_of(path):
    return list(ReplayFramer().feed(path.read_bytes()))


@both
def test_records_of_each_class_are_counted_as_in_the_summary(path):
    summary = expected(path, ".summary.json")
    counts = Counter(
        (e.class_name, e.kind) for e in events(path.read_bytes()) if hasattr(e, "class_name")
    )
    kinds = {"creates": "created", "updates": "updated", "leaves": "left", "deletes": "deleted"}
    assert counts == {
        (name, kind): of_class[key]
        for name, of_class in summary["classes"].items()
        for key, kind in kinds.items()
        if of_class[key]
    }


@both
def test_field_writes_are_counted_as_in_the_summary(path, monkeypatch):
    # The summary leaves baselines out.
    monkeypatch.setattr(
        "gem_stream.decoder.entities.reader.EntityReader.set_baselines", lambda *_: 0
    )
    header, batches, _ = decode(path.read_bytes())
    is_first_component = np.array([field.component == 0 for field in header.schema.fields])
    writes = sum(is_first_component[batch.writes.field].sum() for batch in batches)
    assert writes == expected(path, ".summary.json")["totals"]["field_writes"]


@both
def test_frames_ticks_and_builds_equal_the_summary(path):
    summary = expected(path, ".summary.json")
    commands = Counter(Command(c).name for run in frames_of(path) for c in run.rows["command"])
    assert {name.replace("_", ""): count for name, count in commands.items()} == {
        name.removeprefix("DEM_").upper(): count for name, count in summary["frames"].items()
    }
    header, batches, _ = decode(path.read_bytes())
    steps = batches[-1].steps
    assert {"last": steps.tick[-1], "last_net": steps.net_tick[-1]} == summary["ticks"]
    assert {"header": header.build, "game_dir": header.game_build} == summary["build"]
    assert len(final_state(batches)) == summary["final_entities"]
    assert batches[-1].facts.match_id == summary["rules"]["m_unMatchID64"]


@both
def test_the_roster_equals_the_summary(path):
    players = decode(path.read_bytes(), gs.Selection())[1][-1].facts.players
    assert [(p.row, p.team, p.slot % 5, p.hero_id, p.hero, p.entity) for p in players] == [
        (p["player"], p["team"], p["slot"], p["hero_id"], p["hero"], p["entity"])
        for p in expected(path, ".summary.json")["roster"]
    ]


def test_the_clock_and_the_real_heroes_equal_each_snapshot_of_2015():
    at_tick = {
        tick: (batch.steps.raw_s[step], batch.time_s[step], batch.steps.paused[step], batch.facts)
        for batch in decode(REPLAY_2015.read_bytes(), gs.Selection())[1]
        for step, tick in enumerate(batch.steps.tick)
    }
    for row in expected(REPLAY_2015, ".minutes.jsonl"):
        raw_s, time_s, paused, facts = at_tick[row["tick"]]
        clock = np.nan if row["clock"] is None else row["clock"]
        assert (raw_s, time_s) == pytest.approx((row["game_time"], clock), abs=1e-3, nan_ok=True)
        assert (paused, facts.game_state) == (row["paused"], row["state"])
        player = facts.players[row["player"]]
        assert (player.hero, player.entity) == (row["hero"], row["entity"])


def test_combat_entries_have_every_field_and_name():
    entries = [event for event in events(REPLAY_2024.read_bytes()) if event.kind == "combat"]
    wanted = expected(REPLAY_2024, ".combat.jsonl")
    assert len(entries) == len(wanted) == 36
    for entry, fields in zip(entries, wanted, strict=True):
        fields["type"] = fields["type"].removeprefix("DOTA_COMBATLOG_")
        fields = {name.removesuffix("_name"): value for name, value in fields.items()}
        found = {name: getattr(entry, name) for name in fields if hasattr(entry, name)}
        assert found | entry.details == pytest.approx(fields)
        assert entry.raw_s == pytest.approx(fields["timestamp"], abs=0.034)


@both
def test_the_kernel_reads_envelopes_as_protobuf_does(path):
    seen = 0
    for frames in frames_of(path):
        packets = split(frames).packets
        for packet in packets[packets["has_entities"] > 0]:
            message = valve.PacketEntities.FromString(
                bytes_at(frames.data, packet.start, packet.stop)
            )
            data = bytes_at(frames.data, packet.data_start, packet.data_stop)
            sizes = bytes_at(frames.data, packet.sizes_start, packet.sizes_stop)
            assert (data, sizes) == (message.data, message.serialized_entities)
            assert (packet.records, packet.is_delta) == (message.count, message.is_delta)
            assert packet.delta_from == message.delta_from
            seen += 1
    counts = expected(path, ".summary.json")["frames"]
    assert seen == counts["DEM_Packet"] + counts["DEM_FullPacket"]


@both
@pytest.mark.parametrize("seed", range(2))
def test_pieces_of_any_size_change_no_event(path, seed):
    data, rng, pieces = path.read_bytes(), random.Random(seed), []
    at = 0
    while at < len(data):
        size = rng.choice((1, 2, 3, 50, 700, 20_000))
        pieces.append(data[at : at + size])
        at += size
    kinds = ("created", "updated", "deleted", "combat", "horn", "roster")
    _, *in_pieces, end = decode_replay(pieces, Demand([EVERYTHING]))
    _, whole, whole_end = decode(data)
    assert end == whole_end
    assert [e for b in in_pieces for e in b.events(kinds)] == [
        e for b in whole for e in b.events(kinds)
    ]


@both
@pytest.mark.parametrize("classes", ["CDOTA_Unit_Hero_*", "CDOTA_BaseNPC_Creep_Lane", "*Item*"])
def test_a_narrow_selection_keeps_the_same_entities_alive(path, classes):
    """In 2015, hundreds of entities are replaced by one of another class, with no delete."""
    selection = gs.Selection(classes)
    header, narrow, _ = decode(path.read_bytes(), selection)
    narrow = list(map(Narrower(selection, header.schema), narrow))
    fits = dict(zip(header.schema.classes, header.schema.class_mask(classes), strict=True))
    whole = final_state(decode(path.read_bytes())[1])
    wanted = {index: entity for index, entity in whole.items() if fits[entity.class_name]}
    assert final_state(narrow) == wanted
    alive = set()
    for event in (event for batch in narrow for event in batch):
        (alive.discard if event.kind == "deleted" else alive.add)(event.index)
    assert alive == wanted.keys()


def test_joining_at_each_full_packet_gives_the_state_of_the_deltas():
    (frames,) = frames_of(REPLAY_2015)
    rows = frames.rows[(frames.rows["tick"] <= 50_000)]
    states = []
    for left_out in (Command.PACKET, Command.FULL_PACKET):
        kept = frames._replace(rows=rows[rows["command"] != left_out])
        _, *batches = Decoder(Demand([EVERYTHING])).feed(kept)
        states.append({i: (e.serial, e.fields) for i, e in final_state(batches).items()})
        gaps = sum(batch.gap is not None for batch in batches)
        assert gaps == (27 if left_out == Command.PACKET else 0)
    assert states[0] == states[1]


@pytest.mark.parametrize("name", ["cs2-14132.dem", "deadlock-10524.dem"])
def test_other_games_of_the_engine_agree_with_their_own_lengths(name):
    """They have encodings that no Dota replay here has, and each list's length checks them."""
    decoder = Decoder(Demand([EVERYTHING]), any_game=True)
    runs = frames_of(DATA / "replays" / "other-games" / name)
    _, *batches = (record for frames in runs for record in decoder.feed(frames))
    assert not batches[-1].facts.set_aside
    assert sum(len(batch.writes.field) for batch in batches) > 30_000

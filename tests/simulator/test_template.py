"""The real 2024 recording: written again, and as a template."""

import bz2

import numpy as np
import pytest
from gem.binary.packet import read_inner_messages
from gem.binary.reader import BitReader
from gem.binary.stream import DemoStream

import gem_stream as gs
from benchmarks import mix
from gem_stream.heroes import hero_name
from gem_stream.simulator import Match, ReplayWriter, write_sample
from gem_stream.simulator.clubs import POOL
from gem_stream.simulator.game_schema import HERO_CLASSES, hero_class
from gem_stream.simulator.template import Template, fields_of
from gem_stream.simulator.topics import full_schema
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import Command, Message
from tests.real_data import REPLAY_2024, needs_real_data


@pytest.fixture(scope="module")
def short_match(tmp_path_factory):
    """Over a compressed template, as a download would be."""
    folder = tmp_path_factory.mktemp("template")
    (folder / "real.dem.bz2").write_bytes(bz2.compress(REPLAY_2024.read_bytes()))
    write_sample(folder / "match.dem", 1, seed=1, template=folder / "real.dem.bz2")
    return folder / "match.dem"


def real_lengths():
    """Of each field list in the delta packets, as the game states them."""
    with DemoStream(REPLAY_2024) as frames:
        packets = [
            valve.Packet.FromString(data) for _, kind, data in frames if kind == Command.PACKET
        ]
    for packet in packets[1:]:
        data = dict(read_inner_messages(packet.data))[Message.PACKET_ENTITIES]
        entities = valve.PacketEntities.FromString(data)
        lengths = BitReader(entities.serialized_entities)
        yield from (lengths.read_varuint32() for _ in range(entities.count))


@needs_real_data
def test_real_updates_written_again_are_as_long_as_the_real_ones():
    writer = Template(REPLAY_2024).writer()
    events = [event for event in gs.open(REPLAY_2024).events(classes="*") if event.tick > 0]
    pairs = [
        (real, writer.layout(event.class_name).encode(fields_of(event))[1])
        for event, real in zip(events, real_lengths(), strict=True)
        if event.kind == "updated"
    ]
    real, ours = np.array(pairs).T
    assert len(pairs) == 13595
    assert (ours == real).all()


@needs_real_data
def test_hero_classes_are_spelt_as_in_the_game():
    ours = {hero_class(hero_name(hero_id)) for hero_id in POOL}
    absent = ours - set(Template(REPLAY_2024).class_names())
    assert not absent


@needs_real_data
def test_the_topics_fields_have_the_names_and_types_of_the_game():
    real, ours = Template(REPLAY_2024).writer(), ReplayWriter(full_schema())
    rows = {
        "CDOTA_DataDire": "m_vecDataTeam.0000",
        "CDOTA_PlayerResource": "m_vecPlayerTeamData.0000",
    }
    of_later_builds = "CDOTA_Item_Aegis", "CDOTA_BaseNPC_LotusPool", "CDOTA_BaseNPC_XP_Fountain"
    others = ours.class_ids.keys() - {*HERO_CLASSES, *of_later_builds}
    unlike = []
    for class_name in [*others, "CDOTA_Unit_Hero_Axe"]:
        layout = ours.layout(class_name)
        for name in layout.defaults() | layout.defaults(rows.get(class_name, "")):
            # The first came after this recording, and all our classes share one kind of body.
            if not name.startswith(("m_bNPCVisibleState", "CBodyComponent.")):
                place = real.layout(class_name).find(name)
                if not place or place.declaration.type != layout.find(name).declaration.type:
                    unlike.append((class_name, name, place and place.declaration.type))
    assert unlike == []


@needs_real_data
def test_the_recorder_is_not_named(short_match):
    controllers = gs.open(REPLAY_2024).state(classes="CDOTAPlayerController")
    person = next(each.fields for each in controllers if each.fields["m_steamID"] > 0)
    with DemoStream(short_match) as frames:
        assert not any(person["m_iszPlayerName"].encode() in data for _, _, data in frames)
    for entity in gs.open(short_match).state():
        assert not {person["m_iszPlayerName"], person["m_steamID"]} & set(entity.fields.values())


@needs_real_data
def test_the_mix_follows_the_recording(short_match, monkeypatch, capsys):
    monkeypatch.setattr(mix, "PACKETS_SAMPLED", 130)
    mix.main(REPLAY_2024, short_match)
    lines = capsys.readouterr().out.splitlines()
    cells = [
        [cell.strip(" %").replace(",", "") for cell in line.split("|")[1:-1]] for line in lines[2:]
    ]
    rows = {name: (float(real), float(ours)) for name, real, ours in cells}
    shares = [row for name, row in rows.items() if name.startswith(("encoding", "path operation"))]
    # Our updates are longer than the recording's, so the shares are only of the same order.
    common = [(real, ours) for real, ours in shares if real > 4]
    assert len(common) > 8
    assert all(0.5 < ours / real < 2 for real, ours in common), common
    # The recording's heroes have half of its field bits, by a count that is not this script's.
    assert rows["field bits: heroes"][0] == pytest.approx(49, abs=2)
    # A league replay of 2026 has these shares.
    for name, real in {"entities": 42.3, "voice": 37.6, "table updates": 4.4}.items():
        assert rows[f"bytes: {name}"][1] == pytest.approx(real, rel=0.15), name


def test_a_template_with_no_more_than_a_schema_serves(tmp_path):
    """As a league replay does, which starts before any hero exists."""
    Match(ReplayWriter(full_schema()), drafting=True).save(tmp_path / "draft.dem")
    truth = write_sample(tmp_path / "match.dem", 1, template=tmp_path / "draft.dem")
    heroes = [player.hero for player in gs.open(tmp_path / "match.dem").info().players]
    assert heroes == [row["hero"] for row in truth["tables"]["players"]]

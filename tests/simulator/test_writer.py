"""What the writer writes, as gem-dota reads it."""

import textwrap

import pytest
from gem.binary.packet import read_inner_messages
from gem.binary.reader import BitReader
from gem.binary.stream import DemoStream
from gem.parser import ReplayParser
from gem.schema.field_path import read_field_paths
from gem.state.entities import EntityOp
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream import simulator
from gem_stream.simulator import Field, Match, Raw, ReplayWriter, Schema, own_schema
from gem_stream.simulator.paths import START, encode_paths, encode_step, shortest_step
from gem_stream.sources.replay import frames_of
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import join, pack
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.path_ops import END


def read(writer, on_entity=None):
    parser = ReplayParser(writer.to_bytes())
    if on_entity:
        parser.on_entity(on_entity)
    parser.parse()
    assert parser.parse_error is None
    return parser


def state(writer, entity):
    return read(writer).entity_manager.find(entity.index).to_map()


def writer_of(*fields, **options):
    return ReplayWriter(Schema().add("CThing", *fields), **options)


def frames(replay, command):
    with DemoStream(replay) as stream:
        return [(tick, payload) for tick, kind, payload in stream if kind == command]


def messages(packet, kind):
    found = read_inner_messages(valve.Packet.FromString(packet).data)
    return [payload for each, payload in found if each == kind]


def paths_in(bits):
    return [path.to_tuple() for path in read_field_paths(BitReader(pack([bits]) + bytes(4)))]


def test_the_examples_in_the_package_docstring_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(line for line in simulator.__doc__.splitlines() if line.startswith("    "))
    names = dict(vars(simulator))
    exec(textwrap.dedent(code), names)
    assert gs.open(names["path"]).header.simulated
    assert names["replay"].startswith(b"PBDEMS2\0")


@given(st.sets(st.lists(st.integers(0, 300), min_size=1, max_size=6).map(tuple), max_size=12))
def test_any_list_of_paths_comes_back(paths):
    assert paths_in(encode_paths(sorted(paths))) == sorted(paths)


@pytest.mark.parametrize("op", range(END))
def test_each_path_operation_comes_back(op):
    here = (2, 3, 4)
    stems = [(2, 3, 4 + step) for step in range(7)] + [(3,), (2, 4), (2, 4, 4)]
    goals = [stem + tail for stem in stems for tail in [(), (0,), (2,), (1, 2), (1, 2, 3)]]
    steps = {goal: bits for goal in goals if (bits := encode_step(op, here, goal))}
    assert steps
    for goal, bits in steps.items():
        whole = join([shortest_step(START, here)[1], bits, encode_paths([])])
        assert paths_in(whole) == [here, goal]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (Field("m_x", "int32"), -70000),
        (Field("m_x", "uint64"), 2**63 + 5),
        (Field("m_x", "uint64", "fixed64"), 2**63 + 5),
        (Field("m_x", "uint8", "fixed8"), 200),
        (Field("m_x", "HeroID_t"), 129),
        (Field("m_x", "HSequence"), 0),
        (Field("m_x", "bool"), True),
        (Field("m_x", "char[32]"), "naïve"),
        (Field("m_x", "float32", bits=32), -1.5),
        (Field("m_x", "float32", "coord"), -1000.25),
        (Field("m_x", "float32", "coord"), 0.5),
        (Field("m_flSimulationTime", "float32"), 12.5),
        (Field("m_x", "CNetworkedQuantizedFloat", bits=13, high=256, flags=1), 100.03125),
        (Field("m_x", "CNetworkedQuantizedFloat", bits=10, high=5, flags=-8), 1.0),
        (Field("m_x", "CNetworkedQuantizedFloat", bits=8, low=-3, high=10, flags=4), 0.0),
        (Field("m_x", "Vector", bits=32), (1.0, -2.0, 3.5)),
        (Field("m_x", "Vector", "normal"), (0.6, 0.0, -0.8)),
        (Field("m_x", "QAngle", "qangle_pitch_yaw", 8), (45.0, 90.0, 0.0)),
        (Field("m_x", "QAngle"), (0.0, -12.5, 3.0)),
    ],
)
def test_each_encoding_comes_back_with_a_field_after_it(field, value):
    writer = writer_of(field, Field("m_after"))
    thing = writer.create("CThing", {field.name: value, "m_after": 77})
    found = state(writer, thing)
    assert found[field.name] == (
        value if isinstance(value, str | int) else pytest.approx(value, abs=1e-3)
    )
    assert found["m_after"] == 77


def test_raw_bits_stand_in_for_a_value():
    writer = writer_of(Field("m_x", "uint32"))
    assert state(writer, writer.create("CThing", {"m_x": Raw(0x0281, 16)})) == {"m_x": 257}


def test_a_field_that_the_class_lacks_is_named():
    writer = writer_of(Field("m_x"))
    writer.create("CThing", {"m_y": 1})
    with pytest.raises(KeyError, match="CThing has no field m_y"):
        writer.advance()


def test_an_entity_leaves_returns_and_gives_up_its_slot():
    writer = writer_of(Field("m_x"))
    thing = writer.create("CThing", {"m_x": 1})
    writer.leave(thing)
    writer.enter(thing, {"m_x": 2})
    writer.delete(thing)
    for _ in range(4):
        writer.advance()
    heir = writer.create("CThing")
    seen = []
    read(writer, lambda entity, op: seen.append((op, entity.serial, entity.get("m_x"))))
    created = EntityOp.CREATED | EntityOp.ENTERED
    assert heir.index == thing.index
    assert seen == [
        (created, thing.serial, 1),
        (EntityOp.LEFT, thing.serial, 1),
        (created, thing.serial, 2),
        (EntityOp.LEFT | EntityOp.DELETED, thing.serial, 2),
        (created, thing.serial + 1, 0),
    ]


def test_no_tick_has_two_packets():
    writer = writer_of(Field("m_x"))
    for _ in range(3):
        brief = writer.create("CThing", index=5)
        writer.update(brief, {"m_x": 1})
        writer.delete(brief)
        writer.advance()
    runs = frames_of([writer.to_bytes()])
    ticks = [row.tick for run in runs for row in run.rows if row.command == Command.PACKET]
    assert ticks == [0, 2, 4, 6, 8, 10]
    seen = []
    read(writer, lambda _, op: seen.append(bool(op & EntityOp.DELETED)))
    assert seen == [False, True] * 3


def test_a_new_baseline_reaches_only_later_entities():
    writer = writer_of(Field("m_x"))
    early = writer.create("CThing")
    writer.advance()
    writer.set_baseline("CThing", {"m_x": 9})
    late = writer.create("CThing")
    assert (state(writer, early), state(writer, late)) == ({"m_x": 0}, {"m_x": 9})


def test_a_full_packet_alone_gives_the_running_state():
    writer = writer_of(Field("m_x"), Field("m_list", "CUtlVector< int32 >"))
    thing = writer.create("CThing", {"m_list": 2, "m_list.0000": 5, "m_list.0001": 6})
    writer.advance(1800)
    writer.update(thing, {"m_list": 1})
    writer.set_baseline("CThing", {"m_x": 9, "m_list": 0})
    writer.advance()
    full_packets = frames(writer.to_bytes(), Command.FULL_PACKET)
    assert [tick for tick, _ in full_packets] == [0, 1800]

    joiner = writer_of(Field("m_x"), Field("m_list", "CUtlVector< int32 >"))
    joiner.set_baseline("CThing", {"m_x": 9, "m_list": 0})
    joiner.frame(Command.FULL_PACKET, full_packets[1][1])
    assert state(joiner, thing) == state(writer, thing) == {"m_x": 0, "m_list.0000": 5}


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 60), st.binary(min_size=1)), max_size=40), max_size=4
    )
)
def test_string_tables_come_back(packets):
    writer, expected = writer_of(Field("m_x")), {}
    writer.table("Things")
    for changes in packets:
        for number, value in changes:
            expected[f"thing_number_{number}"] = value
            writer.table("Things").set(f"thing_number_{number}", value)
        writer.advance()
    rows = read(writer).string_tables.get_by_name("Things").items
    assert [rows[at] for at in sorted(rows)] == list(expected.items())


def test_combat_entries_get_their_names_flags_and_time():
    match = Match()
    match.run(seconds=10)
    match.pause(seconds=5)
    match.writer.combat("GOLD", target="npc_dota_hero_axe", attacker="npc_dota_roshan", value=-30)
    parser, entries = ReplayParser(match.writer.to_bytes()), []
    parser.on_combat_log_entry(entries.append)
    parser.parse()
    entry = entries[-1]
    assert (entry.target_name, entry.target_is_hero) == ("npc_dota_hero_axe", True)
    assert (entry.attacker_name, entry.attacker_is_hero) == ("npc_dota_roshan", False)
    assert (entry.value, entry.tick, entry.timestamp_s) == (-30, 450, 110.0)
    assert [(p.start_tick, p.end_tick) for p in parser.game_clock.pauses] == [(300, 450)]


@pytest.mark.parametrize("present", [True, False])
def test_lengths_and_the_combat_log_can_be_left_out(present):
    match = Match(ReplayWriter(serialized_entities=present, combat_log=present))
    _, packet = frames(match.writer.to_bytes(), Command.PACKET)[0]
    entities = valve.PacketEntities.FromString(*messages(packet, Message.PACKET_ENTITIES))
    assert entities.HasField("serialized_entities") == present
    assert bool(messages(packet, Message.COMBAT_LOG_ENTRY)) == present


def test_the_skeleton_follows_an_altered_schema():
    schema = own_schema().change("m_nameStringableIndex", name="m_nameStringTableIndex")
    schema.remove("m_iCurrentLevel").add("CDOTAGameRules", Field("m_fGameTime", "float32"))
    match = Match(ReplayWriter(schema))
    match.run(seconds=2, ticks=30)
    hero = state(match.writer, match.heroes[1])
    assert hero["m_pEntity.m_nameStringTableIndex"] == 1
    assert "m_iCurrentLevel" not in hero
    assert state(match.writer, match.rules)["m_pGameRules.m_fGameTime"] == 101.0


def test_the_preamble_points_at_the_file_info():
    replay = Match().writer.to_bytes()
    offset = int.from_bytes(replay[8:12], "little")
    assert (
        frames(replay[:16] + replay[offset:], Command.FILE_INFO)
        == frames(replay, Command.FILE_INFO)
        != []
    )

"""Modifiers, from the table's rows to the game view."""

from collections import Counter

import pytest
from gem.proto.dota_modifiers_pb2 import CDOTAModifierBuffTableEntry

import gem_stream as gs
from gem_stream.events.world import World
from gem_stream.simulator import Match
from gem_stream.sources.replay import frames_of
from gem_stream.testing import Script
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import Command
from tests.events.whole_match import TURN_S, TURNS, Buffs, opened, replay
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data


def active(serial, name=0, **fields):
    entry = CDOTAModifierBuffTableEntry(
        entry_type=1, parent=5, index=0, serial_num=serial, modifier_class=name, **fields
    )
    return entry.SerializeToString()


def removed(serial):
    entry = CDOTAModifierBuffTableEntry(entry_type=2, parent=5, index=0, serial_num=serial)
    return entry.SerializeToString()


def with_rows(*steps, flags=0):
    """A replay that sets these rows of the table, one dict in each step after the first."""
    match = Match()
    writer = match.writer
    names, table = writer.table("ModifierNames"), writer.table("ActiveModifiers")
    table.flags = flags
    names.index("a"), names.index("b")
    for rows in {}, *steps:
        for row, value in rows.items():
            table.set(str(row), value)
        match.set_ledger(0, m_iNetWorth=writer.tick)
        match.advance()
    return writer.to_bytes()


def told(data):
    return [(each.change, each.name, each.serial) for each in opened(data).events(modifiers="*")]


@pytest.mark.parametrize("flags", [0, 1], ids=["plain", "values may be packed"])
def test_a_modifier_begins_changes_and_ends_with_its_values(flags):
    sent = {"caster": 7, "ability": 9, "duration": 2.5, "creation_time": 40, "aura": True}
    data = with_rows(
        {0: active(1, 1, **sent)},
        {0: active(1, 1, armor=3, **sent)},
        {0: active(1, 1, stack_count=4, **sent)},
        {0: removed(1)},
        flags=flags,
    )
    begun, changed, ended = events = list(opened(data).events(modifiers="b"))
    assert [each.change for each in events] == ["begun", "changed", "ended"]
    assert [each.tick for each in events] == [2, 6, 8]
    assert (begun.stacks, changed.stacks, ended.stacks) == (0, 4, 4)
    assert (ended.name, ended.bearer, ended.caster, ended.ability) == ("b", 5, 7, 9)
    assert (ended.applied_raw_s, ended.duration_s, ended.is_aura) == (40, 2.5, True)


def test_what_is_absent_is_none():
    (begun,) = opened(with_rows({0: active(1, 77, duration=-1)})).events(modifiers="*")
    assert {begun.name, begun.caster, begun.ability, begun.duration_s, begun.aura_owner} == {None}


def test_a_row_that_is_reused_or_cleared_ends_its_modifier():
    data = with_rows({0: active(1)}, {0: active(2, 1)}, {0: removed(3)}, {0: active(4)}, {0: b""})
    assert told(data) == [
        *(("begun", "a", 1), ("ended", "a", 1), ("begun", "b", 2), ("ended", "b", 2)),
        *(("begun", "a", 4), ("ended", "a", 4)),
    ]


def test_a_modifier_that_moves_to_another_row_is_still_one():
    data = with_rows({0: active(1)}, {1: active(1, stack_count=2)}, {2: removed(1)})
    assert told(data) == [("begun", "a", 1), ("changed", "a", 1), ("ended", "a", 1)]


def test_a_fault_sets_the_table_aside_and_entities_stay_exact(tmp_path):
    steps = [{0: active(1)}, {1: active(2), 2: b"\x08"}, {3: active(3)}]
    (path := tmp_path / "bad.dem").write_bytes(with_rows(*steps))
    with pytest.warns(gs.ResultWarning, match="modifiers cannot be read at tick 4"):
        events = list(gs.open(path).events("*", modifiers="*"))
    assert [each.serial for each in events if each.kind == "modifier"] == [1]
    sound = opened(with_rows({}, {}, {})).events("*")
    assert [each for each in events if each.kind != "modifier"] == list(sound)
    assert gs.analyze(path, ["ledger"]).match.complete  # it is not read unless it is selected
    assert "cannot be read" in gs.Causes(gs.open(path).info()).lacking(gs.MODIFIERS)


def test_the_view_says_what_an_entity_has():
    (table,) = gs.fold(opened(replay()), Buffs())
    assert [row["what"] for row in table if row["slot"] is None] == [
        "modifier_lasting:1 modifier_haste:0",
        *(f"modifier_lasting:{turn + 1}" for turn in range(1, TURNS)),
    ]
    hastes = [(row["slot"], row["what"]) for row in table if row["slot"] is not None]
    assert hastes == [(slot, what) for slot in range(TURNS) for what in ("begun", "ended")]


def test_the_view_has_the_step_before_and_only_what_was_declared():
    script = Script().hero(1, 0, "axe").modifier(1, "smoke").modifier(1, "other")
    script.at(1).end_modifier(1, "smoke").at(2).modifier(1, "smoke", stacks=2).at(3).gap()
    selection = gs.Selection(looks_up=(gs.HEROES, gs.Selection(modifiers="smoke")))
    seen = []
    for batch in script.stream().read(selection).batches():
        axe = batch.game.entity(1)
        seen.append([e and [m.stacks for m in e.modifiers] for e in (axe.before, axe)])
    assert seen == [[None, [0]], [[0], []], [[], [2]], [None, [2]]]
    with pytest.raises(gs.UsageError, match=r"gs\.MODIFIERS"):
        _ = next(script.stream().batches(gs.Selection(looks_up=gs.HEROES))).game.entity(1).modifiers


def test_a_window_opens_with_those_that_are_active():
    (table,) = gs.fold(opened(replay()), gs.Window(Buffs(), TURN_S + 0.05, TURN_S + 10))
    assert [(row["slot"], row["what"]) for row in table if row["slot"]] == [
        (1, "begun"),
        (1, "ended"),
    ]


def test_a_log_that_is_entered_at_a_snapshot_knows_the_earlier_ones(tmp_path):
    gs.record(opened(replay()), tmp_path / "a.gemlog")
    late = gs.open(tmp_path / "a.gemlog").batches(Buffs.selection, start=TURNS * TURN_S - 1)
    (lasting,) = next(late).game.player(0).entity.modifiers
    assert (lasting.name, lasting.stacks) == ("modifier_lasting", TURNS)


def last_snapshot(path):
    """The values of the table in the file's last full packet, as gem-dota declares them."""
    runs = frames_of([path.read_bytes()])
    full = [
        run.payload(at)
        for run in runs
        for at, row in enumerate(run.rows)
        if row.command == Command.FULL_PACKET
    ]
    tables = {each.name: each for each in valve.FullPacket.FromString(full[-1]).tables.tables}
    rows = tables[b"ActiveModifiers"].rows
    return [CDOTAModifierBuffTableEntry.FromString(row.value) for row in rows]


@needs_real_data
def test_the_real_recording_s_updates_add_up_to_the_table_that_it_states():
    """Its one full packet holds the table as it is at the recording's end."""
    rows, world, latest = last_snapshot(REPLAY_2024), World(), {}
    for batch in gs.open(REPLAY_2024).batches(gs.MODIFIERS):
        world.apply(batch)
        latest |= {each.serial: each for each in batch}
    assert len(rows) == 359
    for row in rows:
        ours = latest[row.serial_num]
        assert ours.name.startswith("modifier_") and ours.bearer == row.parent
        assert (ours.change == "ended") == (row.entry_type == 2)
        if ours.change != "ended":
            assert (ours.stacks, ours.applied_raw_s) == (row.stack_count, row.creation_time)
            assert (ours.duration_s or -1, ours.caster or 0xFFFFFF) == (row.duration, row.caster)
    assert len(list(world.keyframe().events(["modifier"]))) == 356


@needs_real_data
def test_the_real_recording_s_modifiers_begin_as_its_combat_log_says():
    events = list(gs.open(REPLAY_2024).events(combat="MODIFIER_ADD", modifiers="*"))
    logged = Counter(each.inflictor for each in events if each.kind == "combat")
    begun = Counter(
        e.name for e in events if e.kind == "modifier" and e.change == "begun" and e.tick
    )
    assert logged.total() == 16 and logged <= begun


@needs_real_data
def test_a_replay_of_2015_starts_with_the_rows_that_have_a_value():
    first = next(gs.open(REPLAY_2015).batches(gs.MODIFIERS)).cut(0, 1)
    assert len(first.modifiers.serial) == len(set(first.modifiers.serial)) == 164  # of 201
    assert all(name.startswith("modifier_") for name in first.modifier_names)

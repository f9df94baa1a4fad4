import gem_stream as gs
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import Message
from tests.decoder.support import decode, events


def entries_of(writer):
    return [event for event in events(writer.to_bytes()) if event.kind == "combat"]


def test_an_entry_has_signed_values_lists_and_an_items_name():
    writer = ReplayWriter()
    item = writer.table("CombatLogNames").index("item_tango")
    gold = valve.CombatLogEntry(type=8, value=2**32 - 120, assist_players=[3, 0], target=999)
    for entry in (gold, valve.CombatLogEntry(type=11, value=item), valve.CombatLogEntry(type=300)):
        writer.message(Message.COMBAT_LOG_ENTRY, entry)
    packed_assists, unknown_field = b"\xc2\x02\x02\x07\x09", b"\xe0\x12\x01"
    writer.message(Message.COMBAT_LOG_ENTRY, b"\x08\x04" + packed_assists + unknown_field)
    assert [(e.type, e.value, e.target, e.details) for e in entries_of(writer)] == [
        ("GOLD", -120, None, {"assist_players": (3, 0)}),
        ("PURCHASE", item, None, {"item": "item_tango"}),
        ("300", None, None, {}),
        ("DEATH", None, None, {"assist_players": (7, 9), "field_300": 1}),
    ]
    assert decode(writer.to_bytes())[1][-1].combat.target.tolist() == [-1] * 4


def test_the_game_event_of_2015_gives_the_same_entries():
    writer = ReplayWriter()
    axe, lina = map(writer.table("CombatLogNames").index, ("axe", "lina"))
    names = [b"type", b"sourcename", b"targetname", b"value", b"timestamp", b"targethero", b"later"]
    listed = {"id": 94, "name": b"dota_combatlog", "keys": [{"name": name} for name in names]}
    writer.message(Message.GAME_EVENT_LIST, valve.GameEventList(events=[listed]))
    values = [
        {"byte": 4},
        {"short": axe},
        {"short": lina},
        {"long": -5},
        {"real": 1.5},
        {"flag": 1},
    ]
    keys = [{"type": 5, **value} for value in values]
    writer.message(Message.GAME_EVENT, valve.GameEvent(id=93, keys=keys))
    writer.message(Message.GAME_EVENT, valve.GameEvent(id=94, keys=keys))
    (entry,) = entries_of(writer)
    assert (entry.type, entry.damage_source, entry.target, entry.value) == (
        "DEATH",
        "axe",
        "lina",
        -5,
    )
    assert (entry.is_target_hero, entry.details) == (True, {"timestamp": 1.5})


def test_a_name_that_is_rewritten_does_not_rename_earlier_entries():
    writer = ReplayWriter()
    row = writer.table("CombatLogNames").index("before")
    writer.message(Message.COMBAT_LOG_ENTRY, valve.CombatLogEntry(type=0, target=row))
    writer.advance()
    renamed = {"name": b"CombatLogNames", "rows": [{"key": b"dota_unknown"}, {"key": b"after"}]}
    writer.frame(6, valve.StringTables(tables=[renamed]))
    writer.message(Message.COMBAT_LOG_ENTRY, valve.CombatLogEntry(type=0, target=row))
    assert [entry.target for entry in entries_of(writer)] == ["before", "after"]


def test_the_horn_can_come_from_the_combat_log_alone_and_the_first_word_stands():
    match = Match()
    match.run(seconds=2)
    heard_at = match.writer.raw_s
    match.writer.combat("GAME_STATE", value=5)
    match.run(seconds=1)
    match.horn()
    match.run(seconds=1)
    batches = decode(match.writer.to_bytes(), gs.Selection())[1]
    (horn,) = (event for batch in batches for event in batch.events(["horn"]))
    assert abs(horn.horn_s - heard_at) < 1e-4
    assert batches[0].facts.horn_s is None
    assert batches[-1].facts.horn_s == horn.horn_s


def test_a_malformed_entry_ends_the_stream_before_its_packet():
    writer = ReplayWriter()
    writer.combat("DAMAGE", value=1)
    writer.advance()
    writer.combat("DAMAGE", value=2)
    writer.message(Message.COMBAT_LOG_ENTRY, b"\x08\x00\x12\x7f")
    _, batches, end = decode(writer.to_bytes())
    assert [entry.value for batch in batches for entry in batch] == [1]
    assert "combat entry at tick 2 is malformed" in end.problem


def first_step_over(match):
    match.advance()
    _, batches, _ = decode(match.writer.to_bytes(), gs.Selection())
    return next((int(batch.steps.tick[0]) for batch in batches if batch.facts.over), None)


def test_the_rules_end_a_match_whose_combat_log_lacks_the_games_states():
    match = Match(ReplayWriter())
    match.set_rules(m_flGameStartTime=match.writer.raw_s, m_nGameState=5)
    match.writer.combat("GOLD", value=40)
    match.run(seconds=2)
    match.set_rules(m_nGameState=6)
    match.run(seconds=2)
    assert first_step_over(match) == 60


def test_a_combat_log_that_told_of_the_horn_has_the_word_on_the_end():
    match = Match(ReplayWriter())
    match.horn()
    match.run(seconds=2)
    match.set_rules(m_nGameState=6)
    match.run(seconds=1)
    match.end()
    assert first_step_over(match) == 90

"""Messages, from their bytes to a reducer's hook."""

from collections import Counter

import pytest
from gem.proto import dota_gcmessages_common_pb2, dota_match_metadata_pb2, te_pb2, usermessages_pb2
from gem.proto import dota_usermessages_pb2 as valve

import gem_stream as gs
from gem_stream.simulator import Match
from gem_stream.testing import Script, check_laws
from gem_stream.wire import messages_pb2
from gem_stream.wire.messages import IDS, NAMES, PARSED_IDS
from tests.events.whole_match import LINES, Buffs, Lines, opened, replay
from tests.real_data import REPLAY_2024, needs_real_data
from tests.reducers import reenacted

VALVE_S_TYPES = {
    "SayText2": usermessages_pb2.CUserMessageSayText2,
    "MatchDetails": dota_gcmessages_common_pb2.CMsgDOTAMatch,
    "MatchMetadata": dota_match_metadata_pb2.CDOTAMatchMetadataFile,
}


def only(name, data):
    (message,) = Script().message(name, data).stream().events(messages=name)
    return message


def compare_declarations(ours, theirs):
    for field in ours.fields:
        other = theirs.fields_by_number[field.number]
        wanted_type = other.TYPE_BYTES if other.type == other.TYPE_STRING else other.type
        assert (field.name, field.type) == (other.name, wanted_type)
        assert field.has_presence == other.has_presence
        if other.default_value or field.has_default_value:
            assert field.default_value == other.default_value
        if field.message_type:
            compare_declarations(field.message_type, other.message_type)
        for value in field.enum_type.values if field.enum_type else ():
            assert other.enum_type.values_by_number[value.number].name == value.name


@pytest.mark.parametrize("name", sorted(NAMES[each] for each in PARSED_IDS))
def test_a_declaration_agrees_with_the_one_that_gem_dota_has_from_valve(name):
    theirs = VALVE_S_TYPES.get(name) or getattr(valve, f"CDOTAUserMsg_{name}")
    compare_declarations(getattr(messages_pb2, name).DESCRIPTOR, theirs.DESCRIPTOR)


def test_each_declared_message_has_a_number():
    assert messages_pb2.DESCRIPTOR.message_types_by_name.keys() - IDS.keys() == {"Known"}


def test_entity_messages_and_temporary_entities_have_valve_s_names():
    for name, number in usermessages_pb2.EBaseEntityMessages.items():
        assert NAMES[number] == name.removeprefix("EM_")
    for name, number in te_pb2.ETEProtobufIds.items():
        assert NAMES[number] == name.removesuffix("Id")


def test_ids_are_zigzag_in_a_chat_event_and_minus_one_when_absent():
    fields = only("ChatEvent", b"\x08\x05\x18\x12\x20\x00").fields
    assert (fields["type"], fields["playerid_1"]) == ("CHAT_MESSAGE_FIRSTBLOOD", 9)
    assert (fields["playerid_2"], fields["playerid_3"]) == (0, -1)
    assert "value" not in fields


def test_a_type_from_a_later_patch_keeps_its_number():
    assert only("ChatEvent", b"\x08\xe7\x07").fields["type"] == "999"


def test_chat_of_any_bytes_is_text_and_cannot_be_changed():
    message = only("ChatMessage", b"\x1a\x03\xff\x1b[")
    assert message.fields["message_text"] == "\ufffd\x1b["
    with pytest.raises(TypeError):
        message.fields["message_text"] = ""


def test_a_malformed_message_is_an_event_with_one_warning():
    script = Script().message("ChatMessage", b"\x1a\x09").message("ChatMessage", b"\xff")
    source = script.at(1).message("ChatMessage", message_text="gg").stream()
    with pytest.warns(gs.ResultWarning, match="ChatMessage message is malformed") as told:
        first, _, last = source.events(messages="Chat*")
    assert len(told) == 1
    assert (first.data, first.is_parsed) == (b"\x1a\x09", False)
    assert first.fields == {"source_player_id": -1}
    assert last.is_parsed
    analysis = gs.analyze(source, [Lines()])
    assert [row["text"] for row in analysis.results[0]] == [None, None, "gg"]
    assert len(analysis.warnings) == 1 and analysis.match.complete


@pytest.mark.parametrize(
    ("odd", "is_sound"),
    [
        ([b"\x32\x05\x0d\0\0\0\0"], True),  # a position
        ([b"\x7b\x7c"], True),  # a field that we do not know, in a form that kernels do not walk
        ([b"\x32\x02\x0d\0"], False),  # a position that is cut short inside
        ([b"\x08", b"\x08\x08\x01"], False),  # end to end, these two would parse
    ],
)
def test_a_malformed_message_is_found_among_many(odd, is_sound, recwarn):
    script = Script()
    for data in [b"\x08\x01"] * 60 + odd + [b"\x08\x01"]:
        script.message("SpectatorPlayerUnitOrders", data)
    (batch,) = script.stream().batches(gs.Selection(messages="*"))
    assert len(batch.messages.id) == 61 + len(odd)
    assert ["is malformed" in str(each.message) for each in recwarn] == ([] if is_sound else [True])


@pytest.mark.parametrize(
    ("patterns", "types"),
    [
        ("ChatMessage", {"ChatMessage"}),
        ([612, "3000"], {"ChatMessage", "3000"}),
        ("*a*", {"ChatMessage", "VoiceData", "MatchDetails"}),
        (["*", "!Voice*", "!612"], {"3000", "MatchDetails"}),
    ],
)
def test_messages_are_chosen_by_name_pattern_or_number(patterns, types):
    assert {each.type for each in opened(replay()).events(messages=patterns)} == types


def test_neither_kind_comes_unless_it_is_asked_for():
    assert not {"message", "modifier"} & {each.kind for each in opened(replay()).events()}


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("Chatmessage", "Did you mean ChatMessage"), (55, "is no event"), (5000, "below 4095")],
)
def test_a_message_that_cannot_be_selected_says_why(pattern, words):
    with pytest.raises(gs.UsageError, match=words):
        gs.Selection(messages=pattern)


def test_a_script_refuses_a_field_that_the_message_lacks():
    with pytest.raises(gs.UsageError, match="no text, but source_player_id"):
        Script().message("ChatMessage", text="gg")


def test_a_fold_reads_on_for_the_summary_after_the_ancient_falls():
    (table,) = gs.fold(opened(replay()), Lines())
    assert [row["text"] for row in table] == [*(line for _, line in LINES), "Ünion"]


def test_the_laws_hold_for_both_kinds(tmp_path):
    (tmp_path / "match.dem").write_bytes(replay())
    reducers = [Lines(), Buffs(), gs.Window(Buffs(), 31, 100)]
    check_laws(reducers, tmp_path / "match.dem", new_process=False)


def test_a_selection_of_messages_needs_a_hook():
    class Forgetful(gs.Reducer):
        selection = gs.Selection(messages="ChatMessage")

    with pytest.raises(gs.UsageError, match="on_message"):
        gs.Run([Forgetful()])


def test_a_combat_field_with_a_new_number_reaches_the_log(tmp_path):
    match = Match()
    # A heal of 7, with field 83 as a varint, 300 as bytes, and 90 twice.
    match.writer.message(554, b"\x08\x01\x68\x07\x98\x05\x2a\xe2\x12\x02hi\xd0\x05\x01\xd0\x05\x02")
    gs.record(opened(match.writer.to_bytes()), tmp_path / "a.gemlog")
    (heal,) = gs.open(tmp_path / "a.gemlog").events(combat="HEAL")
    assert (heal.value, heal.details) == (
        7,
        {"field_83": 42, "field_300": b"hi", "field_90": (1, 2)},
    )


def test_a_script_has_names_purchases_and_an_end():
    script = (
        Script().create(7, "CDOTA_Item", name="item_blink").combat("PURCHASE", item="item_ring")
    )
    source = script.at(9).end(gs.DIRE).at(10).stream()
    first, *later = source.batches(gs.Selection(combat="*", looks_up=gs.Selection("CDOTA_Item")))
    assert next(iter(first)).details["item"] == "item_ring"
    assert [(each.facts.over, each.facts.winner) for each in later] == [(True, gs.DIRE)] * 2
    assert later[-1].game.entity(7).name == "item_blink"


@needs_real_data
def test_the_real_recording_has_one_voice_line():
    (line,) = (each for each in gs.open(REPLAY_2024).events(messages="*") if each.id >= 464)
    theirs = valve.CDOTAUserMsg_UnitEvent.FromString(line.data)
    assert line.type == "UnitEvent" and theirs.HasField("speech_match_on_client")
    assert line.fields["entity_index"] == theirs.entity_index


@needs_real_data
def test_the_reenacted_match_gives_what_opendota_s_parser_found():
    theirs, found = reenacted.opendota(), {}
    for event in gs.open(reenacted.REPLAY).events(messages="*"):
        found.setdefault(event.type, []).append(event.fields)
    said = [(each["source_player_id"], each["message_text"]) for each in found["ChatMessage"]]
    said += [(each["player_id"], str(each["chat_message_id"])) for each in found["ChatWheel"]]
    assert sorted(said) == sorted((line["slot"], line["key"]) for line in theirs["chat"])

    objectives = Counter(each["type"] for each in theirs["objectives"])
    del objectives["building_kill"]
    types = Counter(each["type"] for each in found["ChatEvent"])
    assert {name: types[name] for name in objectives} == objectives

    orders = Counter(str(each["order_type"]) for each in found["SpectatorPlayerUnitOrders"])
    assert orders == sum((Counter(each["actions"]) for each in theirs["players"]), Counter())
    pings = Counter(each["player_id"] for each in found["LocationPing"])
    runes = [each for each in found["ChatEvent"] if each["type"] == "CHAT_MESSAGE_RUNE_PICKUP"]
    for slot, player in enumerate(theirs["players"]):
        assert pings[slot] == player["pings"].get("0", 0)
        own = [str(rune["value"]) for rune in runes if rune["playerid_1"] == slot]
        assert own == [rune["key"] for rune in player["runes_log"]]

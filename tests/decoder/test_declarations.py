"""What the send tables leave to a reader: an enum's sign, and a name that two fields share."""

import gzip
import json
import re
from collections import Counter
from glob import escape

import pytest

import gem_stream as gs
from gem_stream.simulator import Field, Schema
from gem_stream.simulator import schema as declaring
from gem_stream.wire.encodings import PLAIN_TYPES, SIGNED_TYPES
from tests.decoder.support import END, NEXT, RawReplay, events, varint, zigzag
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data


def created(fields, values):
    replay = RawReplay(Schema({"CThing": fields}))
    (event,) = events(replay.send(replay.create(0, NEXT * len(fields) + END + values)).bytes())
    return event.fields


def dump(date):
    with gzip.open(DATA / "schema" / f"dota2-{date}.json.gz") as file:
        return json.load(file)


@needs_real_data
def test_the_enums_that_the_game_sends_are_signed_if_they_have_a_negative_member():
    earlier, later = dump("2026-03-23"), dump("2026-08-05")
    marked = (f for c in earlier["classes"] for f in c.get("fields", []))
    sent = {(f["name"], str(f["type"])) for f in marked if "MNetworkEnable" in str(f)}
    types = {word for _, declared in sent for word in re.findall(r"\w+", declared)}
    types.add("EntityDissolveType_t")  # the later spelling
    lowest = {
        enum["name"]: min(int(member["value"]) for member in enum["members"])
        for enum in earlier["enums"] + later["enums"]
        if enum["name"] in types - PLAIN_TYPES.keys()
    }
    assert {name for name in lowest if lowest[name] < 0} == SIGNED_TYPES & lowest.keys()


@needs_real_data
def test_real_values_of_signed_enums_are_members_that_make_sense():
    def values(path, field):
        return {value for e in gs.open(path).events(fields=field) for value in e.fields.values()}

    # The enum ends at 3, so the 4 that is sent can only be 2, "use the sequence's settings".
    assert values(REPLAY_2024, "CBodyComponent.m_nAnimLoopMode") == {0, 2}
    assert values(REPLAY_2024, "m_nCourierState") == {1}  # at the base, before the horn
    assert values(REPLAY_2015, "m_nCourierState") == {0, 3, 4}  # idle, delivering, returning


@pytest.mark.parametrize(
    ("name", "is_signed", "value"), [("ENew", True, -3), ("CourierState_t", False, 5)]
)
def test_a_server_s_own_word_on_an_enum_s_sign_counts(name, is_signed, value, monkeypatch):
    def declare(field, symbol, plain=declaring._declaration):
        declared = plain(field, symbol)
        declared.enum_info.is_signed = is_signed
        return declared

    monkeypatch.setattr(declaring, "_declaration", declare)
    assert created([Field("m_x", name)], zigzag(-3)) == {"m_x": value}


@pytest.mark.parametrize(
    ("holders", "names"),
    [
        (["m_a", "m_b", "m_c"], ["m_a.m_x", "m_b.m_x", "m_x"]),
        (["m_a", None, "m_c"], ["m_a.m_x", "m_x", "m_c.m_x"]),
    ],
)
def test_fields_of_one_name_do_not_hide_each_other(holders, names):
    fields = [Field("m_x", "uint32", send_node=holder) for holder in holders]
    values = varint(1) + varint(2) + varint(3)
    assert created(fields, values) == dict(zip(names, [1, 2, 3], strict=True))


@needs_real_data
@pytest.mark.parametrize("path", [REPLAY_2024, REPLAY_2015], ids=["2024", "2015"])
def test_no_real_class_has_two_fields_of_one_name(path):
    schema = gs.open(path).schema
    assert "m_vecVelocity.m_vecX" in schema.field_names("CBasePlayer*")
    for class_id in set(schema.first_alike.tolist()):
        ids = schema.field_mask(escape(schema.classes[class_id])).nonzero()[0]
        counts = Counter((schema.fields[at].name, schema.fields[at].component) for at in ids)
        assert set(counts.values()) <= {1}

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events.narrow import Narrower
from gem_stream.simulator import Field, Match, ReplayWriter, Schema
from gem_stream.testing import Script
from tests.decoder.support import decode, final_state


@pytest.fixture(scope="module")
def batches():
    match = Match()
    match.horn()
    for turn in range(20):
        match.move(turn % 10, x=12000 + 100 * turn, y=12000)
        match.set_ledger(turn % 5, m_iNetWorth=1000 + turn)
        match.writer.combat("DAMAGE" if turn % 2 else "HEAL", value=turn, target="a")
        match.writer.advance()
    return decode(match.writer.to_bytes())[1]


def narrowed(batches, **selection):
    narrow = Narrower(gs.Selection(**selection), batches[0].schema)
    return [narrow(batch) for batch in batches]


def arrays(columns):
    for each in columns:
        yield from arrays(each) if isinstance(each, tuple) else [each]


def test_nothing_of_a_batch_can_change(batches):
    last = batches[-1]
    parts = [last, last.cut(1, 5), *narrowed([last], classes="*Hero*", combat="HEAL")]
    for batch in parts:
        for column in arrays((batch.steps, batch.entities, batch.writes, batch.combat)):
            with pytest.raises(ValueError, match="read-only"):
                column[:] = 0
            with pytest.raises(ValueError, match="WRITEABLE"):
                column.flags.writeable = True
    event = next(iter(last))
    with pytest.raises(AttributeError):
        last.facts = None
    with pytest.raises(AttributeError):
        event.tick = 0
    with pytest.raises(TypeError):
        event.fields["m_x"] = 1


@given(st.data())
def test_cuts_change_no_event_and_no_state(batches, data):
    *earlier, last = batches
    bounds = sorted({0, len(last), *data.draw(st.sets(st.integers(0, len(last))))})
    parts = [last.cut(start, stop) for start, stop in pairwise(bounds)]
    assert [event for part in parts for event in part] == list(last)
    assert final_state(earlier + parts) == final_state(batches)


@pytest.mark.parametrize(
    ("pattern", "slots"),
    [
        ("m_vecDataTeam.*.m_iNetWorth", range(5)),
        ("*NetWorth", range(5)),
        ("m_vecDataTeam.0003.m_iNetWorth", [3]),
        ("*.000[1-2].m_iNetW*", [1, 2]),
    ],
)
def test_field_patterns_can_name_elements(batches, pattern, slots):
    selected = narrowed(batches, classes="CDOTA_DataRadiant", fields=pattern)
    updates = [e.fields for batch in selected for e in batch.events(["updated"]) if e.tick]
    assert updates == [
        {f"m_vecDataTeam.{turn % 5:04}.m_iNetWorth": 1000 + turn}
        for turn in range(1, 20)
        if turn % 5 in slots
    ]


def test_combat_types_are_selected_by_name(batches):
    values = np.concatenate([batch.combat.value for batch in narrowed(batches, combat="DAMAGE")])
    assert values.tolist() == list(range(1, 20, 2))


@pytest.mark.parametrize(
    ("selection", "nearest"),
    [
        ({"classes": "CDOTA_DataRadient"}, "CDOTA_DataRadiant"),
        ({"classes": "*Hero*", "fields": "m_cellX"}, "CBodyComponent.m_cellX"),
        ({"combat": "death"}, "DEATH"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(batches, selection, nearest):
    with pytest.raises(gs.UsageError, match=f"Did you mean {nearest}"):
        gs.Selection(**selection).check(batches[0].schema)


HOLDERS = {
    "m_hItems": ["m_hItems.0000", "m_hItems.0001"],
    "m_hItems.0001": ["m_hItems.0001"],
    "m_pBody": ["m_pBody.m_x"],
    "m_rows": ["m_rows.0000.m_a", "m_rows.0001.m_a", "m_rows.0001.m_b"],
    "m_rows.0001": ["m_rows.0001.m_a", "m_rows.0001.m_b"],
    "*Body": ["m_pBody.m_x"],
}
VALUES = {name: 7 for names in HOLDERS.values() for name in names} | {"m_hItemsSold": 7}


@pytest.fixture(scope="module", params=["script", "replay", "log"])
def holders(request, tmp_path_factory):
    if request.param == "script":
        return Script().create(0, "CThing", VALUES).stream()
    fields = [
        Field("m_hItems", "int32[2]"),
        Field("m_hItemsSold"),
        Field("m_pBody", "CBody*", members="CBody"),
        Field("m_rows", "CUtlVector< CRow >", members="CRow"),
    ]
    tables = {"CBody": [Field("m_x")], "CRow": [Field("m_a"), Field("m_b")]}
    writer = ReplayWriter(Schema({"CThing": fields, **tables}))
    writer.set_baseline("CThing", {"m_hItemsSold": 0})
    writer.create("CThing", {"m_pBody": True, "m_rows": 2, **VALUES})
    path = writer.save(tmp_path_factory.mktemp("holders") / "match.dem")
    if request.param == "log":
        gs.record(path, path := path.with_suffix(".gemlog"))
    return gs.open(path)


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")  # it has no clock and no players
@pytest.mark.parametrize(("pattern", "members"), HOLDERS.items())
def test_an_array_or_a_table_stands_for_its_members(holders, pattern, members):
    (created,) = holders.events(fields=pattern)
    (entity,) = holders.state(classes="CThing", fields=pattern)
    assert sorted(created.fields) == sorted(entity.fields) == members

import copy
import pickle
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

import gem_stream as gs
from gem_stream.engine.checkpoint.packing import StatePacker, StateUnpacker
from gem_stream.testing import check_laws
from tests.engine.support import duel

COLUMNS = {"id": int, "time_s": gs.GameTime, "name": str, "slots": list[int]}


def at_horn(horn_s):
    return SimpleNamespace(facts=gs.Facts(horn_s=horn_s))


def wards():
    rows = gs.Rows(COLUMNS, key="id")
    rows.add(id=7, time_s=SimpleNamespace(raw_s=70.12345), name="a", slots=np.array([1, 2]))
    rows.add(id=np.int32(8), time_s=99.9999)
    return rows


def test_times_count_from_the_horn_once_it_is_known():
    table = wards().table(at_horn(100.0))
    assert repr(table.rows) == "[(7, -29.877, 'a', [1, 2]), (8, 0.0, None, None)]"
    assert (table.columns["time_s"], table.key) == (float, ("id",))
    assert [row["time_s"] for row in wards().table(at_horn(None))] == [None, None]


def test_a_key_replaces_and_updates_in_place_and_earlier_tables_stand():
    rows = wards()
    before = rows.table(at_horn(0.0))
    rows.add(id=7, name="b")
    rows.update(id=8, name="c", time_s=None)
    rows.update(id=9, name="nobody")
    assert (7 in rows, 9 in rows, len(rows)) == (True, False, 2)
    assert rows.table(at_horn(0.0)).rows == [(7, None, "b", None), (8, None, "c", None)]
    assert before == wards().table(at_horn(0.0))


@pytest.mark.parametrize("key", [(), "id", ("id", "name")])
def test_many_rows_at_once_are_as_one_by_one(key):
    ids, names = np.arange(100) % 30, np.ma.MaskedArray(["a", "b"] * 50, np.arange(100) % 7 == 0)
    one_by_one, at_once = gs.Rows(COLUMNS, key), gs.Rows(COLUMNS, key)
    for raw_s, (number, name) in enumerate(zip(ids, names.tolist(), strict=True)):
        one_by_one.add(id=number, name=name, time_s=raw_s)
    for part in slice(0), slice(40), slice(40, None):
        at_once.extend(id=ids[part], name=names[part], time_s=np.arange(100)[part])
    assert at_once.table(at_horn(5.0)) == one_by_one.table(at_horn(5.0))
    assert len(at_once) == {0: 100, 1: 30, 2: 45}[len(at_once.key)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.add(id=1, nme="a"), "no column 'nme'"),
        (lambda rows: rows.add(id=1, name=3), "'name' is str, but holds int"),
        (lambda rows: rows.add(id=1 << 63), "'id' holds signed 64-bit"),
        (lambda rows: rows.update(id=7, name="b", time_s="1:00"), "'time_s' is float"),
        (lambda rows: rows.update(name="a"), r"key here is \('id',\)"),
        (lambda rows: rows.extend(id=[1], name=["a", "b"]), "differ in length"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(change, message):
    rows = wards()
    with pytest.raises((TypeError, ValueError), match=message):
        change(rows)
    assert rows.table(at_horn(0.0)) == wards().table(at_horn(0.0))
    assert 1 not in rows


def saved(rows):
    stored = msgspec.msgpack.encode(StatePacker(None).pack(rows))
    return StateUnpacker(None).unpack(msgspec.msgpack.decode(stored))


@pytest.mark.parametrize("clone", [saved, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))])
def test_a_copy_goes_on_by_itself(clone):
    rows = wards()
    other = clone(rows)
    other.update(id=8, name="a", slots=[3])
    assert other.table(at_horn(0.0)).rows == [(7, 70.123, "a", [1, 2]), (8, 100.0, "a", [3])]
    assert rows.table(at_horn(0.0)) == wards().table(at_horn(0.0))


@pytest.mark.parametrize(
    "forge",
    [
        lambda rows: setattr(rows, "_count", 10**9),
        lambda rows: setattr(rows, "_null", rows._null[:1]),
        lambda rows: setattr(rows, "_cells", None),
        lambda rows: rows._cells["name: str"].fill(5),
        lambda rows: rows._cells["id: int"].fill(5),
        lambda rows: rows._distinct["name"].append(3),
        lambda rows: rows.columns.update(id=float),
    ],
)
def test_forged_rows_are_refused(forge):
    rows = wards()
    forge(rows)
    with pytest.raises(ValueError, match="do not fit their columns"):
        saved(rows)


class Hits(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")

    def start(self):
        return gs.Rows({"time_s": gs.GameTime, "target": str})

    def on_combat(self, rows, entry):
        rows.add(time_s=entry, target=entry.target)

    def result(self, rows, match):
        return rows.table(match)


def test_rows_as_a_state_keep_the_laws():
    assert len(gs.fold(duel().stream(), Hits())[0])
    check_laws(Hits(), duel().stream(), new_process=False)

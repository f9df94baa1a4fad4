import copy
import enum
import pickle
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.engine.checkpoint.packing import StatePacker, StateUnpacker
from gem_stream.testing import check_laws
from tests.engine.support import duel

PLAYERS = (gs.Player(7, gs.DIRE, 7, "b", 25, "lina", None, None),)
COLUMNS = {"id": int, "time_s": gs.GameTime, "name": str, "slots": list[int]}


def at_horn(horn_s):
    return gs.Match(None, gs.Facts(horn_s=horn_s, players=PLAYERS))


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
        lambda cells, texts: (cells[:3], texts),
        lambda cells, texts: (cells.astype(float), texts),
        lambda cells, texts: (np.full_like(cells, 5), texts),  # no such text
        lambda cells, texts: (cells[:, [0, 0]], texts),  # one key twice
        lambda cells, texts: (cells, [["a", "a"], texts[1]]),
        lambda cells, texts: (cells, [[3], texts[1]]),
        lambda cells, texts: (cells, []),
    ],
)
def test_forged_rows_are_refused(forge):
    with pytest.raises((ValueError, TypeError)):
        wards().empty().restore(*forge(*wards().stored()))


class Rune(enum.IntEnum):
    HASTE, DOUBLE_DAMAGE = 1, 0


def test_a_slot_brings_its_hero_and_an_enum_its_names():
    rows = gs.Rows(
        {"n": gs.RowNumber, "slot": gs.Slot, "rune": Rune, "by_slot": gs.Slot, "by_side": str}
    )
    then = gs.Player(7, gs.DIRE, 7, "b", 14, "pudge", None, None)
    assert rows.add(slot=then, rune=Rune.HASTE, by_slot=then) == 1
    rows.add(slot=None, side="radiant", rune=9)
    rows.extend(np.array([True, False, True]), slot=np.array([7, 7, -1]), rune=0, by_slot=7)
    rows.update(n=2, by_slot=then)
    table = rows.table(at_horn(0.0))
    assert list(table.columns) == ["n", "slot", "hero", "side", "rune", "by_slot", "by_side"]
    assert table.rows == [
        (1, 7, "pudge", "dire", "haste", 7, "dire"),  # as the player was then
        (2, None, None, "radiant", "9", 7, "dire"),
        (3, 7, "lina", "dire", "double_damage", 7, "dire"),
        (4, None, None, None, "double_damage", 7, "dire"),
    ]
    assert (table.key, rows[1]["rune"], rows[3]["slot"]) == (("n",), 1, 7)


NUMBERS = st.sampled_from([-(2**62), -1, 0, 1, 2**32, 2**40])
HITS = st.tuples(st.sampled_from([-1, 7, 2]), st.integers(-1, 2), NUMBERS, st.integers(-9, 2**31))


@given(st.lists(st.tuples(st.booleans(), st.lists(HITS, max_size=40)), max_size=4))
def test_sums_are_those_of_a_counter(batches):
    columns = {"slot": gs.Slot, "target": str, "id": int, "amount": int, "hits": int}
    sums, names = gs.Sums(columns, of=("amount", "hits")), ["b", "a", "c", None]
    amounts, hits = Counter(), Counter()
    for is_at_once, batch in batches:
        slot, target, number, amount = np.array(batch, np.int64).reshape(-1, 4).T
        if is_at_once:
            sums.extend(
                slot=slot, target=gs.Names(target, names[:3]), id=number, amount=amount, hits=1
            )
        for slot, target, number, amount in batch:
            if not is_at_once:
                sums.add(slot=slot, target=names[target], id=number, amount=amount, hits=1)
            if slot >= 0:
                amounts[slot, names[target] or "", number] += amount
                hits[slot, names[target] or "", number] += 1
    for each in sums, saved(sums):
        rows = [(r[0], r[3] or "", *r[4:]) for r in each.table(at_horn(0.0)).rows]
        assert rows == [(*key, amounts[key], hits[key]) for key in sorted(hits)]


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


def test_a_table_with_no_key_is_updated_by_the_number_that_add_gave():
    rows = gs.Rows({"a": int, "b": int})
    first, _ = rows.add(a=1), rows.add(a=2)
    rows.update(first, b=5)
    rows.update(3, b=6)
    assert rows.as_dicts() == [{"a": 1, "b": 5}, {"a": 2, "b": None}]
    with pytest.raises(TypeError, match="needs a key"):
        gs.Rows({"a": int}, "a").update(1, a=2)


@pytest.mark.parametrize(
    "keep",
    [np.array([0, 0, 1, 1], np.int32), [0, 0, 1, 1], np.ma.array([1] * 4, mask=[1, 1, 0, 0])],
)
def test_flags_are_a_mask_and_not_the_places_of_rows(keep):
    rows = gs.Rows({"a": int})
    rows.extend(keep, a=np.array([10, 20, 30, 40]))
    assert rows.table(at_horn(0.0)).rows == [(30,), (40,)]


@pytest.mark.parametrize("keep", [[0, 1], [2, 1, 0], True])
def test_what_is_no_mask_is_refused(keep):
    with pytest.raises(ValueError, match="for each of the 3 rows"):
        gs.Rows({"a": int}).extend(keep, a=[1, 2, 3])


@pytest.mark.parametrize(
    ("kind", "values", "shown"),
    [
        (int, np.array([3.0, np.nan], np.float32), [3, None]),
        (int, np.array([True, False]), [1, 0]),
        (bool, np.array([1, 0], np.int32), [True, False]),
        (bool, np.array([1, 0], np.uint8), [True, False]),
        (bool, np.array([1.0, np.nan]), [True, None]),
        (Rune, np.array(["HASTE", "double_damage"]), ["haste", "double_damage"]),
        (int, np.array([1.5]), None),
        (int, np.array([2.0**60]), None),
        (bool, np.array([2]), None),
        (Rune, np.array(["bounty"]), None),
    ],
)
def test_a_value_counts_the_same_alone_and_in_any_array(kind, values, shown):
    rows = gs.Rows({"a": kind})
    changes = [
        lambda: [rows.add(a=each) for each in values],
        lambda: rows.extend(a=values),
        lambda: rows.extend(a=values.tolist()),
        lambda: rows.extend(a=np.ma.array(values)),
    ]
    for change in changes:
        with nullcontext() if shown else pytest.raises((TypeError, ValueError), match="column 'a'"):
            change()
    assert repr([row["a"] for row in rows.table(at_horn(0.0))]) == repr((shown or []) * 4)


def test_a_row_that_takes_the_place_of_another_takes_its_number():
    one_by_one, at_once = (gs.Rows({"n": gs.RowNumber, "name": str}, "name") for _ in range(2))
    assert [one_by_one.add(name=name) for name in "aabac"] == [1, 1, 2, 1, 3]
    at_once.extend(name=[*"aab"])
    at_once.extend(name=[*"ac"])
    for rows in one_by_one, at_once:
        assert rows.table(at_horn(0.0)).rows == [(1, "a"), (2, "b"), (3, "c")]


def test_a_hero_that_only_a_slots_number_tells_is_no_key():
    rows = gs.Rows({"slot": gs.Slot}, "hero")
    rows.add(slot=PLAYERS[0])
    for change in lambda: rows.add(slot=2), lambda: rows.extend(slot=[2, 7]):
        with pytest.raises(TypeError, match="make 'slot' the key"):
            change()
    assert rows.table(at_horn(0.0)).rows == [(7, "lina", "dire")]


def test_a_side_that_is_no_text_is_the_users_own():
    rows = gs.Rows({"slot": gs.Slot, "side": int})
    rows.add(slot=7, side=-1)
    rows.add(slot=7)
    assert [row["side"] for row in rows.table(at_horn(0.0))] == [-1, None]


def test_sums_keep_given_sides_apart_and_have_the_latest_hero():
    sums = gs.Sums({"by_slot": gs.Slot, "by_hero": str, "by_side": str, "kills": int}, "kills")
    sums.add(by_slot=gs.Player(7, gs.DIRE, 7, "b", None, None, None, None), kills=1)
    sums.extend(by_slot=[7], kills=2)
    sums.add(by_slot=None, by_side="radiant", kills=4)
    sums.add(by_side="dire", kills=8)
    sums.add(by_slot=None, by_side="dire", kills=16)
    assert sums.table(at_horn(0.0)).rows == [
        (None, None, "radiant", 4),
        (None, None, "dire", 24),
        (7, "lina", "dire", 3),
    ]


def test_sums_are_sorted_by_negative_floats_too():
    sums = gs.Sums({"x": float, "count": int}, "count")
    sums.extend(x=[-1.0, 2.0, None, -3.0, 0.0], count=1)
    assert [row["x"] for row in sums.table(at_horn(0.0))] == [None, -3.0, -1.0, 0.0, 2.0]


@pytest.mark.parametrize("amount", [2**62, -(2**62)])
def test_a_sum_does_not_wrap_around(amount):
    with pytest.raises(ValueError, match="a sum of amount outgrows"):
        gs.Sums({"amount": int}, "amount").extend(amount=[amount, amount])


def test_a_sum_of_nothing_but_nulls_is_null():
    sums = gs.Sums({"kind": str, "amount": int}, "amount")
    sums.extend(kind=list("aabbcc"), amount=[None, None, None, -2, 3, None])
    assert saved(sums).table(at_horn(0.0)).rows == [("a", None), ("b", -2), ("c", 3)]

import dataclasses
import enum
import pickle
import sys
from collections import Counter
from typing import Literal, NamedTuple

import msgspec
import numpy as np
import polars
import pytest

import gem_stream as gs
from tests.engine.support import Gives, Total, duel

COLUMNS = {"n": int, "x": float, "ok": bool, "name": str}
TABLE = gs.Table(COLUMNS, [(1, 0.5, True, "a"), (None, None, None, None)])


class Row(msgspec.Struct):
    n: int
    name: str | None


@dataclasses.dataclass
class DataRow:
    n: int
    name: Literal["a"] | None


class TupleRow(NamedTuple):
    n: int
    name: str | None


class Named(gs.Result, frozen=True):
    def tables(self):
        return {"first": TABLE, "<b>": gs.Table({"<i>": str}, [("<script>",)])}


def tables(*reducers):
    return gs.analyze(duel().stream(), reducers).tables()


@pytest.mark.parametrize(
    "result",
    [
        [{"n": 1, "name": None}],
        {"n": 1, "name": None},
        [Row(1, None)],
        Row(1, None),
        (DataRow(1, None),),
        [TupleRow(1, None)],
        {"gives": [Row(1, None)]},
        gs.Table({"n": int, "name": str}, [(1, None)]),
        gs.Table({"n": int, "name": str}, [(1, None)]).to_pandas(),
        {"gives": polars.DataFrame({"n": [1], "name": [None]})},
    ],
)
def test_plain_results_become_tables(result):
    assert tables(Gives(result))["gives"] == gs.Table({"n": int, "name": str}, [(1, None)])


def test_numbers_counters_and_nothing():
    assert list(gs.tables_of(7)["result"]) == [{"value": 7}]
    assert list(gs.tables_of(Counter(a=2))["result"]) == [{"key": "a", "value": 2}]
    assert list(gs.tables_of({(1, 2): 3})["result"]) == [{"key_1": 1, "key_2": 2, "value": 3}]
    assert gs.tables_of(None) == {}


def test_an_empty_counter_is_an_empty_table():
    assert len(gs.tables_of(Counter())["result"]) == 0


def test_rows_of_dicts_may_differ():
    (table,) = gs.tables_of([{"a": 1}, {"a": 2.5, "b": "x"}]).values()
    assert table == gs.Table({"a": float, "b": str}, [(1.0, None), (2.5, "x")])


def test_values_become_pythons_own_and_nan_is_null():
    lane = enum.IntEnum("Lane", "BOT").BOT
    rows = [(np.int8(1), np.float32("nan"), np.True_, np.str_("a")), (lane, 2, False, "b")]
    table = gs.Table(COLUMNS, [*rows, (3, float("inf"), None, None)])
    assert repr(table.rows) == "[(1, None, True, 'a'), (1, 2.0, False, 'b'), (3, None, None, None)]"


@pytest.mark.parametrize("result", [[{"a": 1}, {"a": "x"}], [{"a": [[1]]}], object(), [(1, 2)]])
def test_a_result_that_is_no_table_is_the_reducers_fault(result):
    with pytest.raises(gs.ReducerError, match="gives failed to give its tables"):
        tables(Gives(result))


def test_a_value_of_the_wrong_type_is_never_converted():
    with pytest.raises(TypeError, match="'n' is int, but holds float"):
        gs.Table({"n": int}, [(1.5,)])
    with pytest.raises(ValueError, match="one value for each"):
        gs.Table({"n": int}, [(1, 2)])


def test_names_are_distinct_and_fit_for_files():
    names = "players", "../../etc/x", "NUL", "Same", "same", "", "_hidden", "x" * 300
    found = tables(Gives(dict.fromkeys(names, TABLE)), Total(), Total(2), Total())
    assert list(found) == [
        *("players", "gives_players", "etc_x", "NUL_table", "Same", "gives_same", "table"),
        *("hidden", "x" * 50, "total", "total_2"),
    ]
    assert [row["hero"] for row in found["players"]] == ["npc_dota_hero_axe", "npc_dota_hero_lina"]


@pytest.mark.parametrize("rows", [TABLE.rows, TABLE.rows[1:], []])
def test_frames_have_fixed_types_and_real_nulls(rows):
    table = gs.Table(COLUMNS, rows)
    arrow, pandas, frame = table.to_arrow(), table.to_pandas(), table.to_polars()
    assert list(map(str, arrow.schema.types)) == ["int64", "double", "bool", "string"]
    assert list(map(str, pandas.dtypes)) == ["Int64", "Float64", "boolean", "string"]
    assert frame.dtypes == [polars.Int64, polars.Float64, polars.Boolean, polars.String]
    assert arrow.to_pylist() == frame.to_dicts() == list(table)
    assert pandas.isna().sum().tolist() == [min(len(rows), 1)] * 4


def test_an_unsigned_64_bit_value_survives():
    assert gs.Table({"id": int}, [(2**64 - 1,)]).to_pandas()["id"][0] == 2**64 - 1


def test_a_result_gives_its_tables_by_name_and_shows_them_escaped():
    result = Named(match=gs.analyze(duel().stream(), []).match, warnings=("<img>",))
    assert result.to_arrow() == TABLE.to_arrow()
    assert result.to_polars("<b>").to_dicts() == [{"<i>": "<script>"}]
    with pytest.raises(gs.UsageError, match="no table 'frist'"):
        result.to_pandas("frist")
    page = result._repr_html_()
    assert "simulated" in page
    for tag in "b", "i", "script", "img":
        assert f"<{tag}>" not in page
        assert f"&lt;{tag}&gt;" in page


def test_a_missing_extra_names_the_libraries_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(ImportError, match="extra 'polars'") as caught:
        TABLE.to_polars()
    assert isinstance(caught.value, gs.UsageError)
    libraries = str(caught.value).partition(" -m pip install ")[2].split()
    assert sorted(each.partition(">")[0] for each in libraries) == ['"polars', '"pyarrow']


def test_a_table_from_columns_keeps_its_values_when_the_arrays_change():
    arrays = {
        "n": np.ma.MaskedArray([1, 7], [False, True], np.uint8),
        "x": np.array([0.5, np.nan], np.float32),
        "ok": [True, None],
        "name": np.ma.MaskedArray(["a", "b"], [False, True]),
    }
    table = gs.Table.from_columns(COLUMNS, arrays, key="n")
    arrays["n"][:], arrays["x"][:], arrays["ok"][0], arrays["name"][:] = 3, 3, False, "c"
    table.to_numpy("n")[:] = 4
    assert (table, table.rows, table.key) == (TABLE, [(1, 0.5, True, "a"), (None,) * 4], ("n",))
    assert table.to_arrow() == TABLE.to_arrow()
    assert [table.to_numpy(n).tolist() for n in COLUMNS] == [[v, None] for v in table.rows[0]]
    assert pickle.loads(pickle.dumps(table)) == TABLE


@pytest.mark.parametrize(
    ("values", "key", "message"),
    [
        ({"n": np.array([1.5]), "name": ["a"]}, (), "'n' is int, but holds float"),
        ({"n": [1], "name": "a"}, (), "'name' needs a value for each row"),
        ({"n": [1], "name": []}, (), "differ in length: {'n': 1, 'name': 0}"),
        ({"n": [1], "nam": ["a"]}, (), "the values are .*'nam'"),
        ({"n": [1], "name": ["a"]}, "m", "the key 'm' is none"),
    ],
)
def test_wrong_columns_are_named(values, key, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gs.Table.from_columns({"n": int, "name": str}, values, key)


class Kill(NamedTuple):
    slots: tuple[int, ...]
    at: list[float] | None
    seen: list[bool]
    said: list[str | None]


def test_columns_of_lists():
    kills = [Kill((1, 2), [0.5, 1], [True], ["<b>", None]), Kill((), None, [], [])]
    table = gs.Table.of(Kill, kills)
    assert list(table.columns.values()) == [list[int], list[float], list[bool], list[str]]
    assert table.rows == [([1, 2], [0.5, 1.0], [True], ["<b>", None]), ([], None, [], [])]
    assert gs.tables_of([kill._asdict() for kill in kills])["result"] == table
    assert table.to_arrow().to_pylist() == table.to_polars().to_dicts() == list(table)
    assert table.to_pandas().to_dict("records") == list(table)
    assert gs.tables_of(table.to_pandas())["result"] == table
    assert "<td>1, 2</td>" in table._repr_html_()
    assert "<b>" not in table._repr_html_()
    with pytest.raises(TypeError, match=r"'a' is list\[int\], but holds \['x'\]"):
        gs.Table({"a": list[int]}, [(["x"],)])


def test_a_dict_is_no_row_of_values():
    with pytest.raises(TypeError, match="no dict"):
        gs.Table({"hero": str}, [{"hero": "axe"}])

"""The states of Wards, Items, Inventory, Abilities, Runes, Camps, Vision, Buildings, Scoreboard."""

import math
from typing import Any

import gem_stream as gs

from ..camps.reducer import Pull
from ..camps.trail import Trail
from ..constants import SIDE_OF_TEAM
from ..runes.reducer import Rune, Sighting
from ..wards.reducer import End

Row = dict[str, Any]


def _state(reducer: Any, tables: dict[str, list[Row]], **fields: Any) -> Any:
    state = reducer.start()
    for name, rows in tables.items():
        for row in rows:
            state.tables[name].add(**row)
    for name, value in fields.items():
        setattr(state, name, value)
    return state


def wards(reducer: Any, saved: Row, version: int) -> Any:
    """An end that waited for its other record had no owner and no age."""
    waiting = {
        name: [
            End(e["raw_s"], e["kind"], SIDE_OF_TEAM.get(e["team"]), None, False, e["columns"])
            for e in saved[name]
        ]
        for name in ("ends", "entries")
    }
    return _state(reducer, {"wards": saved["rows"]}, standing=saved["standing"], **waiting)


def items(reducer: Any, saved: Row, version: int) -> Any:
    """Sales were not read, so `is_refunded` of the earlier purchases is null."""
    rows = saved.pop("rows")
    return _state(reducer, {"purchases": rows}, **saved)


def inventory(reducer: Any, saved: Row, version: int) -> Any:
    return _state(reducer, {"inventory": saved["rows"]}, held=dict(enumerate(saved["held"])))


def abilities(reducer: Any, saved: Row, version: int) -> Any:
    return _state(reducer, {"ability_build": saved["build"], "casts": saved["casts"]})


def runes(reducer: Any, saved: Row, version: int) -> Any:
    """A rune was its name, or a newer one its number as text."""
    for each in (*saved["runes"], *saved["spawns"], *saved["gone"], *saved["told"]):
        name = each["rune"]
        each["rune"] = name and int(Rune.__members__.get(name.upper(), name))
    return _state(
        reducer,
        {"runes": saved["runes"], "rune_spawns": saved["spawns"]},
        bottled=[
            Sighting(0, saved["runes"][number - 1]["rune"], None, None, slot, number)
            for slot, (_, number) in saved["bottled"].items()
        ],
        **{name: [Sighting(**each) for each in saved[name]] for name in ("gone", "told")},
        **{name: saved[name] for name in ("lying", "has_notices")},
        resumed_s=-math.inf,
    )


def camps(reducer: Any, saved: Row, version: int) -> Any:
    trail = Trail(**saved["trail"] | {"seconds": gs.Seconds(**saved["trail"]["seconds"])})
    tables = {name: saved[name] for name in reducer.tables}
    return _state(reducer, tables, trail=trail, open=[Pull(**each) for each in saved["open"]])


def vision(reducer: Any, saved: Row, version: int) -> Any:
    return _state(reducer, {"vision": saved["rows"]}, open=saved["open"], has_begun=True)


def buildings(reducer: Any, saved: Row, version: int) -> Any:
    return _state(reducer, {"buildings": saved["rows"]}, standing=set(saved["standing"]))


def scoreboard(reducer: Any, saved: Row, version: int) -> Any:
    return _state(reducer, {}, **saved)


UPGRADES = {
    each.__name__.title(): each
    for each in (wards, items, inventory, abilities, runes, camps, vision, buildings, scoreboard)
}

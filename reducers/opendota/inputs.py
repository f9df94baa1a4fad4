"""The results that the document is made of, and how OpenDota writes a time, a slot or a name."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import UNKNOWN_NAME
from ..lanes.reducer import LanesResult
from ..positions.reducer import PositionsResult
from .extras.summary import DETAILS, METADATA

Row = dict[str, Any]
Keys = dict[str, Any]  # a part of the document; a key whose value is None is left out

FIRST_DIRE_SLOT = 128
_TEAM_SIZE = gs.SLOTS // 2
_ROUNDING_S = 0.001  # the tables' times are rounded, and a packet may lie on a half second


class Unknown(Exception):
    """The source cannot tell something, so the keys that rest on it are left out."""


class Casts(NamedTuple):
    second: NDArray[np.float64]  # NaN until the horn
    slot: NDArray[np.int64]
    name: NDArray[np.object_]
    target: NDArray[np.object_]
    is_item: NDArray[np.bool_]
    is_at_hero: NDArray[np.bool_]


class Inputs:
    def __init__(
        self,
        match: gs.Match,
        tables: Mapping[str, gs.Table],
        positions: PositionsResult,
        lanes: LanesResult,
    ) -> None:
        self.match, self.tables, self.positions, self.lanes = match, tables, positions, lanes
        texts = {row["message"]: row["json"] for row in tables.get("summaries", ())}
        self.details: Row = json.loads(texts.get(DETAILS, "{}"))  # Valve's summary, once it comes
        self.builds: dict[str, list[int]] = json.loads(texts.get(METADATA, "{}"))
        self._groups: dict[tuple[str, str], dict[Any, list[Row]]] = {}

    def table(self, name: str) -> gs.Table:
        if name not in self.tables:
            raise Unknown(name)
        return self.tables[name]

    def rows(self, table: str, /, **equal: Any) -> list[Row]:
        """The table's rows in which one column has this value, as in `slot=3`."""
        ((column, value),) = equal.items()
        if (table, column) not in self._groups:
            groups = defaultdict(list)
            for row in self.table(table):
                groups[row[column]].append(row)
            self._groups[table, column] = groups
        return self._groups[table, column].get(value, [])

    def by_minute(self, table: str, slot: int, column: str) -> list[Any] | None:
        """A player's column as a list by minute. None if a minute is missing."""
        found = {row["minute"]: row[column] for row in self.rows(table, slot=slot)}
        values = [found.get(minute) for minute in range(len(found))]
        return None if None in values or not values else values

    def second(self, time_s: float | None) -> int:
        """OpenDota's second for one of our game times."""
        if time_s is None:
            raise Unknown("time")
        return gs.whole_second(time_s + self.horn_s + _ROUNDING_S) - gs.whole_second(self.horn_s)

    def logged(self, row: Row) -> int:
        """The second of a row from the combat log, whose entries state their own time."""
        if row["timestamp"] is None:
            return self.second(row["time_s"])
        return gs.whole_second(row["timestamp"]) - gs.whole_second(self.horn_s)

    def announced(self, row: Row) -> int:
        """The second of a message or a new entity. OpenDota's clock is then a packet behind."""
        before_s = row["before_s"]
        return self.second(row.get("time_s") if before_s is None else before_s)

    @property
    def horn_s(self) -> float:
        if self.match.facts.horn_s is None:
            raise Unknown("horn")
        return self.match.facts.horn_s

    @cached_property
    def casts(self) -> Casts:
        column, horn_s = self.table("casts").to_numpy, self.match.facts.horn_s or math.nan
        stated, packet_s = column("timestamp").data, column("time_s").data + horn_s
        second = np.floor(np.where(np.isnan(stated), packet_s, stated) + 0.5)
        slot, name, target, is_item = (column(name).data for name in Casts._fields[1:5])
        is_at_hero = ~np.ma.getmaskarray(column("target_slot"))
        for unit in self.hero_units:
            is_at_hero |= target == unit
        return Casts(second - np.floor(horn_s + 0.5), slot, name, target, is_item, is_at_hero)

    @cached_property
    def hero_units(self) -> set[str]:
        """The units that nobody plays, but that the combat log and so OpenDota take for heroes."""
        return {row["unit"] for row in self.tables.get("hero_units", ())}

    def samples(self, slot: int, column: str) -> dict[int, int]:
        """A player's known values in the once-a-second samples, by second."""
        seconds, slots, values = map(self.table("samples").to_numpy, ("second", "slot", column))
        keep = (slots.data == slot) & ~values.mask
        return dict(zip(seconds.data[keep].tolist(), values.data[keep].tolist(), strict=True))

    def sampled_place(self, slot: int, second: int) -> tuple[float, float] | None:
        """Where a hero is in the sample of that second."""
        for x, y in self.positions.points[self.positions.seconds == second, slot].tolist():
            return None if math.isnan(x) else (x, y)
        return None

    def slot_with_id(self, player_id: int) -> int | None:
        return next((each.slot for each in self.match.players if each.row == player_id), None)

    def summary_of(self, player: gs.Player) -> Row:
        """The player's part of Valve's summary, or an empty one."""
        players, wanted = self.details.get("players", ()), player_slot(player.slot)
        return next((each for each in players if each.get("player_slot") == wanted), {})


def player_slot(slot: int) -> int:
    return slot if slot < _TEAM_SIZE else slot - _TEAM_SIZE + FIRST_DIRE_SLOT


def slots(slot: int | None) -> Keys:
    """The two ways in which a row of a log names its player."""
    return {} if slot is None else {"slot": slot, "player_slot": player_slot(slot)}


def inflictor_key(name: str | None) -> str:
    return "null" if name is None else name.removeprefix("item_")


def unit_key(name: str | None, is_illusion: bool = False) -> str:
    return "illusion_" * is_illusion + (name or UNKNOWN_NAME)


def known(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value is not None}


def counts(keys: Iterable[Any]) -> dict[str, int]:
    return dict(Counter(map(str, keys)))


def sums(pairs: Iterable[tuple[Any, int]]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for key, amount in pairs:
        totals[str(key)] += amount
    return dict(totals)


def nested_sums(triples: Iterable[tuple[Any, Any, int]]) -> dict[str, dict[str, int]]:
    groups = defaultdict(list)
    for outer, inner, amount in triples:
        groups[str(outer)].append((inner, amount))
    return {outer: sums(pairs) for outer, pairs in groups.items()}


def number(value: float) -> int | float:
    """The value as JavaScript prints it, where a whole number has no point."""
    return int(value) if value == int(value) else value


def float32(value: float) -> int | float:
    """The shortest decimal that gives this float32, such as 0.8333333."""
    return number(float(str(np.float32(value))))


def map_units(world: float | None) -> int | float:
    """A coordinate in OpenDota's cells, to one decimal."""
    if world is None or not math.isfinite(world):
        raise Unknown("position")
    return number(math.floor(world / 128 * 10 + 0.5) / 10)


def cell(world: float | None) -> int:
    return math.floor(map_units(world) + 0.5)

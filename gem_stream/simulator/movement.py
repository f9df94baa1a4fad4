"""Moves the units of a simulated match along their tracks, a packet at a time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.terrain import Track
from gem_stream.simulator.writer import ReplayWriter

_CELL_X, _CELL_Y, _VEC_X, _VEC_Y = position_fields(0, 0)


@dataclass(slots=True)
class Unit:
    entity: WrittenEntity
    first_step: int
    places: list[list[float]]  # those that it reports
    x: float
    y: float


class Movement:
    def __init__(self, writer: ReplayWriter) -> None:
        self._writer = writer
        # By the steps between a unit's reports, and the remainder of the steps that have one.
        self._groups: defaultdict[tuple[int, int], dict[WrittenEntity, Unit]] = defaultdict(dict)

    def add(self, entity: WrittenEntity, first_step: int, track: Track, stride: int = 1) -> None:
        places = track[::stride].tolist()
        self._writer.update(entity, position_fields(*places[0]))
        if len(places) > 1:
            unit = Unit(entity, first_step, places, *places[0])
            self._groups[stride, first_step % stride][entity] = unit

    def remove(self, entity: WrittenEntity) -> None:
        for units in self._groups.values():
            units.pop(entity, None)

    def move(self, step: int) -> None:
        for (stride, remainder), units in self._groups.items():
            if step % stride == remainder:
                self._report(units.values(), step, stride)

    def _report(self, units: Iterable[Unit], step: int, stride: int) -> None:
        """As in the game, only what has changed is sent."""
        update = self._writer.update
        for unit in units:
            age = (step - unit.first_step) // stride
            if age >= len(unit.places) or unit.entity.has_left:
                continue
            x, y = unit.places[age]
            fields: dict[str, Any] = {}
            if x != unit.x:
                fields[_VEC_X] = x % 256
                if x // 256 != unit.x // 256:
                    fields[_CELL_X] = int(x // 256) * 2
            if y != unit.y:
                fields[_VEC_Y] = y % 256
                if y // 256 != unit.y // 256:
                    fields[_CELL_Y] = int(y // 256) * 2
            if fields:
                unit.x, unit.y = x, y
                update(unit.entity, fields)

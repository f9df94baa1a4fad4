"""Moves the units of a simulated match along their tracks, a packet at a time."""

from dataclasses import dataclass
from typing import Any

from gem_stream.simulator.entities import Entity
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.script.contents import Track
from gem_stream.simulator.writer import ReplayWriter

_CELL_X, _CELL_Y, _VEC_X, _VEC_Y = position_fields(0, 0)


@dataclass(slots=True)
class Unit:
    entity: Entity
    first_step: int
    places: list[list[float]]
    stride: int  # it reports its place every so many steps
    x: float
    y: float


class Movement:
    def __init__(self, writer: ReplayWriter) -> None:
        self._writer = writer
        self._units: dict[int, Unit] = {}

    def add(self, entity: Entity, first_step: int, track: Track, stride: int = 1) -> None:
        places = track.tolist()
        self._writer.update(entity, position_fields(*places[0]))
        if len(places) > 1:
            self._units[entity.index] = Unit(entity, first_step, places, stride, *places[0])

    def remove(self, entity: Entity) -> None:
        self._units.pop(entity.index, None)

    def move(self, step: int) -> None:
        """As in the game, only what has changed is sent."""
        update = self._writer.update
        for unit in self._units.values():
            age = step - unit.first_step
            if age % unit.stride or age >= len(unit.places) or unit.entity.has_left:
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

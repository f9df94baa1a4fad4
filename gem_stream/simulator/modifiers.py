"""Keeps the table of active modifiers, whose rows are reused as modifiers come and go."""

from collections import Counter
from typing import Any

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.writer import ReplayWriter
from gem_stream.wire import valve_pb2 as valve

_ACTIVE, _REMOVED = 1, 2


class Modifiers:
    def __init__(self, writer: ReplayWriter) -> None:
        self._writer = writer
        self._names, self._table = writer.table("ModifierNames"), writer.table("ActiveModifiers")
        self._active: dict[int, valve.Modifier] = {}
        self._counts: Counter[int] = Counter()  # of those that are active, by bearer
        self._free_rows: list[int] = []
        self._serial = len(self._table.rows)

    def add(
        self,
        name: str,
        parent: WrittenEntity,
        caster: WrittenEntity,
        duration_s: float,
        **fields: Any,
    ) -> int:
        """Returns its row. `fields` are further ones of `valve.Modifier`."""
        row = self._free_rows.pop() if self._free_rows else len(self._table.rows)
        self._serial += 1
        self._active[row] = valve.Modifier(
            entry_type=_ACTIVE,
            parent=parent.handle,
            index=self._counts[parent.handle],
            serial=self._serial,
            modifier_class=self._names.index(name),
            ability_level=1,
            creation_time=self._writer.raw_s,
            duration=duration_s,
            caster=caster.handle,
        )
        self._counts[parent.handle] += 1
        self.change(row, **fields)
        return row

    def change(self, row: int, **fields: Any) -> None:
        """Such as `change(row, stack_count=2)`."""
        self._active[row].MergeFrom(valve.Modifier(**fields))
        self._table.set(str(row), self._active[row].SerializeToString())

    def remove(self, row: int) -> None:
        was = self._active.pop(row)
        self._counts[was.parent] -= 1
        gone = valve.Modifier(
            entry_type=_REMOVED, parent=was.parent, index=was.index, serial=was.serial
        )
        self._table.set(str(row), gone.SerializeToString())
        self._free_rows.append(row)

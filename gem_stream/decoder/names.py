"""The string tables that events take their names from. A name can come after its event."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.string_tables import StringTables, TableChange
from gem_stream.events import combat_fields, modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.combat import CombatType, build_combat
from gem_stream.events.modifiers import Cells, build_modifiers
from gem_stream.events.selection import NAME_FIELDS
from gem_stream.limits import MAX_TABLE_ROWS
from gem_stream.wire.parse import text

COMBAT_NAMES, ENTITY_NAMES, MODIFIER_NAMES = "CombatLogNames", "EntityNames", "ModifierNames"

_IS_NAME = np.zeros(256, np.bool_)  # by the number of a combat entry's field
_IS_NAME[[n for n, each in combat_fields.DETAILS.items() if each.kind == combat_fields.NAME]] = True


class NameTables:
    def __init__(self, tables: StringTables) -> None:
        self._tables = tables
        self._keys: dict[str, list[bytes]] = {}
        self._names: dict[str, tuple[str, ...]] = {}

    def of(self, table: str) -> tuple[str, ...]:
        keys, decoded = self._tables[table].keys, self._keys.get(table, [])
        if keys != decoded:
            kept = len(decoded) if keys[: len(decoded)] == decoded else 0
            self._names[table] = (*self._names.get(table, ())[:kept], *map(text, keys[kept:]))
            self._keys[table] = keys.copy()
        return self._names.get(table, ())

    def is_renaming(self, change: TableChange) -> bool:
        """Whether earlier events would get another name. New rows need not end a batch."""
        table, rows = change
        known = len(table.keys) if table.name in (COMBAT_NAMES, ENTITY_NAMES) else 0
        return any(row < known and table.keys[row] != key for row, (key, _) in rows.items())

    def lacks_any(self, batch: Batch, modifier_cells: Cells, from_step: int) -> bool:
        """Whether an event of that step or a later one names a row that has not come."""
        combat, entities, writes = batch.combat, batch.entities, batch.writes
        entry = np.searchsorted(combat.step, np.int32(from_step))
        details = slice(combat.details.first[entry], None)
        units = combat.details.value[details][_IS_NAME[combat.details.number[details]]]
        items = combat.value[entry:][combat.type[entry:] == CombatType.PURCHASE.value]
        written = slice(entities.first_write[entities.step.searchsorted(np.int32(from_step))], None)
        ids = (each for name in NAME_FIELDS for each in batch.schema.ids_by_name.get(name, ()))
        named = (writes.value[written][writes.field[written] == each] for each in ids)
        cells = modifier_cells[modifier_cells[:, modifiers.STEP] >= from_step]
        return (
            self._lacks(COMBAT_NAMES, units)
            or self._lacks(COMBAT_NAMES, items)
            or any(self._lacks(ENTITY_NAMES, rows) for rows in named)
            or self._lacks(MODIFIER_NAMES, cells[:, modifiers.NAME])
        )

    def attach(self, batch: Batch, modifier_cells: Cells) -> Batch:
        """The batch with its modifiers, and with all the names that have come by now."""
        combat, combat_names = batch.combat, self.of(COMBAT_NAMES)
        if len(combat.step) and combat_names != batch.combat_names:
            combat = build_combat(combat.step, combat.details, len(combat_names))
        named = modifiers.NOTHING
        if len(modifier_cells):
            named = build_modifiers(modifier_cells, self.of(MODIFIER_NAMES))
        entity_names = self.of(ENTITY_NAMES)
        return msgspec.structs.replace(
            batch, combat=combat, combat_names=combat_names, entity_names=entity_names, **named
        )

    def _lacks(self, table: str, rows: NDArray[np.integer]) -> bool:
        known = len(self._tables[table].keys)
        return bool(len(rows) and ((rows >= known) & (rows < MAX_TABLE_ROWS)).any())

"""The two string tables that events take their names from."""

from gem_stream.decoder.string_tables import Change, StringTables
from gem_stream.wire.parse import text

COMBAT_NAMES, ENTITY_NAMES = "CombatLogNames", "EntityNames"


class Names:
    def __init__(self, tables: StringTables) -> None:
        self._tables = tables
        self._keys: dict[str, list[bytes]] = {COMBAT_NAMES: [], ENTITY_NAMES: []}
        self._names: dict[str, tuple[str, ...]] = {COMBAT_NAMES: (), ENTITY_NAMES: ()}

    def current(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self._of(COMBAT_NAMES), self._of(ENTITY_NAMES)

    def is_renaming(self, change: Change) -> bool:
        """Whether earlier events would get another name. New rows need not end a batch."""
        table, rows = change
        known = len(table.keys) if table.name in self._keys else 0
        return any(row < known and table.keys[row] != key for row, (key, _) in rows.items())

    def _of(self, table: str) -> tuple[str, ...]:
        keys, decoded = self._tables[table].keys, self._keys[table]
        if keys != decoded:
            kept = len(decoded) if keys[: len(decoded)] == decoded else 0
            self._names[table] = (*self._names[table][:kept], *map(text, keys[kept:]))
            self._keys[table] = keys.copy()
        return self._names[table]

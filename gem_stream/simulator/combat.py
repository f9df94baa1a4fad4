"""Builds combat log entries from names."""

from typing import Any

from gem_stream.heroes import NPC_PREFIX
from gem_stream.simulator.string_tables import StringTable
from gem_stream.wire import valve_pb2 as valve

COMBAT_TYPES = {
    "DAMAGE": 0, "HEAL": 1, "MODIFIER_ADD": 2, "MODIFIER_REMOVE": 3, "DEATH": 4, "ABILITY": 5,
    "ITEM": 6, "GOLD": 8, "GAME_STATE": 9, "XP": 10, "PURCHASE": 11, "BUYBACK": 12,
}  # fmt: skip


def combat_entry(
    names: StringTable, kind: str | int, raw_s: float, fields: dict[str, Any]
) -> valve.CombatLogEntry:
    """Any text becomes its row in `names`. Timestamps and hero flags are filled in if left out."""
    entry: dict[str, Any] = {"timestamp": raw_s, "timestamp_raw": raw_s}
    for role in ("attacker", "target"):
        if isinstance(fields.get(role), str):
            entry[f"is_{role}_hero"] = fields[role].startswith(NPC_PREFIX)
    for name, value in fields.items():
        entry[name] = names.index(value) if isinstance(value, str) else value
    if entry.get("value"):
        entry["value"] &= 0xFFFFFFFF  # an int32, stored unsigned
    return valve.CombatLogEntry(type=COMBAT_TYPES[kind] if isinstance(kind, str) else kind, **entry)

"""The combat log tells a modifier's kind when it is put on, and its end when it is taken off."""

from typing import NamedTuple

import numpy as np

import gem_stream as gs

_LOG, _DAMAGE = gs.Selection(combat="MODIFIER_ADD"), gs.Selection(combat="DAMAGE")
_KINDS = {  # by the field of an entry that shows it
    "stun_duration": "stun",
    "root_modifier": "root",
    "silence_modifier": "silence",
    "slow_duration": "slow",
}
_DURATIONS = "stun_duration", "slow_duration", "modifier_duration"
_COLUMNS = {
    "slot": gs.Slot,
    "by_slot": gs.Slot,
    "inflictor": str,
    "kind": str,
    "start_s": gs.GameTime,
    "end_s": gs.GameTime,
    "number": gs.RowNumber,
}
_ABOUT = """A row for each stun, root, silence or slow that an enemy or a neutral put on a
real hero.

slot, hero, side: who suffered it.
by_slot: whose hero, illusion or summon did it. Null for any other unit.
inflictor: the modifier, such as modifier_stunned.
kind: stun or slow, if the combat entry has such a duration; root or silence, if it has that flag.
start_s: when it was put on.
end_s: when it was taken off, so a dispel or a death ends it. Null while it lasts, or if a gap or
    the match's end comes first.

A modifier of two kinds has two rows, and rows may overlap. The combat log marks no other kind, such
as a hex or a disarm.

A modifier's entry does not name a summon's owner. That is the player who has the credit for the
damage of that side's units of that name to heroes. If they dealt none, or several players had such
units, by_slot is null.

Stuns and slows are tested on a real combat log of 2025. Roots and silences are tested only on the
simulation, as that log has no flags.
"""
_NO_END = gs.Miss("some disables have no end_s: a gap hides it", gs.Causes.IN_PART, ("disables",))

Unit = tuple[str | None, int]  # a name in the combat log, and a team


class Active(NamedTuple):
    slot: int
    inflictor: str | None
    attacker: str | None
    due_s: float  # when it would run out
    numbers: list[int]  # a row for each of its kinds


class Disables(gs.Reducer):
    """Who was stunned, rooted, silenced or slowed, by whom, and for how long."""

    selection = gs.Selection(
        combat=("MODIFIER_ADD", "MODIFIER_REMOVE", "DAMAGE"),
        target="npc_dota_hero_*",
        looks_up=gs.PLAYERS,
    )
    ends_with_match = True
    view = ".views:DisablesView"
    tables = {"disables": gs.Rows(_COLUMNS, needs=_LOG, without={_DAMAGE: ""}, about=_ABOUT)}

    class State(gs.State):
        active: list[Active] = []
        owners: dict[Unit, int] = {}  # the slot that has the credit for a unit's damage, or -1
        rows_by: dict[Unit, list[int]] = {}  # the rows of each unit that is no hero

    def fold(self, state: State, batch: gs.Batch) -> None:
        if batch.gap and state.active:
            batch.game.warn(_NO_END)
            state.active.clear()
        if not len(batch.combat.step):
            return
        _learn_owners(state, batch)
        slots, names = gs.slots_of(batch, "target"), gs.names_of(batch, "inflictor")
        is_added = batch.combat.type == gs.CombatType.MODIFIER_ADD.value
        starts = is_added & (gs.details_of(batch, list(_KINDS)) > 0).any(axis=1)
        wanted = {*names[starts].tolist(), *(each.inflictor for each in state.active)}
        codes = [code for code in names.used() if names.names[code] in wanted]
        is_removed = batch.combat.type == gs.CombatType.MODIFIER_REMOVE.value
        keep = (starts | (is_removed & np.isin(names.codes, codes))) & (slots >= 0)
        entries = gs.find_entries(batch, keep)
        for slot, (step, entry) in zip(slots[keep].tolist(), entries, strict=True):
            if entry.type == "MODIFIER_ADD":
                _put_on(state, slot, entry, batch.game.at(step))
            else:
                _take_off(state, slot, entry)


def _learn_owners(state: Disables.State, batch: gs.Batch) -> None:
    """A modifier's entry does not name a summon's owner, but an entry of its damage does."""
    combat, names = batch.combat, gs.names_of(batch, "attacker")
    is_units = (combat.type == gs.CombatType.DAMAGE.value) & ~names.fits("npc_dota_hero_*")
    columns = names, combat.attacker_team, gs.slots_of(batch, "source")
    for name, team, slot in set(zip(*(each[is_units].tolist() for each in columns), strict=True)):
        known = state.owners.get((name, team))
        owner = state.owners[name, team] = slot if known in (None, slot) else -1
        for number in state.rows_by.get((name, team), ()) if owner != known else ():
            state.disables.update(number=number, by_slot=owner)


def _put_on(state: Disables.State, slot: int, entry: gs.CombatEntry, game: gs.Game) -> None:
    """Adds the rows of an enemy's modifier. The log also calls a hero's own channel a slow."""
    victim, by, details = game.player(slot), game.source_of(entry), entry.details
    if victim and (by.team if by else details.get("attacker_team")) != victim.team:
        unit = entry.attacker, details.get("attacker_team", 0)
        by_slot = by or state.owners.get(unit)
        row = {"slot": victim, "by_slot": by_slot, "inflictor": entry.inflictor, "start_s": game}
        kinds = (kind for field, kind in _KINDS.items() if details.get(field, 0) > 0)
        numbers = [state.disables.add(kind=kind, **row) for kind in kinds]
        if not by:
            state.rows_by.setdefault(unit, []).extend(numbers)
        due_s = (game.raw_s or 0) + max(details.get(field, 0) for field in _DURATIONS)
        state.active.append(Active(slot, entry.inflictor, entry.attacker, due_s, numbers))


def _take_off(state: Disables.State, slot: int, entry: gs.CombatEntry) -> None:
    """Ends the modifier that fits best, as a hero may bear several `modifier_stunned` at once."""

    def misfit(each: Active) -> tuple[bool, float]:
        return each.attacker != entry.attacker, abs(each.due_s - (entry.raw_s or 0))

    if alike := [each for each in state.active if each[:2] == (slot, entry.inflictor)]:
        state.active.remove(ended := min(alike, key=misfit))
        for number in ended.numbers:
            state.disables.update(number=number, end_s=entry.raw_s)

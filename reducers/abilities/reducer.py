"""Each skill point that a player spent, and each spell or item that a hero used."""

from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import gem_stream as gs

from ..constants import ABILITY_LISTS, MOST_LEVELS

_LEVEL, _HIDDEN = "m_iLevel", "m_bHidden"
_POINTS, _HERO_LEVEL = "m_iAbilityPoints", "m_iCurrentLevel"
_ABILITIES = gs.Selection(
    ("CDOTABaseAbility", "*DOTA_Ability*"), (_LEVEL, _HIDDEN), must_match=False, positions=False
)
_SKILLS = gs.Selection(
    gs.PLAYERS.classes, (*ABILITY_LISTS, _POINTS, _HERO_LEVEL), must_match=False, positions=False
)
_SPENDING = gs.Selection(gs.PLAYERS.classes, _POINTS, must_match=False)
_USES = gs.Selection(combat=("ABILITY", "ITEM"))
_ATTRIBUTES = "special_bonus_attributes"
_FAR_APART = gs.Miss(
    "skill points may be missing, late or out of order: packets are far apart", gs.Causes.FAR_APART
)
_ABOUT_BUILD = """A row for each skill point and each talent, from the levels of a hero's
abilities.

ability: the game's name.
level: the ability's level after it.
is_talent: true for special_bonus_*, but for the attribute bonus.
hero_level: the hero's level then.

Abilities also rise without a choice: Shadow Fiend's three razes rise together, and an item may
grant a spell. So a packet gets only as many rows as the hero spent points in it, by
m_iAbilityPoints, or one where that field is missing. The lowest level comes first, then a shown
ability before a hidden one, then the hero's own order. Talents always count.

The attribute bonus rises by itself at seven levels, which bring no point. It has a row only where a
player spent one on it. Points that were spent before the source's start or in a gap have no row.
"""
_ABOUT_CASTS = """A row for each spell or item that a real hero used.

name, is_item: the ability or the item.
target: the unit that it was aimed at. Most have none.
target_slot: whose real hero that is, or null.
timestamp: the raw time that the combat entry states, which OpenDota rounds to its second.

A summon's and an illusion's casts are left out. Switching a toggle on or off is a use, as at
OpenDota, and so is taking a Twin Gate or capturing an outpost.
"""


class Rise(NamedTuple):
    """One level of one ability. Sorted, those that took a point come before the others."""

    level: int
    is_hidden: bool
    position: int  # in the hero's list
    name: str | None

    @property
    def is_talent(self) -> bool:
        return (self.name or "").startswith("special_bonus_") and self.name != _ATTRIBUTES


class Abilities(gs.Reducer):
    """Skill builds, and the spells and items used."""

    selection = gs.Selection(combat=_USES.combat, looks_up=(_ABILITIES, _SKILLS))
    ends_with_match = True
    view = ".views:AbilitiesView"
    tables = {
        "ability_build": gs.Rows(
            {
                "time_s": gs.GameTime,
                "slot": gs.Slot,
                "ability": str,
                "level": int,
                "is_talent": bool,
                "hero": str,
                "side": str,
                "hero_level": int,
            },
            needs=(gs.Selection(_ABILITIES.classes), _SPENDING),
            about=_ABOUT_BUILD,
        ),
        "casts": gs.Rows(
            {
                "time_s": gs.GameTime,
                "slot": gs.Slot,
                "name": str,
                "is_item": bool,
                "target": str,
                "hero": str,
                "side": str,
                "target_slot": gs.Slot,
                "timestamp": float,
            },
            needs=_USES,
            about=_ABOUT_CASTS,
        ),
    }

    class State(gs.State):
        holders: dict[int, int] = {}  # by an ability's handle: whose list to search first

    def fold(self, state: State, batch: gs.Batch) -> None:
        # A new ability has no `before`, and is no choice: an illusion's, a gift or a theft.
        levels = batch.game.changes(_LEVEL)
        is_rise = (levels.before >= 0) & (levels.before < levels.after)
        rises = levels.take(is_rise & (levels.after <= MOST_LEVELS))
        columns = rises.step, rises.index, rises.before, rises.after
        rows = zip(*(each.tolist() for each in columns), strict=True)
        for step, of_step in groupby(rows, itemgetter(0)):
            risen = {index: range(int(low) + 1, int(high) + 1) for _, index, low, high in of_step}
            _add_points(state, risen, batch.game.at(step))
        if len(batch.combat.step):
            _add_casts(state.casts, batch)


def _add_points(state: Abilities.State, risen: dict[int, range], game: gs.Game) -> None:
    """`risen` has the levels that each ability reached in this step, by its entity's index."""
    if game.follows_long_wait:
        game.warn(_FAR_APART)
    abilities = {each.handle: each for each in filter(None, map(game.entity, risen))}
    likely = {state.holders.get(handle) for handle in abilities}
    chosen = []
    for player in sorted(game.players, key=lambda each: each.slot not in likely):
        if abilities and (hero := player.entity):
            handles = hero.array(ABILITY_LISTS[0]) or hero.array(ABILITY_LISTS[1])
            state.holders |= dict.fromkeys(filter(None, handles), player.slot)
            rises = [
                Rise(level, bool(each.get(_HIDDEN)), handles.index(each.handle), each.name)
                for each in map(abilities.pop, abilities.keys() & handles)
                for level in risen[each.index]
            ]
            chosen += [(player, hero, rise) for rise in rises and _chosen(sorted(rises), hero)]
    for player, hero, rise in sorted(chosen, key=lambda each: each[0].slot):
        row = {"ability": rise.name, "level": rise.level, "is_talent": rise.is_talent}
        state.ability_build.add(time_s=game, slot=player, hero_level=hero.get(_HERO_LEVEL), **row)


def _chosen(rises: list[Rise], hero: gs.Entity) -> list[Rise]:
    """The rises that took a point, and the talents. One point may raise several abilities."""
    values: list[Any] = [
        each and each.get(field) for field in (_POINTS, _HERO_LEVEL) for each in (hero.before, hero)
    ]
    points_before, points, level_before, level = values
    new_levels = 0 if None in values[2:] else max(level - level_before, 0)
    # A level brings a point, or else raises the attribute bonus by itself.
    free = [each for each in rises if each.name == _ATTRIBUTES][::-1][:new_levels]
    spent = 1 if None in values else max(points_before - points + new_levels - len(free), 0)
    skills = [each for each in rises if not each.is_talent and each not in free]
    return skills[:spent] + [each for each in rises if each.is_talent]


def _add_casts(casts: gs.Rows, batch: gs.Batch) -> None:
    combat, slots = batch.combat, gs.slots_of(batch, "attacker")
    heroes = {player.slot: player.hero for player in batch.facts.players}
    casts.extend(
        slots >= 0,
        time_s=batch.steps.raw_s[combat.step],
        slot=slots,
        hero=gs.Names(slots, [*map(heroes.get, range(gs.SLOTS))]),  # some modes change heroes
        name=gs.names_of(batch, "inflictor"),
        is_item=combat.type == gs.CombatType.ITEM.value,
        target=gs.names_of(batch, "target"),
        target_slot=gs.slots_of(batch, "target"),
        timestamp=combat.timestamp,
    )

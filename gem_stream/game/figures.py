"""A player's figures, such as net worth or kills, and where each build of the game keeps them."""

import difflib
import re
from functools import cached_property
from typing import NamedTuple

from gem_stream.errors import UsageError
from gem_stream.events.facts import RADIANT, TEAM_SIZE, Player
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.selection import Selection

_RADIANT_DATA, _DIRE_DATA = "CDOTA_DataRadiant", "CDOTA_DataDire"
_RESOURCE, _SPECTATOR = "CDOTA_PlayerResource", "CDOTA_DataSpectator"
FIGURE_CLASSES = _RADIANT_DATA, _DIRE_DATA, _RESOURCE, _SPECTATOR

_BY_TEAM_SLOT = "m_vecDataTeam.*.{}"
_BY_ROW = "m_vecPlayerTeamData.*.{}"
_FLAT = "{}.*"  # by row, in builds of 2015

_REGULAR = """
    level kills deaths assists net_worth reliable_gold unreliable_gold creep_kill_gold
    hero_kill_gold neutral_kill_gold income_gold building_gold roshan_gold bounty_gold
    ward_kill_gold courier_gold ability_gold comeback_gold creep_deny_gold other_gold shared_gold
    gold_lost_to_death gold_spent_on_items gold_spent_on_consumables gold_spent_on_buybacks
    gold_spent_on_support experimental_gold experimental2_gold
"""
FIELDS_OF_FIGURE: dict[str, tuple[str, ...]] = {  # the newest spelling first
    **{name: ("m_i" + name.title().replace("_", ""),) for name in _REGULAR.split()},
    "earned_gold": ("m_iTotalEarnedGold",),
    "xp": ("m_iTotalEarnedXP",),
    "last_hits": ("m_iLastHitCount",),
    "denies": ("m_iDenyCount",),
    "hero_healing": ("m_fHealing",),
    "hero_damage": ("m_flHeroDamage", "m_iHeroDamage"),
    "tower_damage": ("m_flTowerDamage", "m_iTowerDamage"),
}


def figures(*names: str) -> Selection:
    """A selection for `looks_up`: these figures of every player, on any build of the game.

    Of the scoreboard: level, xp, kills, deaths, assists, last_hits, denies, hero_damage,
        tower_damage and hero_healing.
    Of wealth: net_worth, earned_gold, reliable_gold and unreliable_gold. The last two add up to the
        gold in hand.
    Gold by its source: creep_kill_gold, hero_kill_gold, neutral_kill_gold, income_gold,
        building_gold, roshan_gold, bounty_gold, ward_kill_gold, courier_gold, ability_gold,
        comeback_gold, creep_deny_gold, other_gold, shared_gold, experimental_gold and
        experimental2_gold.
    Gold that went: gold_lost_to_death, gold_spent_on_items, gold_spent_on_consumables,
        gold_spent_on_buybacks and gold_spent_on_support.

    Name any other by its field without the array, such as `m_fStuns`, or by a pattern of such
    fields. `game.figure_fields` lists those of a build.
    """
    forms = _BY_TEAM_SLOT, _BY_ROW, _FLAT
    fields = [form.format(field) for name in names for field in _fields(name) for form in forms]
    return Selection(FIGURE_CLASSES, fields, must_match=False, positions=False)


def _fields(name: str) -> tuple[str, ...]:
    if name in FIELDS_OF_FIGURE or (isinstance(name, str) and name.startswith("m_")):
        return FIELDS_OF_FIGURE.get(name, (name,))
    close = difflib.get_close_matches(str(name), FIELDS_OF_FIGURE)
    hint = f"Did you mean {', '.join(close)}?" if close else "help(gs.figures) lists them."
    raise UsageError(f"no figure is called {name!r}. {hint}")


class Place(NamedTuple):
    """Where a build keeps one figure."""

    classes: tuple[str, str]  # for Radiant's players, and for Dire's
    field: str
    is_by_team_slot: bool = False

    def class_of(self, player: Player) -> str:
        return self.classes[player.team != RADIANT]

    def element_of(self, player: Player) -> int:
        return player.slot % TEAM_SIZE if self.is_by_team_slot else player.row


class FigurePlaces:
    """Finds where one build keeps each figure."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @cached_property
    def by_field(self) -> dict[str, Place]:
        schema = self._schema
        sides, resource = (_RADIANT_DATA, _DIRE_DATA), (_RESOURCE, _RESOURCE)
        forms = [Place(sides, _BY_TEAM_SLOT, is_by_team_slot=True), Place(resource, _BY_ROW)]
        if _FLAT.format("m_iPlayerTeams") in schema.ids_by_name:
            forms += [Place(each, _FLAT) for each in (resource, (_SPECTATOR, _SPECTATOR), sides)]
        places: dict[str, Place] = {}
        for form in forms:
            bare = re.compile(re.escape(form.field).replace(r"\{\}", r"(\w+)")).fullmatch
            for name in sorted(schema.field_names(*form.classes)):
                if found := bare(name):
                    places.setdefault(found[1], form._replace(field=name))
        return places

    def of(self, name: str) -> Place | None:
        """A figure's place. None if the build lacks it, or its field is no longer a number."""
        place = next(filter(None, map(self.by_field.get, _fields(name))), None)
        if place and name in FIELDS_OF_FIGURE:
            kinds = self._schema.kinds[self._schema.ids_by_name[place.field]]
            return place if kinds.max() <= FieldKind.FLOAT else None
        return place

"""Changes to units that a match under way has, and a recording from before the horn lacks.

The fields are the game's. How often they change is an assumption, set so that a match reaches a
real one's count of writes. Their values are random, which no reader can predict or compress.
"""

import random
from typing import Any, NamedTuple

from gem_stream.simulator.game_schema import LANE_CREEP, NEUTRAL_CREEP
from gem_stream.simulator.layout import ClassLayout


class Group(NamedTuple):
    """Fields that change together, and the chance that an update of each kind of unit has them."""

    hero: float
    lane_creep: float
    neutral: float
    limits: dict[str, float]  # each value is below its limit, and of its type


_PARITIES = {"CBodyComponent.m_nNewSequenceParity": 8, "CBodyComponent.m_nResetEventsParity": 8}
_ATTRIBUTES = "Strength", "Agility", "Intellect"
_GROUPS = [
    Group(1.0, 0.25, 0.35, {"m_flManaThinkRegen": 30.0, "m_flHealthThinkRegen": 30.0}),
    Group(0.5, 0.4, 0.2, {"CBodyComponent.m_vecZ": 256.0}),
    Group(0.2, 0.1, 0.2, {"m_NetworkActivity": 1600, "m_NetworkSequenceIndex": 40, **_PARITIES}),
    Group(0.9, 0.3, 0.3, {"m_flLastAttackTime": 3000.0, "m_flLastDealtDamageTime": 3000.0}),
    Group(0.8, 0.1, 0.1, {"m_nTotalDamageTaken": 40_000, "m_iRecentDamage": 900}),
    Group(0.8, 0.1, 0.1, {"m_flPhysicalArmorValue": 30.0, "m_iMoveSpeed": 550}),
    Group(0.8, 0, 0, {"m_flMagicalResistanceValue": 60.0, "m_iDamageBonus": 200}),
    Group(0.9, 0, 0, {f"m_fl{name}Total": 150.0 for name in _ATTRIBUTES}),
    Group(0.6, 0, 0, {f"m_fl{name}": 100.0 for name in _ATTRIBUTES}),
]


class UnitFields:
    """Makes the changes of one class, in those of the fields that it has."""

    def __init__(self, layout: ClassLayout, rng: random.Random) -> None:
        self._random = rng.random
        self._groups: list[tuple[float, list[tuple[str, type, float]]]] = []
        for group in _GROUPS:
            of_creeps = {LANE_CREEP: group.lane_creep, NEUTRAL_CREEP: group.neutral}
            known = layout.known(group.limits)
            fields = [(name, type(limit), limit) for name, limit in known.items()]
            if chance := of_creeps.get(layout.name, group.hero):
                self._groups.append((chance, fields))

    def changes(self) -> dict[str, Any]:
        draw = self._random
        return {
            name: kind(draw() * limit)
            for chance, fields in self._groups
            if draw() < chance
            for name, kind, limit in fields
        }

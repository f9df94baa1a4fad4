"""Heroes' deaths and teleport casts, each tied to its player when it happens."""

from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

import gem_stream as gs

DEATH, TELEPORT = "death", "teleport"
_SCROLL = "item_tpscroll"


class Incident(msgspec.Struct, frozen=True):
    kind: str
    time_s: float | None  # None in the state, for a death before the horn
    hero: str
    team: int  # 0 where the entry has none
    by: str | None
    raw_s: float | None = None
    slots: tuple[int, ...] | None = None  # whose it may be; None in a state of version 1
    by_slot: int | None = None


class IncidentsState(msgspec.Struct):
    incidents: list[Incident]
    is_done: bool = False


class Incidents(gs.Reducer[IncidentsState, tuple[Incident, ...]]):
    """Up to `until_s`: deaths from the start, and casts from the horn."""

    selection = gs.Selection(combat="ITEM", looks_up=gs.DEATHS, is_optional=True)
    state_version = 2

    def __init__(self, until_s: int) -> None:
        self.until_s = until_s

    def start(self) -> IncidentsState:
        return IncidentsState([])

    def fold(self, state: IncidentsState, batch: gs.Batch) -> None:
        if state.is_done:
            return
        late = np.flatnonzero(batch.time_s.round(3) > self.until_s)  # the horn is only a float32
        stop = min([1 if batch.facts.over else len(batch), *late[:1].tolist()])
        state.is_done = batch.facts.over or stop < len(batch)
        if stop:
            batch = batch.cut(0, stop)
            state.incidents += map(_death, batch.game.deaths())
            state.incidents += _teleports(batch)

    def is_done(self, state: IncidentsState) -> bool:
        return state.is_done

    def upgrade(self, saved: Any, version: int) -> gs.Refold:
        """Version 1 knows each hero by name alone, and has no death before the horn."""
        incidents = [Incident(**each) for each in saved["incidents"]]
        return gs.Refold(IncidentsState(incidents, saved["is_done"]))

    def result(self, state: IncidentsState, match: gs.Match) -> tuple[Incident, ...]:
        if (horn_s := match.facts.horn_s) is None:
            return ()
        found = (
            each if each.slots is not None else _by_name(each, match) for each in state.incidents
        )
        timed = (
            each if each.raw_s is None else replace(each, time_s=round(each.raw_s - horn_s, 3))
            for each in found
        )
        return tuple(each for each in timed if each.time_s is not None)


def _death(death: gs.Death) -> Incident:
    victim, killer, hero = death.victim, death.killer, death.entry.target
    team = victim.team if victim else death.entry.details.get("target_team", 0)
    assert hero
    who = (victim.slot,) if victim else (), killer.slot if killer else None
    return Incident(DEATH, None, hero, team, death.killer_name, death.raw_s, *who)


def _teleports(batch: gs.Batch) -> list[Incident]:
    combat, names = batch.combat, batch.combat_names
    if not len(combat.step) or _SCROLL not in names:
        return []
    is_scroll = np.array([name == _SCROLL for name in (*names, None)])[combat.inflictor]
    is_cast = is_scroll & (combat.attacker >= 0) & (combat.is_attacker_illusion == 0)
    casts = []
    for row in np.flatnonzero(is_cast & (batch.time_s.round(3) >= 0)[combat.step]).tolist():
        game, hero = batch.game.at(combat.step[row]), names[combat.attacker[row]]
        team = int(combat.attacker_team[row])
        if players := game.players_of_hero(hero, team):
            living = [each for each in players if len(players) > 1 and each.is_alive]
            slots = tuple(each.slot for each in living or players)
            casts.append(Incident(TELEPORT, None, hero, team, None, game.raw_s, slots))
    return casts


def _by_name(incident: Incident, match: gs.Match) -> Incident:
    named = [player for player in match.players if player.hero == incident.hero]
    slots = tuple(player.slot for player in named if incident.team in (0, player.team))
    killers = [
        player.slot for player in match.players if incident.by and player.hero == incident.by
    ]
    return replace(incident, slots=slots, by_slot=killers[0] if len(killers) == 1 else None)

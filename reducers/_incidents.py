"""Heroes' deaths and teleport casts, from the combat log."""

import msgspec
import numpy as np

import gem_stream as gs

DEATH, TELEPORT = "death", "teleport"
_SCROLL = "item_tpscroll"
_NOBODY = "", "dota_unknown"


class Incident(msgspec.Struct, frozen=True):
    kind: str
    time_s: float
    hero: str
    team: int  # 0 where the entry has none
    by: str | None


class IncidentsState(msgspec.Struct):
    incidents: list[Incident]
    is_done: bool = False


class Incidents(gs.Reducer[IncidentsState, tuple[Incident, ...]]):
    """From the horn to `until_s`. An illusion's end is no death, and nor is a reincarnation."""

    selection = gs.Selection(combat=("DEATH", "ITEM"))

    def __init__(self, until_s: int) -> None:
        self.until_s = until_s

    def start(self) -> IncidentsState:
        return IncidentsState([])

    def fold(self, state: IncidentsState, batch: gs.Batch) -> None:
        if state.is_done or batch.facts.horn_s is None:
            return
        if batch.facts.over:
            batch = batch.cut(0, 1)
        times_s, combat = batch.time_s.round(3), batch.combat  # the horn is only a float32
        is_late = np.logical_or.accumulate(times_s > self.until_s)
        state.is_done = batch.facts.over or bool(is_late[-1])
        if not len(combat.step):
            return
        is_death = (combat.type == gs.CombatType.DEATH.value) & (combat.is_target_hero != 0)
        is_death &= (combat.is_target_illusion | combat.will_reincarnate) == 0
        is_use = (combat.type == gs.CombatType.ITEM.value) & (combat.is_attacker_illusion == 0)
        is_in_time = ((times_s >= 0) & ~is_late)[combat.step]

        def name(row: int) -> str | None:
            return None if row < 0 or (found := batch.combat_names[row]) in _NOBODY else found

        for row in ((is_death | is_use) & is_in_time).nonzero()[0].tolist():
            time_s, attacker = float(times_s[combat.step[row]]), name(combat.attacker[row])
            if is_death[row] and (victim := name(combat.target[row])):
                killer = name(combat.damage_source[row]) or attacker
                team = int(combat.target_team[row])
                state.incidents.append(Incident(DEATH, time_s, victim, team, killer))
            elif is_use[row] and attacker and name(combat.inflictor[row]) == _SCROLL:
                team = int(combat.attacker_team[row])
                state.incidents.append(Incident(TELEPORT, time_s, attacker, team, None))

    def is_done(self, state: IncidentsState) -> bool:
        return state.is_done

    def result(self, state: IncidentsState, match: gs.Match) -> tuple[Incident, ...]:
        return tuple(state.incidents)

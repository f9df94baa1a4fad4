"""What the combat log credits a player with, besides the deaths of players' heroes."""

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ...combat_log import stated_seconds

_SMOKE, _TRACK = "modifier_smoke_of_deceit", "modifier_bounty_hunter_track"
_AFTER_SMOKE_S = 30  # a kill this soon after a smoke still counts as made from it
_RUNS = {
    gs.CombatType.MULTIKILL.value: "multi_kills",
    gs.CombatType.KILLSTREAK.value: "kill_streaks",
}
_DEATHS = gs.Selection(combat="DEATH")


class Credits(gs.Reducer):
    """Units killed, multi-kills and streaks, and which kills came from smoke or under Track.

    `hero_units` names what the log flags as a hero though nobody plays it: Lone Druid's bear.
    """

    selection = gs.Selection(
        combat=("DEATH", "DAMAGE", "MULTIKILL", "KILLSTREAK", "MODIFIER_ADD", "MODIFIER_REMOVE"),
        looks_up=gs.PLAYERS,
    )
    tables = {
        "units_killed": gs.Sums(
            {"slot": gs.Slot, "unit": str, "is_illusion": bool, "count": int},
            of="count",
            needs=_DEATHS,
        ),
        "kill_runs": gs.Sums(
            {"slot": gs.Slot, "kind": str, "size": int, "count": int}, of="count", needs=_DEATHS
        ),
        "death_marks": gs.Rows(
            {
                "time_s": gs.GameTime,
                "victim": str,
                "killer_slot": gs.Slot,
                "is_smoked": bool,
                "tracker": str,
                "timestamp": float,
            },
            needs=_DEATHS,
        ),
        "hero_units": gs.Rows({"unit": str}, "unit", needs=_DEATHS),
    }

    class State(gs.State):
        trackers: dict[str, str] = {}  # by the name of who is under Track
        smoke_ends: dict[int, int | None] = {}  # by slot: a raw second, or None while it lasts

    def fold(self, state: State, batch: gs.Batch) -> None:
        combat = batch.combat
        if not len(combat.step):
            return
        sources, targets = gs.slots_of(batch, "source"), gs.names_of(batch, "target")
        is_copy = combat.is_target_illusion != 0
        is_hero = (combat.is_target_hero != 0) & ~is_copy & (combat.target >= 0)
        is_played = is_hero & targets.fits("npc_dota_hero_*")
        for code in targets[is_hero & ~is_played].used():
            state.hero_units.add(unit=targets.names[code])

        # A ward or a summon that runs out is its own attacker, and is nobody's kill.
        is_own = (combat.attacker == combat.target) & (combat.is_attacker_illusion == 0)
        sources[is_own & ~is_copy & ~is_played] = -1
        is_death = (combat.type == gs.CombatType.DEATH.value) & (combat.target >= 0)
        state.units_killed.extend(
            is_death & ~is_played, slot=sources, unit=targets, is_illusion=is_copy, count=1
        )
        for number, kind in _RUNS.items():
            if (is_run := combat.type == number).any():
                slots = gs.slots_of(batch, "attacker")
                state.kill_runs.extend(is_run, slot=slots, kind=kind, size=combat.value, count=1)
        is_marking = gs.names_of(batch, "inflictor").fits(_SMOKE, _TRACK)
        if len(entries := np.flatnonzero(is_hero & (is_death | is_marking))):
            _mark_deaths(state, batch, entries, sources)


def _mark_deaths(
    state: Credits.State, batch: gs.Batch, entries: NDArray[np.intp], sources: NDArray[np.int64]
) -> None:
    """The entries go in the log's order, as a death also ends the victim's modifiers."""
    combat, names, targets = batch.combat, (*batch.combat_names, ""), gs.slots_of(batch, "target")
    seconds = np.nan_to_num(stated_seconds(batch, entries))
    for entry, second in zip(entries.tolist(), map(int, seconds), strict=True):
        target, kind = names[combat.target[entry]], combat.type[entry]
        if kind == gs.CombatType.DEATH:
            killer = int(sources[entry])
            smoke_end = state.smoke_ends.get(killer, -np.inf) if killer >= 0 else -np.inf
            state.death_marks.add(
                time_s=batch.steps.raw_s[combat.step[entry]],
                victim=target,
                killer_slot=killer,
                is_smoked=smoke_end is None or second <= smoke_end + _AFTER_SMOKE_S,
                tracker=state.trackers.get(target),
                timestamp=combat.timestamp[entry],
            )
        elif names[combat.inflictor[entry]] == _SMOKE:
            is_added = kind == gs.CombatType.MODIFIER_ADD
            state.smoke_ends[int(targets[entry])] = None if is_added else second
        elif kind == gs.CombatType.MODIFIER_ADD:
            state.trackers[target] = names[combat.attacker[entry]]
        else:
            state.trackers.pop(target, None)

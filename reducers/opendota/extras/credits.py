"""What the combat log credits a player with, besides the deaths of heroes."""

from collections import Counter

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

_SMOKE, _TRACK = "modifier_smoke_of_deceit", "modifier_bounty_hunter_track"
_AFTER_SMOKE_S = 30  # a kill this soon after a smoke still counts as made from it
_RUNS = {gs.CombatType.MULTIKILL: "multi_kills", gs.CombatType.KILLSTREAK: "kill_streaks"}
_MARKS = {"time_s": gs.GameTime, "victim": str, "is_smoked": bool, "tracker": str}


class CreditsState(msgspec.Struct):
    marks: gs.Rows
    counts: Counter[tuple[int, str, str]]  # by slot, and two levels of OpenDota's keys
    trackers: dict[str, str] = {}  # by the name of who is under Track
    smoke_ends: dict[int, int | None] = {}  # by slot: a raw second, or None while it lasts


class Credits(gs.Reducer[CreditsState, gs.TableResult]):
    """Units killed, multi-kills and streaks, and which kills came from smoke or under Track."""

    selection = gs.Selection(
        combat=("DEATH", "MULTIKILL", "KILLSTREAK", "MODIFIER_ADD", "MODIFIER_REMOVE"),
        looks_up=gs.HEROES,
        is_optional=True,
    )

    def start(self) -> CreditsState:
        return CreditsState(gs.Rows(_MARKS), Counter())

    def fold(self, state: CreditsState, batch: gs.Batch) -> None:
        if len(batch.combat.step):
            sources = gs.slots_of(batch, "source")
            _count_units(state, batch, sources)
            _count_runs(state, batch)
            _mark_deaths(state, batch, sources)

    def result(self, state: CreditsState, match: gs.Match) -> gs.TableResult:
        columns = {"slot": int, "kind": str, "key": str, "count": int}
        counts = gs.Table(columns, [(*key, count) for key, count in sorted(state.counts.items())])
        log = gs.Selection(combat="DEATH")
        return gs.TableResult.of(match, log, credits=counts, death_marks=state.marks)


def _count_units(state: CreditsState, batch: gs.Batch, slots: NDArray[np.int64]) -> None:
    """A ward or a summon that runs out is its own attacker, and is nobody's kill."""
    combat = batch.combat
    is_illusion = combat.is_target_illusion != 0
    is_other = (combat.attacker != combat.target) | (combat.is_attacker_illusion != 0)
    is_unit = is_illusion | ((combat.is_target_hero == 0) & is_other)
    keep = (
        (combat.type == gs.CombatType.DEATH.value) & is_unit & (slots >= 0) & (combat.target >= 0)
    )
    kept = (column[keep].tolist() for column in (slots, combat.target, is_illusion))
    for (slot, target, is_copy), count in Counter(zip(*kept, strict=True)).items():
        state.counts[slot, "killed", "illusion_" * is_copy + batch.combat_names[target]] += count


def _count_runs(state: CreditsState, batch: gs.Batch) -> None:
    combat = batch.combat
    for kind, name in _RUNS.items():
        for entry in np.flatnonzero(combat.type == kind.value):
            if (slot := int(gs.slots_of(batch, "attacker")[entry])) >= 0:
                state.counts[slot, name, str(combat.value[entry])] += 1


def _mark_deaths(state: CreditsState, batch: gs.Batch, sources: NDArray[np.int64]) -> None:
    """In the log's order, as a death also ends the victim's modifiers."""
    combat, names = batch.combat, (*batch.combat_names, "")  # an absent name is -1
    matters = combat.type == gs.CombatType.DEATH.value
    for name in _SMOKE, _TRACK:
        if name in names:
            matters |= combat.inflictor == names.index(name)
    entries = np.flatnonzero(matters & (combat.is_target_hero > combat.is_target_illusion))
    if not len(entries):
        return
    targets = gs.slots_of(batch, "target")
    raw_s = batch.steps.raw_s[combat.step]
    seconds = np.nan_to_num(np.where(np.isfinite(combat.timestamp), combat.timestamp, raw_s))
    for entry in entries.tolist():
        target, second = names[combat.target[entry]], gs.whole_second(float(seconds[entry]))
        is_added = combat.type[entry] == gs.CombatType.MODIFIER_ADD
        if combat.type[entry] == gs.CombatType.DEATH:
            state.marks.add(
                time_s=float(raw_s[entry]),
                victim=target,
                is_smoked=_is_smoked(state, int(sources[entry]), second),
                tracker=state.trackers.get(target),
            )
        elif names[combat.inflictor[entry]] == _SMOKE:
            state.smoke_ends[int(targets[entry])] = None if is_added else second
        elif is_added:
            state.trackers[target] = names[combat.attacker[entry]]
        else:
            state.trackers.pop(target, None)


def _is_smoked(state: CreditsState, slot: int, second: int) -> bool:
    if slot < 0 or slot not in state.smoke_ends:
        return False
    end = state.smoke_ends[slot]
    return end is None or second <= end + _AFTER_SMOKE_S

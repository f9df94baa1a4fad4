"""Sums the combat log's damage and healing. They are most of the log, so it folds whole columns."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..combat_log import sources_of, stated_seconds
from .tables import TABLES

Integers = NDArray[np.int64]

_LONGEST_MINUTES = 24 * 60  # only a damaged file has a later time


class Damage(gs.Reducer):
    """Who hurt or healed what, and with what.

    The sums are of the combat entries that the source has. After a late start or a gap they are
    short, and a warning says so; the scoreboard has the game's own totals. The combat log does not
    tell a clone from its hero, so what Meepo's and Arc Warden's clones deal and take is the hero's.
    """

    selection = gs.Selection(combat=("DAMAGE", "HEAL"), looks_up=gs.PLAYERS)
    ends_with_match = True
    view = ".views:DamageView"
    tables = TABLES

    class State(gs.State):
        # By minute and slot: the damage to other players' heroes, and their healing.
        minutes: Integers = msgspec.field(default_factory=lambda: np.zeros((0, gs.SLOTS, 2), "i8"))
        biggest: dict[int, dict[str, Any]] = {}  # by slot: its row of `biggest_hits`
        end_s: float | None = None  # the raw time of the match's end

    def fold(self, state: State, batch: gs.Batch) -> None:
        combat = batch.combat
        if batch.facts.over and state.end_s is None:
            state.end_s = batch.game.at(0).raw_s
        if not len(combat.step):
            return
        slots, targets = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
        is_heal = combat.type == gs.CombatType.HEAL.value
        hit = {"inflictor": gs.names_of(batch, "inflictor"), "amount": combat.value, "hits": 1}
        dealt = hit | {"slot": slots, "target": gs.names_of(batch, "target")}
        dealt |= {"target_slot": targets, "is_target_illusion": combat.is_target_illusion != 0}
        by_player, on_player = slots >= 0, targets >= 0
        state.damage.extend(by_player & ~is_heal, **dealt)
        state.healing.extend(by_player & is_heal, **dealt)
        source = sources_of(batch)
        state.damage_taken.extend(on_player & ~is_heal, slot=targets, source=source, **hit)

        between = (by_player & on_player & (slots != targets)).nonzero()[0]
        _add_to_minutes(state, batch, between, slots[between], is_heal[between])
        blows = between[~is_heal[between]]
        _note_biggest(state, batch, blows, slots[blows])

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        by_minute, biggest = state.damage_by_minute.empty(), state.biggest_hits.empty()
        slots, minutes = [player.slot for player in match.players], _whole_minutes(state, match)
        slot, minute = np.repeat(slots, len(minutes)).astype(int), np.tile(minutes, len(slots))
        sums = _with_minute(state.minutes, minutes.max(initial=0)).cumsum(axis=0)[minute, slot]
        by_minute.extend(slot=slot, minute=minute, hero_damage=sums[:, 0], hero_healing=sums[:, 1])
        for each, row in sorted(state.biggest.items()):
            biggest.add(slot=each, **row)
        derived = {"damage_by_minute": by_minute, "biggest_hits": biggest}
        return self.tabulate(match, state.tables | derived)


def _add_to_minutes(
    state: Damage.State, batch: gs.Batch, entries: Integers, slots: Integers, is_heal: Any
) -> None:
    """Minute `m` has the entries whose rounded second is at most `60 * m`, as at OpenDota."""
    combat, horn_s = batch.combat, batch.facts.horn_s
    minutes = np.zeros(len(entries), np.int64)
    if horn_s is not None:
        seconds = stated_seconds(batch, entries) - gs.whole_second(horn_s)
        minutes[:] = np.minimum(np.fmax(np.ceil(seconds / 60), 0), _LONGEST_MINUTES)  # NaN is 0
    state.minutes = _with_minute(state.minutes, minutes.max(initial=0))
    np.add.at(state.minutes, (minutes, slots, is_heal.view(np.int8)), combat.value[entries])


def _with_minute(sums: Integers, minute: int) -> Integers:
    """The sums by minute, with zeros added up to this one."""
    return np.concatenate((sums, np.zeros((max(minute + 1 - len(sums), 0), gs.SLOTS, 2), "i8")))


def _note_biggest(state: Damage.State, batch: gs.Batch, entries: Integers, slots: Integers) -> None:
    """Of equal hits, the first stays."""
    combat = batch.combat
    records = [state.biggest.get(slot, {}).get("amount", 0) for slot in range(gs.SLOTS)]
    is_bigger = combat.value[entries] > np.array(records)[slots]
    for slot in set(slots[is_bigger].tolist()):
        own = entries[slots == slot]
        entry = own[combat.value[own].argmax()]
        names = {n: gs.names_of(batch, n)[[entry]].tolist()[0] for n in ("target", "inflictor")}
        state.biggest[slot] = names | {
            "time_s": float(batch.steps.raw_s[combat.step[entry]]),
            "amount": int(combat.value[entry]),
            "timestamp": float(combat.timestamp[entry]),
        }


def _whole_minutes(state: Damage.State, match: gs.Match) -> Integers:
    """The minutes that are over, from the first that the source shows."""
    horn_s = match.facts.horn_s
    if horn_s is None or match.raw_s is None or match.first_raw_s is None:
        return np.arange(0)
    first = max(int(-((horn_s - match.first_raw_s) // 60)), 0)
    last = (gs.whole_second(state.end_s or match.raw_s) - gs.whole_second(horn_s) - 1) // 60
    return np.arange(first, min(last, _LONGEST_MINUTES) + 1)

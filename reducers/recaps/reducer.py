"""Keeps each hero's latest wounds, and sums them when it dies."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import gem_stream as gs

from ..combat_log import sources_of

LAST_S = 15
_LOG = gs.Selection(combat="DAMAGE")
_CAUSE = {"source_slot": gs.Slot, "source": str, "inflictor": str, "damage_type": gs.DamageType}
_COLUMNS = {
    "kill": int,
    "victim_slot": gs.Slot,
    **_CAUSE,
    "amount": int,
    "hits": int,
    "time_s": gs.GameTime,
}
_ABOUT = """A row for each death and each cause of damage in the 15 s before it, the largest first.

kill: the death's number, from 1. It equals that in kills only if both reducers start together,
    which a window or an older checkpoint can prevent.
victim_slot: who died.
source_slot: the player with the credit, also for a summon or an illusion. Null for a tower or a
    creep.
source: that player's hero, or else the unit itself.
inflictor: the spell or item. Null for an attack.
damage_type: physical, magical, pure or hp_removal, or none where the entry does not say.
amount, hits: the sum, and the count of combat entries.
time_s: when the hero died. Join to kills on this and victim_slot.

Damage from before the hero's previous death is left out. The combat log does not tell a clone from
its hero, so the damage to every Meepo counts, and so does that to Arc Warden's double.
"""


class Hit(NamedTuple):
    slot: int
    tick: int
    raw_s: float
    amount: int
    cause: tuple[int, str | None, str | None, int]


class Recaps(gs.Reducer):
    """For each death: who and what hurt the hero in its last 15 seconds, the worst first."""

    selection = gs.Selection(combat="DAMAGE", target="npc_dota_hero_*")
    ends_with_match = True
    view = ".views:RecapsView"
    tables = {"recaps": gs.Rows(_COLUMNS, ("kill", *_CAUSE), needs=(_LOG, gs.DEATHS), about=_ABOUT)}

    class State(gs.State):
        kills: int = 0
        hits: list[Hit] = []  # those that a death may yet need

    def fold(self, state: State, batch: gs.Batch) -> None:
        since_s = (batch.game.raw_s or 0) - LAST_S
        state.hits += _hits(batch, since_s)
        super().fold(state, batch)
        state.hits = [hit for hit in state.hits if hit.raw_s >= since_s]

    def on_death(self, state: State, death: gs.Death) -> None:
        state.kills += 1
        if not (victim := death.victim) or death.raw_s is None:
            return
        amounts, counts = Counter[tuple[object, ...]](), Counter[tuple[object, ...]]()
        hits, state.hits = state.hits, []
        for hit in hits:
            if hit.slot != victim.slot or hit.tick > death.entry.tick:
                state.hits.append(hit)  # it is another hero's, or of the next life
            elif hit.raw_s >= death.raw_s - LAST_S:
                amounts[hit.cause] += hit.amount
                counts[hit.cause] += 1
        for cause, amount in amounts.most_common():
            row = dict(zip(_CAUSE, cause, strict=True), amount=amount, hits=counts[cause])
            state.recaps.add(kill=state.kills, victim_slot=victim, time_s=death.raw_s, **row)


def _hits(batch: gs.Batch, since_s: float) -> list[Hit]:
    """The hits on real heroes from `since_s` on, and those that lead to a death in this batch."""
    combat, slots = batch.combat, gs.slots_of(batch, "target")
    raw_s = batch.steps.raw_s[combat.step]
    keep = raw_s >= since_s
    for death in batch.game.deaths():
        if death.victim and death.raw_s is not None:
            is_late = (raw_s >= death.raw_s - LAST_S) & (raw_s <= death.raw_s)
            keep |= is_late & (slots == death.victim.slot)
    if not len(kept := np.flatnonzero(keep & (slots >= 0) & (combat.value > 0))):
        return []
    by = gs.slots_of(batch, "source"), sources_of(batch), gs.names_of(batch, "inflictor")
    causes = zip(*(each[kept].tolist() for each in (*by, combat.damage_type)), strict=True)
    columns = slots, batch.steps.tick[combat.step], raw_s, combat.value
    return [*map(Hit._make, zip(*(each[kept].tolist() for each in columns), causes, strict=True))]

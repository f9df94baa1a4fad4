"""Sums the combat log's damage and healing. It works on whole columns, as they are most of it."""

from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import UNKNOWN_NAME

_SUMS: dict[str, Any] = {"amount": int, "hits": int, "hero": str, "side": str}
_DEALT = {"slot": int, "target": str, "inflictor": str, **_SUMS, "is_target_illusion": bool}
_TAKEN = {"slot": int, "source": str, "inflictor": str, **_SUMS}
_BY_MINUTE = {"slot": int, "minute": int, "hero_damage": int, "hero_healing": int}
_BIGGEST: dict[str, Any] = {
    "slot": int,
    "time_s": gs.GameTime,
    "target": str,
    "inflictor": str,
    "amount": int,
    "hero": str,
    "side": str,
    "timestamp": float,
}
_LONGEST_MINUTES = 24 * 60  # a later time is damage to the file

Sums = dict[tuple[Any, ...], tuple[int, int]]  # an amount and a count of hits
Names = NDArray[np.object_]


class DamageResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import DamageView

        return [DamageView(self)] if self.by_name else []


class DamageState(msgspec.Struct):
    """In the keys, an absent name is empty and an absent slot is -1, so that they can be sorted."""

    dealt: Sums  # by is_heal, slot, target, inflictor, is_target_illusion and the target's slot
    taken: Sums  # by slot, source and inflictor
    by_minute: Sums  # by is_heal, slot and minute
    biggest: dict[int, dict[str, Any]]  # by slot: a row
    end_s: float | None = None  # the raw time of the match's end


class Damage(gs.Reducer[DamageState, DamageResult]):
    """Who hurt or healed what, and with what."""

    selection = gs.Selection(combat=("DAMAGE", "HEAL"), looks_up=gs.HEROES, is_optional=True)

    def start(self) -> DamageState:
        return DamageState({}, {}, {}, {})

    def fold(self, state: DamageState, batch: gs.Batch) -> None:
        combat = batch.combat
        if batch.facts.over and state.end_s is None:
            state.end_s = batch.game.at(0).raw_s
        if not len(combat.step):
            return
        names = _names(batch.combat_names)
        slots, targets = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
        is_heal, amounts = (combat.type == gs.CombatType.HEAL.value).view(np.int8), combat.value
        target, inflictor = names[combat.target], names[combat.inflictor]

        keys = is_heal, slots, target, inflictor, combat.is_target_illusion, targets
        _add(state.dealt, keys, amounts, slots >= 0)

        source = names[combat.damage_source]
        source = np.where(source.astype(bool), source, names[combat.attacker])
        _add(state.taken, (targets, source, inflictor), amounts, (targets >= 0) & (is_heal == 0))

        is_between_heroes = (slots >= 0) & (targets >= 0) & (slots != targets)
        _add(state.by_minute, (is_heal, slots, _minutes(batch)), amounts, is_between_heroes)
        _note_biggest(state, batch, names, np.where(is_between_heroes & (is_heal == 0), slots, -1))

    def result(self, state: DamageState, match: gs.Match) -> DamageResult:
        players = {player.slot: (player.hero, player.side) for player in match.players}
        who = [players.get(slot, (None, None)) for slot in range(gs.SLOTS)]
        taken = [
            (slot, source or None, inflictor or None, *sums, *who[slot])
            for (slot, source, inflictor), sums in sorted(state.taken.items())
        ]
        biggest = gs.Rows(_BIGGEST, "slot")
        for slot, row in sorted(state.biggest.items()):
            biggest.add(slot=slot, hero=who[slot][0], side=who[slot][1], **row)
        return DamageResult.of(
            match,
            gs.Selection(combat="DAMAGE"),
            damage=_dealt(state, who, is_heal=False),
            healing=_dealt(state, who, is_heal=True),
            damage_taken=gs.Table(_TAKEN, taken, ("slot", "source", "inflictor")),
            damage_by_minute=_running_sums(state, match),
            biggest_hits=biggest,
        )


@lru_cache(4)
def _names(names: tuple[str, ...]) -> Names:
    """The last is for an absent name, which is -1."""
    return np.array(["" if name == UNKNOWN_NAME else name for name in (*names, "")], object)


def _add(
    sums: Sums, keys: tuple[NDArray[Any], ...], amounts: NDArray[np.int32], keep: NDArray[np.bool_]
) -> None:
    """Each kept entry is a hit under its key."""
    entries = keep.nonzero()[0]
    rows = zip(*(column[entries].tolist() for column in keys), strict=True)
    for key, more in zip(rows, amounts[entries].tolist(), strict=True):
        amount, hits = sums.get(key, (0, 0))
        sums[key] = amount + more, hits + 1


def _minutes(batch: gs.Batch) -> NDArray[np.int64]:
    """By entry: the first minute whose sum has it. That is by OpenDota's second, rounded."""
    combat, horn_s = batch.combat, batch.facts.horn_s
    if horn_s is None:
        return np.zeros(len(combat.step), np.int64)
    raw_s = np.where(np.isnan(combat.timestamp), batch.steps.raw_s[combat.step], combat.timestamp)
    minutes: NDArray[np.float64] = np.ceil((np.floor(raw_s + 0.5) - gs.whole_second(horn_s)) / 60)
    return np.minimum(np.fmax(minutes, 0), _LONGEST_MINUTES).astype(np.int64)  # NaN is 0


def _note_biggest(
    state: DamageState, batch: gs.Batch, names: Names, slots: NDArray[np.int64]
) -> None:
    """Of equal hits, the first stays."""
    combat = batch.combat
    records = [state.biggest.get(slot, {}).get("amount", 0) for slot in range(gs.SLOTS)]
    for entry in ((slots >= 0) & (combat.value > np.array(records)[slots])).nonzero()[0].tolist():
        slot, amount = int(slots[entry]), int(combat.value[entry])
        if amount > records[slot]:
            records[slot] = amount
            state.biggest[slot] = {
                "time_s": float(batch.steps.raw_s[combat.step[entry]]),
                "target": names[combat.target[entry]],
                "inflictor": names[combat.inflictor[entry]] or None,
                "amount": amount,
                "timestamp": float(combat.timestamp[entry]),
            }


def _dealt(state: DamageState, who: list[Any], is_heal: bool) -> gs.Table:
    rows = []
    for (heals, slot, target, inflictor, is_illusion, other), sums in sorted(state.dealt.items()):
        if heals == is_heal:
            whom = bool(is_illusion), None if other < 0 else other
            rows.append((slot, target or None, inflictor or None, *sums, *who[slot], *whom))
    key = "slot", "target", "inflictor", "is_target_illusion", "target_slot"
    return gs.Table({**_DEALT, "target_slot": int}, rows, key)


def _running_sums(state: DamageState, match: gs.Match) -> gs.Table:
    """Minutes that are over, and that the source has reached from its first step."""
    rows, horn_s = [], match.facts.horn_s
    if horn_s is not None and match.raw_s is not None and match.first_raw_s is not None:
        first = max(int(-((horn_s - match.first_raw_s) // 60)), 0)
        last = (gs.whole_second(state.end_s or match.raw_s) - gs.whole_second(horn_s) - 1) // 60
        for player in match.players:
            totals = [0, 0]
            for minute in range(min(last, _LONGEST_MINUTES) + 1):
                for is_heal in (0, 1):
                    totals[is_heal] += state.by_minute.get((is_heal, player.slot, minute), [0])[0]
                if minute >= first:
                    rows.append((player.slot, minute, *totals, player.hero, player.side))
    return gs.Table({**_BY_MINUTE, "hero": str, "side": str}, rows, ("slot", "minute"))

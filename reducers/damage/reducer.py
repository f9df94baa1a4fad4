"""Sums the combat log's damage and healing. It works on whole columns, as they are most of it."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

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
        names = ["" if name == "dota_unknown" else name for name in (*batch.combat_names, "")]
        slots, targets = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
        is_heal, amounts = combat.type == gs.CombatType.HEAL.value, combat.value

        keys = is_heal, slots, combat.target, combat.inflictor, combat.is_target_illusion, targets
        for (heals, slot, target, inflictor, *rest), sums in _sums(keys, amounts, slots >= 0):
            _add(state.dealt, (heals, slot, names[target], names[inflictor], *rest), sums)

        blows = targets, combat.damage_source, combat.attacker, combat.inflictor
        is_taken = (targets >= 0) & ~is_heal
        for (slot, source, attacker, inflictor), sums in _sums(blows, amounts, is_taken):
            _add(state.taken, (slot, names[source] or names[attacker], names[inflictor]), sums)

        is_between_heroes = (slots >= 0) & (targets >= 0) & (slots != targets)
        for key, sums in _sums((is_heal, slots, _minutes(batch)), amounts, is_between_heroes):
            _add(state.by_minute, tuple(key), sums)
        _note_biggest(state, batch, names, np.where(is_between_heroes & ~is_heal, slots, -1))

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


def _sums(
    keys: tuple[NDArray[Any], ...], amounts: NDArray[np.int32], keep: NDArray[np.bool_]
) -> Iterator[tuple[list[int], tuple[int, int]]]:
    """Each distinct key among the kept entries, with their amount and their count."""
    rows = np.array([column[keep] for column in keys], np.int64)
    order = np.lexsort(rows)
    rows = rows[:, order]
    starts = np.flatnonzero(np.diff(rows, prepend=rows[:, :1] - 1).any(axis=0))
    totals = np.add.reduceat(amounts[keep][order], starts, dtype=np.int64).tolist()
    counts = np.diff(starts, append=len(order)).tolist()
    return zip(rows[:, starts].T.tolist(), zip(totals, counts, strict=True), strict=True)


def _add(sums: Sums, key: tuple[Any, ...], more: tuple[int, int]) -> None:
    amount, hits = sums.get(key, (0, 0))
    sums[key] = amount + more[0], hits + more[1]


def _minutes(batch: gs.Batch) -> NDArray[np.int64]:
    """By entry: the first minute whose sum has it. That is by OpenDota's second, rounded."""
    combat, horn_s = batch.combat, batch.facts.horn_s
    if horn_s is None:
        return np.zeros(len(combat.step), np.int64)
    raw_s = np.where(np.isnan(combat.timestamp), batch.steps.raw_s[combat.step], combat.timestamp)
    seconds = np.nan_to_num(np.floor(raw_s + 0.5)) - gs.whole_second(horn_s)
    minutes: NDArray[np.int64] = np.ceil(seconds / 60).clip(0, _LONGEST_MINUTES).astype(np.int64)
    return minutes


def _note_biggest(
    state: DamageState, batch: gs.Batch, names: list[str], slots: NDArray[np.int64]
) -> None:
    combat = batch.combat
    for slot in np.unique(slots[slots >= 0]).tolist():
        entry = np.where(slots == slot, combat.value, 0).argmax()  # the first of equals
        amount = int(combat.value[entry])
        if slots[entry] == slot and amount > state.biggest.get(slot, {}).get("amount", 0):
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

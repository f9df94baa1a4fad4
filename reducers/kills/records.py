"""Joins the records of one death, buyback or first blood.

The game tells each several times: in the combat log, a notice, a counter or a life state. These
may lie in different packets, in any order, and some may be missing.
"""

from collections import Counter

import msgspec

import gem_stream as gs

_SAME_DEATH_S, _SAME_BUYBACK_S = 1, 5  # no player dies, or buys back, twice in this time


class Fall(msgspec.Struct):
    """A hero's death, from its first record on."""

    raw_s: float | None
    gold_lost: int = 0
    number: int | None = None  # its row in `kills`, once the combat entry has come


class Buyback(msgspec.Struct):
    raw_s: float | None
    slot: int | None
    cost: int = 0
    timestamp: float | None = None


class Rise(msgspec.Struct):
    """One more kill on the scoreboard."""

    raw_s: float | None
    slot: int
    side: str


class FirstBlood(msgspec.Struct):
    """The game's notice names both players. The first rise of a count of kills names only one."""

    raw_s: float | None
    killer_slot: int
    victim_slot: int | None = None


def fall_of(falls: dict[int, Fall], victim: gs.PlayerState, game: gs.Game) -> Fall:
    """The death that a record of this step belongs to. Its first record starts it."""
    fall = falls.get(victim.slot)
    if not fall or _apart_s(fall.raw_s, game.raw_s) >= _SAME_DEATH_S:
        fall = falls[victim.slot] = Fall(game.raw_s)
    return fall


def buyback_of(bought: list[Buyback], buyer: gs.PlayerState | None, game: gs.Game) -> Buyback:
    """The buyback that a record of this step belongs to. Its first record adds it."""
    for each in bought:
        if buyer and each.slot == buyer.slot and _apart_s(each.raw_s, game.raw_s) < _SAME_BUYBACK_S:
            return each
    bought.append(Buyback(game.raw_s, buyer.slot if buyer else None))
    return bought[-1]


def mark_first_blood(kills: gs.Rows, told: FirstBlood | None, game: gs.Game) -> None:
    """Marks the named victim's death, or else the nearest in time of the killer's enemies."""
    if not told or _apart_s(told.raw_s, game.raw_s) > _SAME_DEATH_S:
        return
    killer, rows = game.player(told.killer_slot), kills.as_dicts()
    ranked = [
        (apart_s, row["killer_slot"] != told.killer_slot, row["number"])
        for row in rows
        if (apart_s := _apart_s(told.raw_s, row["time_s"])) <= _SAME_DEATH_S
        and told.victim_slot in (None, row["victim_slot"])
        and row["victim_side"] != (killer and killer.side)
    ]
    first = min(ranked)[-1] if ranked else None
    for row in rows:
        if row["is_first_blood"] or row["number"] == first:
            kills.update(number=row["number"], is_first_blood=row["number"] == first)


def credit(kills: gs.Rows, unclaimed: list[int], rises: list[Rise], game: gs.Game) -> None:
    """Credits each recent death that no player dealt to the enemy whose count of kills rose for it.

    `unclaimed` has the numbers of those deaths. A rise that the player's own kill explains is not
    one of theirs. Where the rises do not tell which death is whose, nobody has the credit.
    """
    unclaimed[:] = [
        n for n in unclaimed if _apart_s(kills[n]["time_s"], game.raw_s) <= _SAME_DEATH_S
    ]
    rows = kills.as_dicts() if unclaimed else []
    for death in (rows[number - 1] for number in unclaimed):
        near = [
            row
            for row in rows
            if row["victim_side"] == death["victim_side"]
            and _apart_s(row["time_s"], death["time_s"]) <= _SAME_DEATH_S
        ]
        spare = Counter(
            each.slot
            for each in rises
            if each.side != death["victim_side"]
            and _apart_s(each.raw_s, death["time_s"]) <= _SAME_DEATH_S
        ) - Counter(row["killer_slot"] for row in near)
        is_clear = [*spare.values()] == [sum(row["killer_slot"] is None for row in near)]
        kills.update(number=death["number"], credited_slot=min(spare) if is_clear else None)


def _apart_s(one_s: float | None, other_s: float | None) -> float:
    return float("inf") if one_s is None or other_s is None else abs(one_s - other_s)

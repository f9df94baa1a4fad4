"""The states of Kills, Damage, Fights, SmokeUses, Objectives, Activity, Income and Chat."""

from typing import Any

import numpy as np

import gem_stream as gs

from ..chat.reducer import Channel
from ..fights.by_place import FIGURES, Fight
from ..fights.teamfights import Teamfight, Teamfights
from ..kills.records import Buyback, Fall
from ..smokes.reducer import Stay, Use

Row = dict[str, Any]


def _fill(table: gs.Rows, rows: list[Row]) -> None:
    for row in rows:
        table.add(**row)


def kills(reducer: Any, saved: Row, version: int) -> Any:
    """The counters' rises were kept apart, and matched to the rows for each result."""

    def risen(counter: str, slot: int | None, raw_s: float | None) -> int:
        rises = (each.values() for each in saved["rises"].get((counter, slot), ()))
        return sum(amount for at_s, amount in rises if _is_near(at_s, raw_s))

    state = reducer.start()
    for row in saved["kills"]:
        slot, raw_s = row.get("victim_slot"), row["time_s"]
        is_by_enemy = row.get("killer_side") != row.get("victim_side")
        row["credited_slot"] = row.get("killer_slot") if is_by_enemy else None
        if row.get("gold_lost") is not None:
            row["gold_lost"] = risen("gold_lost_to_death", slot, raw_s)
            state.falls[slot] = Fall(raw_s, row["gold_lost"], row["number"])
    near = [row for row in saved["kills"] if _is_near(row["time_s"], saved["first_blood_s"])]
    if near:
        min(near, key=lambda row: row["killer_slot"] is None)["is_first_blood"] = True
    _fill(state.kills, saved["kills"])
    state.dead = {
        slot: (at + 1, saved["kills"][at]["time_s"]) for slot, at in saved["dead"].items()
    }
    for row in saved["buybacks"]:
        cost = risen("gold_spent_on_buybacks", row["slot"], row["time_s"])
        state.bought.append(Buyback(row["time_s"], row["slot"], cost, row["timestamp"]))
    for (counter, slot), rises in saved["rises"].items():
        for at_s, cost in (each.values() for each in rises if counter == "gold_spent_on_buybacks"):
            if not any(each.slot == slot and _is_near(each.raw_s, at_s) for each in state.bought):
                state.bought.append(Buyback(at_s, slot, cost))
    state.bought.sort(key=lambda each: each.raw_s or 0)
    return state


def _is_near(one_s: float | None, other_s: float | None) -> bool:
    return one_s is not None and other_s is not None and abs(one_s - other_s) <= 1


def damage(reducer: Any, saved: Row, version: int) -> Any:
    """Each sum was an amount and a count of hits, under a key in which an absent name is empty."""
    state = reducer.start()
    for (is_heal, slot, target, inflictor, is_illusion, other), sums in saved["dealt"].items():
        row = {"slot": slot, "target": target or None, "inflictor": inflictor or None}
        row |= {"is_target_illusion": bool(is_illusion), "target_slot": other}
        (state.healing if is_heal else state.damage).add(**row, amount=sums[0], hits=sums[1])
    for (slot, source, inflictor), (amount, hits) in saved["taken"].items():
        row = {"slot": slot, "source": source or None, "inflictor": inflictor or None}
        state.damage_taken.add(**row, amount=amount, hits=hits)
    last = max((minute for _, _, minute in saved["by_minute"]), default=0)
    state.minutes = np.zeros((last + 1, gs.SLOTS, 2), np.int64)
    for (is_heal, slot, minute), (amount, _) in saved["by_minute"].items():
        state.minutes[minute, slot, is_heal] = amount
    state.biggest, state.end_s = saved["biggest"], saved["end_s"]
    return state


def fights(reducer: Any, saved: Row, version: int) -> Any:
    """A fight that was over was kept only as its rows."""
    state, by_place, by_time = reducer.start(), saved["by_place"], saved["teamfights"]
    going_on = {each.pop("number"): Fight(**each) for each in by_place["open"]}
    figures = np.zeros((by_place["count"] + 1, len(FIGURES), gs.SLOTS), np.int64)
    for row in by_place["players"]:
        figures[row["fight"], :, row["slot"]] = [row[name] for name in FIGURES]
    for row in by_place["fights"]:
        points = [] if row["x"] is None else [(row["x"], row["y"])]
        over = Fight(
            row["first_death_s"], row["last_death_s"], [], [], points, figures[row["fight"]]
        )
        over.end_s = row["end_s"]
        state.by_place.append(going_on.get(row["fight"], over))
    _fill(state.teamfights, by_time["fights"])
    _fill(state.teamfight_players, by_time["players"])
    teamfights = [Teamfight(**each) for each in by_time["open"]]
    state.by_time = Teamfights(teamfights, gs.Seconds(**by_time["seconds"]), by_time["earned_xp"])
    state.actions = saved["actions"]
    return state


def smoke_uses(reducer: Any, saved: Row, version: int) -> Any:
    """Deaths were not kept, so `kills` and `deaths` of the earlier smokes are null."""
    state, going_on = reducer.start(), {each["number"]: each for each in saved["open"]}
    for row in saved["smokes"]:
        user = going_on[row["smoke"]]["user"] if row["smoke"] in going_on else row["hero"]
        state.uses.append(
            Use(row["time_s"] or 0, user, row["slot"], row["side"], row["x"], row["y"])
        )
    for row in saved["members"]:
        hidden = going_on.get(row["smoke"], {}).get("hidden", {})
        stay = Stay(row["time_s"] or 0, state.uses[row["smoke"] - 1].user, row["slot"], row["side"])
        stay.end_s, stay.is_broken = row["end_s"], row["is_broken"]
        if stay.slot in hidden:
            _, stay.duration_s = hidden[stay.slot]
            state.hidden[stay.slot] = len(state.stays)
        state.stays.append(stay)
    return state


def objectives(reducer: Any, saved: Row, version: int) -> Any:
    """Nothing told what became of an Aegis that was taken."""
    state = reducer.start()
    for name in "objectives", "notices":
        _fill(state.tables[name], saved[name])
    for row in (each for each in saved["objectives"] if each["kind"] == "aegis"):
        end = {"fate": "denied", "end_s": row["time_s"]} if row["how"] == "denied" else {}
        state.aegis.add(time_s=row["time_s"], slot=row["slot"], **end)
    return state


def activity(reducer: Any, saved: Row, version: int) -> Any:
    """Counts were by slot and column, where the columns are orders and pings."""
    state, pauses = reducer.start(), saved["pauses"]
    _fill(state.pauses, pauses["rows"])
    state.is_paused, state.paused_at, state.tick = (
        pauses[n] for n in ("is_paused", "since", "tick")
    )
    for (slot, order_type), count in saved["order_types"].items():
        state.order_types.add(slot=slot, order_type=order_type, orders=count)
    state.minutes = {minute: counts.T.ravel() for minute, counts in saved["minutes"].items()}
    raw_s, slot, column = np.concatenate([np.zeros((0, 3)), *saved["early"]]).T
    state.early = np.array((raw_s, slot + gs.SLOTS * column))
    return state


def income(reducer: Any, saved: dict[tuple[int, int, int], int], version: int) -> Any:
    state = reducer.start()
    for (kind, slot, reason), amount in saved.items():
        sums = state.gold_reasons if kind == gs.CombatType.GOLD else state.xp_reasons
        sums.add(slot=slot, reason=reason, reason_id=reason, amount=amount)
    return state


def chat(reducer: Any, saved: list[Row], version: int) -> Any:
    """A channel was text: its name, or else its number."""
    state, numbers = reducer.start(), {each.name.lower(): each for each in Channel}
    for row in saved:
        channel = row["channel"] and (numbers.get(row["channel"]) or int(row["channel"]))
        state.chat.add(**row | {"channel": channel})
    return state


UPGRADES: dict[str, Any] = {
    "Kills": kills,
    "Damage": damage,
    "Fights": fights,
    "SmokeUses": smoke_uses,
    "Objectives": objectives,
    "Activity": activity,
    "Income": income,
    "Chat": chat,
}

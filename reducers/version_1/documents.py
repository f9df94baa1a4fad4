"""The parts of OpenDota's document, and of `verify`."""

import math
from typing import Any

import numpy as np

import gem_stream as gs

from ..opendota.extras.samples import SAMPLED
from ..verify.records import Records

Row = dict[str, Any]

_LONGEST_S = 24 * 3600  # a damaged checkpoint may name any second


def credits(reducer: Any, saved: Row, version: int) -> Any:
    """Counts were by slot and two levels of OpenDota's keys."""
    state = reducer.start()
    for (slot, kind, key), count in saved["counts"].items():
        if kind == "killed":
            unit = key.removeprefix("illusion_")
            state.units_killed.add(slot=slot, unit=unit, is_illusion=unit != key, count=count)
        else:
            state.kill_runs.add(slot=slot, kind=kind, size=int(key), count=count)
    for row in saved["marks"]:
        state.death_marks.add(**row)
    state.trackers, state.smoke_ends = saved["trackers"], saved["smoke_ends"]
    return state


def new_items(reducer: Any, saved: Row, version: int) -> Any:
    state = reducer.start()
    for table, rows in (state.neutrals, saved["neutrals"]), (state.worn, saved["cosmetics"]):
        for row in rows:
            table.add(**row)
    return state


def summary(reducer: Any, saved: dict[str, str], version: int) -> Any:
    state = reducer.start()
    for message, text in saved.items():
        state.summaries.add(message=message, json=text)
    return state


def samples(reducer: Any, saved: Any, version: int) -> Any:
    """Only changes were kept: by slot, each value after the first raw second that has it."""
    state = reducer.start()
    state.seconds, state.is_done = gs.Seconds(**saved["seconds"]), saved["is_over"]
    state.starts_with_items = saved["starts_with_items"] if saved["items"] else None
    state.knows_horn = saved.horn_s is not None
    reached = state.seconds.reached
    firsts = [second for changes in saved["life_states"] + saved["camps"] for second, _ in changes]
    first = max(min(filter(math.isfinite, firsts), default=reached), reached - _LONGEST_S)
    seconds = np.arange(first, reached + 1) if math.isfinite(reached) else np.zeros(0)
    taken = np.delete(seconds, -2) if saved["is_sparse"] and len(seconds) > 2 else seconds
    state.taken.extend(second=taken, raw_s=taken)
    for slot in range(gs.SLOTS):
        life, camps = (_values(saved[name][slot], seconds) for name in ("life_states", "camps"))
        state.samples.extend(second=seconds, slot=slot, life_state=life, camps_stacked=camps)
    for slot, values in enumerate(saved["last_sample"]):
        figures = zip(SAMPLED, values, strict=True)
        state.last_sample.add(slot=slot, **{k: v for k, v in figures if math.isfinite(v)})
    for slot, (gold, items) in enumerate(zip(saved["gold"], saved["items"], strict=True)):
        state.last_state.add(
            slot=slot,
            gold=int(gold) if math.isfinite(gold) else None,
            items=None if None in items else items,
            hero_variant=saved["variants"].get(slot),
        )
    return state


def _values(changes: list[tuple[float, int | None]], seconds: Any) -> Any:
    values = np.array([None, *(value for _, value in changes)], float)
    return values[np.searchsorted([second for second, _ in changes], seconds, "right")]


def second_records(reducer: Any, saved: Row, version: int) -> Any:
    state = reducer.start()
    is_over = saved.pop("counted_s") != math.inf
    state.records = Records(**saved, is_over=is_over, has_purchases=False)
    return state


UPGRADES = {
    "Credits": credits,
    "NewItems": new_items,
    "Summary": summary,
    "Samples": samples,
    "SecondRecords": second_records,
}

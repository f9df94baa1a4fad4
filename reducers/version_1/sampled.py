"""The draft, and the reducers that sample by the clock."""

import math
import re
from typing import Any

import numpy as np

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from ..draft.actions import ALL_PICK_BANS, BANS, PICKS, PLAYERS, Action
from ..ledger.rows import FIGURES
from ..timeline.reducer import add_samples


def draft(reducer: Any, saved: Any, version: int) -> Any:
    """Version 1 does not say which list had a ban, and keeps the picks that were given up."""
    state = reducer.start()
    for each in saved["actions"]:
        if version == 1:
            source = PICKS if each["is_pick"] else BANS if each["team"] else ALL_PICK_BANS
            each["source"] = source if each.pop("is_listed") else PLAYERS
        state.actions.append(Action(**each))
    state.has_begun, state.is_settled = saved["has_begun"], saved["is_settled"]
    state.turn_began_s = saved.get("turn_began_s")
    return state


def _sampler(reducer: Any, saved: Any, seconds: dict[str, float], is_done: bool) -> Any:
    state = reducer.start()
    state.seconds, state.is_done = gs.Seconds(**seconds), is_done
    state.knows_horn = saved.horn_s is not None
    return state


def _with_track(reducer: Any, saved: Any, own: dict[str, Any]) -> Any:
    """`own` has an array of points by second and slot. Version 1 has it inside a `track`."""
    track = own.get("track", own)
    state, samples = (
        _sampler(reducer, saved, track["seconds"], saved["is_done"]),
        track.get("samples", own),
    )
    seconds, raw_s = samples["raw_second"], samples["raw_s"]
    state.taken.extend(second=seconds, raw_s=raw_s)
    row, slot = np.nonzero(~np.isnan(samples["points"][..., 0]))
    x, y = samples["points"][row, slot].T
    state.positions.extend(slot=slot, time_s=seconds[row], x=x, y=y, raw_s=raw_s[row])
    return state


def positions(reducer: Any, saved: Any, version: int) -> Any:
    return _with_track(reducer, saved, saved)


def lanes(reducer: Any, saved: Any, version: int) -> Any:
    """A stay was its ticks, and one number for its slot and cell."""
    state = _with_track(reducer, saved, saved.get("positions", saved))
    state.last_points, state.counted_ticks = saved["last_points"][0].copy(), saved["counted_ticks"]
    slot, gx, gy = np.unravel_index(saved["stays"][:, 0], (gs.SLOTS, 1024, 1024))
    state.lane_grid.extend(slot=slot, gx=gx, gy=gy, ticks=saved["stays"][:, 1])
    return state


def ledger(reducer: Any, saved: Any, version: int) -> Any:
    """The rows' times were counted from the horn, and the samples before it lay apart."""
    state = _sampler(reducer, saved, saved["seconds"], saved["is_over"])
    own = _ledger_of_version_1(saved) if version == 1 else saved
    if not (columns := own["columns"]):
        return state
    state.open({name: name for name in FIGURES} | columns["newer"], columns["lacking"])
    state.latest, state.raw_s, taken = own["latest"], saved["raw_s"], {}
    for row in saved["rows"]:
        second = gs.whole_second(saved.horn_s) + 60 * row["minute"]
        taken[second], newer = saved.horn_s + row["time_s"], row.pop("newer")
        state.minutes.add(**row | newer | {"minute": second, "time_s": taken[second]})
    for each in () if state.knows_horn else own["candidates"]:
        taken[each["last"]] = each["raw_s"]
        for player in saved.players:
            values = (int(v) if math.isfinite(v) else None for v in each["values"][player.slot])
            row = dict(zip(state.figures, values, strict=True))
            row |= {"slot": player.slot, "hero": player.hero}
            state.minutes.add(minute=each["last"], time_s=each["raw_s"], **row)
    state.taken.extend(second=list(taken), raw_s=list(taken.values()))
    return state


def _ledger_of_version_1(saved: Any) -> dict[str, Any]:
    """Its figures are by class and row."""
    if not (books := saved["books"]):
        return {"columns": None}
    fields = [re.findall(r"m_i\w+", name)[0] for name in books["fields"][len(FIGURES) :]]
    return {
        "columns": books | {"newer": dict(zip(books["newer"], fields, strict=True))},
        "latest": _by_slot(books["values"]),
        "candidates": [each | {"values": _by_slot(each["values"])} for each in saved["recent"]],
    }


def _by_slot(by_class: Any) -> Any:
    """Each side's class has its five slots. A build of 2015 has rows, whose slots are unknown."""
    joined = np.concatenate(by_class)
    return joined if len(joined) == gs.SLOTS else np.full_like(joined[: gs.SLOTS], np.nan)


def incidents(reducer: Any, saved: Any, version: int) -> Any:
    """Version 1 knows each hero by name alone, and counts times from the horn."""
    state = reducer.start()
    state.is_done = saved["is_done"]
    for each in saved["incidents"]:
        if each.get("slots") is None:
            named = [p for p in saved.players if p.hero == each["hero"]]
            killers = [p.slot for p in saved.players if each["by"] and p.hero == each["by"]]
            each["slots"] = [p.slot for p in named if each["team"] in (0, p.team)]
            each["by_slot"] = killers[0] if len(killers) == 1 else None
            each["raw_s"] = saved.horn_s + each["time_s"]
        same = {name: each[name] for name in ("kind", "hero", "slots", "by", "by_slot")}
        state.incidents.add(time_s=each["raw_s"], side=SIDE_OF_TEAM.get(each["team"]), **same)
    return state


def timeline(reducer: Any, saved: Any, version: int) -> Any:
    """The samples were one array, which ended with the last step's if it `has_spare`."""
    state = reducer.start()
    state.seconds, state.is_sparse = gs.Seconds(**saved["seconds"]), saved["is_sparse"]
    keys = np.broadcast_arrays(saved["raw_s"][:, None], range(gs.SLOTS))
    samples = np.dstack((*keys, saved["samples"]))
    if saved["has_spare"]:
        samples, state.last_step = samples[:-1], samples[-1:].copy()
    add_samples(state.hero_samples, samples)
    for change in saved["changes"]:
        state.hero_changes.add(**change)
        state.latest[change["slot"]] = {n: change[n] for n in change.keys() - {"time_s", "slot"}}
    return state


def score(reducer: Any, saved: Any, version: int) -> Any:
    state = reducer.start()
    state.score = saved["score"]
    for row in saved["rows"]:
        state.score_changes.add(**row)
    return state


def sample(reducer: gs.Sample, saved: Any, version: int) -> Any:
    """Times were counted from the horn. Version 1 has the fields in its rows, and no positions."""
    state, rows, every_s = reducer.start(), saved["rows"], reducer.every_s
    if saved.horn_s is None:
        return state
    fields = [(each["name"], each["rows"], each["values"]) for each in saved.get("fields", ())]
    zero = gs.whole_second(saved.horn_s)
    read_s = {number * every_s: number * every_s for number in saved.get("taken", ())}
    for at, row in enumerate(rows):
        read_s[row["time_s"]] = row["read_s"]
        row |= {"time_s": zero + row["time_s"], "read_s": saved.horn_s + row["read_s"]}
        state.rows.add(id=at, **{name: row.pop(name) for name in row.keys() & state.rows.columns})
        for name, value in row.items():
            fields.append(
                (name, np.array([at]), [value] if type(value) is str else np.array([value]))
            )
    for time_s, when_s in read_s.items():
        state.taken.add(second=zero + time_s, raw_s=saved.horn_s + when_s)
    state.fields, state.next_id = fields, len(rows)
    state.seconds = gs.Seconds(zero + (saved["due"] - 1) * every_s, saved.raw_s or -np.inf)
    state.knows_horn = True
    return state


UPGRADES = {
    "Draft": draft,
    "Lanes": lanes,
    "Ledger": ledger,
    "Positions": positions,
    "Incidents": incidents,
    "Timeline": timeline,
    "Score": score,
    "Sample": sample,
}

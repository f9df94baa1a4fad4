"""The draft, and the reducers that sample by the clock."""

from typing import Any

import numpy as np

import gem_stream as gs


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


UPGRADES = {"Sample": sample}

"""Where each ward was placed, and how it ended."""

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, cell, known, map_units, nested_sums, slots

_KINDS = {"obs": "observer", "sen": "sentry"}


def wards(inputs: Inputs, player: gs.Player) -> Keys:
    keys: Keys = {}
    for short, kind in _KINDS.items():
        rows = [row for row in inputs.rows("wards", slot=player.slot) if row["kind"] == kind]
        ended = sorted((r for r in rows if r["end_s"] is not None), key=lambda row: row["end_s"])
        keys[short] = nested_sums((cell(row["x"]), cell(row["y"]), 1) for row in rows)
        keys[f"{short}_log"] = [_placing(inputs, f"{short}_log", row) for row in rows]
        keys[f"{short}_left_log"] = [_end(inputs, f"{short}_left_log", row) for row in ended]
    return keys


def _placing(inputs: Inputs, log: str, row: Row) -> Keys:
    return {"time": inputs.announced(row), "type": log, **_ward(row), "entityleft": False}


def _end(inputs: Inputs, log: str, row: Row) -> Keys:
    """The log gives a ward that runs out its owner's hero as the source."""
    source = row["hero"] if row["fate"] == "expired" else row["killer"]
    end = {"time": inputs.second(row["end_s"]), "type": log, **_ward(row), "entityleft": True}
    return known(end | {"attackername": source})


def _ward(row: Row) -> Keys:
    place = {axis: map_units(row[axis]) for axis in "xyz" if row[axis] is not None}
    key = f"[{cell(row['x'])},{cell(row['y'])}]"
    return {"key": key, **slots(row["slot"]), **place, "ehandle": row["handle"]}

"""Holds the reducers' results against the truth of a simulated match."""

import pytest

import gem_stream as gs

REDUCERS = [
    "abilities", "activity", "camps", "chat", "cooldowns", "damage", "disables", "draft", "farm",
    "fights", "income", "inventory", "items", "kills", "landmarks", "lanes", "laning", "ledger",
    "objectives", "positions", "recaps", "roles", "runes", "scoreboard", "smokes", "states",
    "vision", "wards", "win_chance",
]  # fmt: skip
# The first is the raw messages. The second is OpenDota's rule alone, and is held against gem-dota.
NOT_IN_THE_TRUTH = {"notices", "teamfight_players"}
# Sums and spans, whose order of rows says nothing. They are sorted by these columns.
UNORDERED = {
    "damage": "slot target inflictor is_target_illusion",
    "healing": "slot target inflictor",
    "damage_taken": "slot source inflictor",
    "damage_by_minute": "slot minute",
    "gold_reasons": "slot reason",
    "xp_reasons": "slot reason",
    "inventory": "slot item place start_s",
    "landmarks": "kind x y",
    "cooldowns": "slot name start_s",
    "disables": "slot inflictor start_s",
    "recaps": "kill source inflictor",
    "vision": "slot start_s",
    "activity": "slot minute",
    "order_types": "slot order_type",
}
# In order of time, but the events of one packet may come in any order.
TIES = {
    "purchases": "slot item",
    "casts": "slot name",
    "ability_build": "slot",
    "farm": "slot unit gold",
    "objectives": "kind",
    "rune_spawns": "x",
}


def fold_all(path):
    return dict(zip(REDUCERS, gs.fold(path, *REDUCERS), strict=True))


def assert_results_are_true(results, truth):
    tables = {name: table for each in results.values() for name, table in each.tables().items()}
    assert tables.keys() - NOT_IN_THE_TRUTH == truth["tables"].keys() - {"players"}
    for name in tables.keys() - NOT_IN_THE_TRUTH:
        assert_table_is_true(name, list(tables[name]), truth["tables"][name])


def in_order(name, rows):
    def key(row):
        time_s = round(row["time_s"], 2) if name in TIES else 0
        return time_s, [rounded(row[column]) for column in columns]

    def rounded(value):
        return round(value, 2) if isinstance(value, float) else str(value)

    columns = (UNORDERED | TIES).get(name, "").split()
    return sorted(rows, key=key)


def assert_table_is_true(name, rows, true_rows):
    """In each column that the truth states. Times are held to a millisecond."""
    found = in_order(name, rows)
    if name in TIES:
        assert [row["time_s"] for row in rows] == [row["time_s"] for row in found], name
    for ours, row in zip(found, in_order(name, true_rows), strict=False):
        if name == "objectives" and row["kind"] in ("glyph", "scan"):
            # The script knows who gave the order, but the reducer does not read orders.
            row = row | {"slot": None, "hero": None}
        if name == "farm" and row["camp"] and not ours["camp"] and has_rival(row, true_rows):
            row = row | {"camp": None}
        stated = {column: listed(ours[column]) for column in row}
        assert stated == row or stated == {c: near(v) for c, v in row.items()}, (name, stated, row)
    assert len(rows) == len(true_rows), name


def has_rival(row, farm):
    """Whether another camp lost a creep in the same packet. A hero of the script farms from afar,
    so the replay may then not tell which creep was whose."""
    camps = {each["camp"] for each in farm if each["time_s"] == row["time_s"]}
    return len(camps - {None}) > 1


def listed(value):
    return list(value) if isinstance(value, tuple) else value


def near(value):
    return pytest.approx(value, abs=1e-3) if isinstance(value, float) else value

"""A simulated match in which one class gets an encoding that no parser knows, through `analyze`."""

import pytest

from gem_stream.simulator import Field, Match, Raw, ReplayWriter, own_schema

HERO, TEAM_DATA = "CDOTA_Unit_Hero_AntiMage", "CDOTA_DataDire"


def play(path, patched=None):
    """Ten minutes. From 1:30, the class `patched` cannot be read."""
    odd = Field("m_odd", "Odd_t")
    match = Match(ReplayWriter(own_schema().add(HERO, odd).add(TEAM_DATA, odd)))
    for slot in range(10):
        match.set_ledger(slot, m_iNetWorth=600 + slot)
    match.run(seconds=1)
    match.horn()
    for second in range(602):
        for slot in range(10):
            match.move(slot, 16000 + slot, 16000 + second % 2)
            match.set_ledger(slot, m_iNetWorth=600 + second + slot)
        if patched and second == 90:
            entity = match.heroes[0] if patched == HERO else match.team_data[3]
            match.writer.update(entity, {"m_odd": Raw(5, size=12)})
        match.advance(30)
    match.end()
    return match.save(path)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return play(tmp_path_factory.mktemp("patch") / "sound.dem")


def analyze_patched(run, sound, path, patched, affected):
    """The patched match's tables and the sound one's, after the checks that every class shares."""
    before = run("analyze", sound, "--format", "json")
    after = run("analyze", play(path, patched), "--format", "json")
    assert (before.code, after.code, after.json["match"]["complete"]) == (0, 4, False)
    (cause,) = [line for line in after.err.splitlines() if "m_odd (Odd_t)" in line]
    assert patched in cause
    tables, exact = after.json["tables"], before.json["tables"]
    assert tables.keys() == exact.keys()
    assert {name for name in tables if tables[name] != exact[name]} == affected
    assert run("info", path, "--format", "json").json["set_aside"] == [patched]
    return tables, exact, after.err


def test_an_unreadable_hero_costs_only_that_heros_later_positions(run, sound, tmp_path):
    by_hero = {"scoreboard", "lane_grid", "lane_roles", "hero_lanes"}
    affected = by_hero | {"lane_table", "lane_gaps"}  # as its lane is unknown
    tables, exact, err = analyze_patched(run, sound, tmp_path / "next.dem", HERO, affected)
    for name in by_hero:
        assert tables[name][1:] == exact[name][1:]
    assert tables["hero_lanes"][0]["lane"] is None
    for row, whole in zip(tables["lane_table"], exact["lane_table"], strict=True):
        assert row["net_worth"] == (whole["net_worth"] if row["side"] == "dire" else None)
    assert (tables["lane_grid"][0]["ticks"], tables["hero_lanes"][0]["share"]) == (90 * 30, None)
    assert "lanes from 0:00 to 10:00 are incomplete" in err and "reducer lanes reads" not in err


def test_unreadable_team_data_makes_that_sides_later_figures_null(run, sound, tmp_path):
    affected = {"scoreboard", "ledger", "totals", "lane_table", "lane_gaps"}
    tables, _, err = analyze_patched(run, sound, tmp_path / "next.dem", TEAM_DATA, affected)
    assert {(row["slot"], row["minute"]): row["net_worth"] for row in tables["ledger"]} == {
        (slot, minute): None if slot >= 5 and minute > 1 else 600 + 60 * minute + slot
        for slot in range(10)
        for minute in range(11)
    }
    assert {"lane": "mid", "gap_360": None, "gap_600": None} in tables["lane_gaps"]
    assert "null for every figure" in err and "reducer ledger reads" not in err

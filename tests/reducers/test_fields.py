"""Builds that lack a field, add one, or send something else in it."""

import pytest
from gem_stream.reducers import Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.simulator import Field, Raw, own_schema
from tests.reducers.helpers import BOT, at_the_horn, play, rows

pytestmark = pytest.mark.filterwarnings("ignore::gem_stream.errors.ResultWarning")
TEAM_ROW = "DataTeamPlayer_t"


def test_a_missing_source_is_null_and_so_is_what_depends_on_it(save):
    match = at_the_horn(own_schema().remove("m_iNeutralKillGold"))
    match.move(0, *BOT)
    match.set_ledger(0, m_iTotalEarnedGold=500, m_iCreepKillGold=300)
    play(match, 61)
    ledger, laning = gs.fold(save(match), Ledger(), Laning([60]))
    assert {row.neutral_kill_gold for row in ledger.rows} == {None}
    assert ledger.warnings[-1].endswith("no such field: neutral_kill_gold")
    bot = laning.lane_table[4]
    assert (bot.lane_creep_gold, bot.neutral_gold, bot.other_gold) == (300, None, None)
    assert "neutral_kill_gold" in laning.warnings[0]


def test_a_new_source_gets_a_column_and_a_balance_does_not(save):
    schema = own_schema().add(TEAM_ROW, Field("m_iTormentorGold"), Field("m_iStartingGold"))
    match = at_the_horn(schema)
    match.set_ledger(6, m_iTormentorGold=250)
    (ledger,) = gs.fold(save(match), Ledger())
    assert ledger.totals[6].newer == {"tormentor_gold": 250}
    assert rows(ledger, "totals")[6]["tormentor_gold"] == 250
    assert [row["tormentor_gold"] for row in rows(ledger, "ledger")][5:7] == [0, 250]


def test_fields_of_other_kinds(save):
    schema = own_schema().change("m_iNetWorth", type="float32")
    match = at_the_horn(schema.change("m_iDenyCount", type="CUtlString"))
    match.set_ledger(0, m_iNetWorth=700.0, m_iDenyCount="many")
    match.set_ledger(1, m_iNetWorth=float("inf"))
    (ledger,) = gs.fold(save(match), Ledger())
    assert [(row.net_worth, row.denies) for row in ledger.totals[:2]] == [(700, None), (None, None)]
    assert "field: denies" in ledger.warnings[-2] and "null for net_worth:" in ledger.warnings[-1]


def test_rows_beyond_a_team_are_nobody_s(save):
    match = at_the_horn()
    fields = {"m_vecDataTeam": 900, "m_vecDataTeam.0005.m_iNetWorth": 5}
    match.writer.update(match.team_data[2], fields | {"m_vecDataTeam.0899.m_iNetWorth": 5})
    assert {row.net_worth for row in gs.fold(save(match), Ledger())[0].totals} == {0}


def test_a_class_that_is_set_aside_is_null_from_then_on(save):
    match = at_the_horn()
    match.set_ledger(5, m_iNetWorth=700)
    play(match, 70)
    match.set_ledger(5, m_iNetWorth=Raw(1, size=19))
    play(match, 70)
    (ledger,) = gs.fold(save(match), Ledger())
    assert [row.net_worth for row in ledger.rows if row.slot == 5] == [700, 700, None]
    assert [row.net_worth for row in ledger.rows if row.slot == 0] == [0, 0, 0]
    assert "every figure: CDOTA_DataDire could not be read" in " ".join(ledger.warnings)


def test_without_positions_no_lane_has_a_sum(save):
    match = at_the_horn(own_schema().remove("m_vecX"))
    match.set_ledger(0, m_iNetWorth=700)
    play(match, 61)
    lanes, positions, laning = gs.fold(save(match), Lanes(), Positions(), Laning([60]))
    assert {(role.zone_role, role.lane) for role in lanes.roles} == {(None, None)}
    assert {(each.lane, each.share, each.top) for each in laning.hero_lanes} == {(None,) * 3}
    assert {row.net_worth for row in laning.lane_table} == {None}
    assert laning.by_side()[0].net_worth == 700
    for result in lanes, positions, laning:
        assert "no CBodyComponent.m_vecX" in result.warnings[0]


def test_a_position_outside_the_world_is_unknown(save):
    match = at_the_horn()
    match.writer.update(match.heroes[0], {"CBodyComponent.m_cellX": 65535})
    play(match, 5)
    lanes, positions = gs.fold(save(match), Lanes(), Positions())
    assert (lanes.dwell(0), positions.at(0, 3)) == ({}, None)


def test_efficiency_is_null_for_no_gold(save):
    match = at_the_horn()
    match.set_ledger(0, m_iTotalEarnedGold=2474)
    play(match, 601)
    (ledger,) = gs.fold(save(match), Ledger())
    assert [each.lane_efficiency_pct for each in ledger.lane_efficiency[:2]] == [50, None]

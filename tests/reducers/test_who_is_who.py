import pytest
from gem_stream.reducers import Lanes, Laning, Positions

import gem_stream as gs
from tests.reducers.helpers import BOT, MID, TOP, all_reducers, at_the_horn, play, rows


@pytest.mark.parametrize("coach_row", [0, 3, 5, 9, 10])
def test_a_coach_changes_no_result(save, coach_row):
    def tables(row):
        match = at_the_horn(coach_row=row)
        for slot in range(10):
            match.move(slot, 10000 + 1000 * slot, 10000)
            match.set_ledger(slot, m_iNetWorth=700 + slot)
        play(match, 61)
        return [each.tables() for each in gs.fold(save(match), *all_reducers(), Laning([60]))]

    coached = tables(coach_row)
    assert coached == tables(None)
    assert [row["net_worth"] for row in coached[2]["totals"]] == list(range(700, 710))


def test_a_copy_adds_no_dwell_and_a_marked_real_hero_loses_none(save):
    match = at_the_horn()
    match.move(0, *BOT)
    match.create_hero(0, *TOP, copy_of=match.heroes[0])
    match.writer.update(match.heroes[0], {"m_hReplicatingOtherHeroModel": match.heroes[5].handle})
    play(match, 10)
    (lanes,) = gs.fold(save(match), Lanes())
    assert lanes.dwell(0) == {"312_156": 300}


def test_a_slot_follows_a_swap_to_a_hero_that_has_not_moved_since(save):
    match = at_the_horn()
    match.move(0, *BOT)
    match.move(1, *MID)
    play(match, 4)
    match.set_player(0, m_hSelectedHero=match.heroes[1].handle, m_nSelectedHeroID=2)
    match.set_player(1, m_hSelectedHero=match.heroes[0].handle, m_nSelectedHeroID=1)
    play(match, 6)
    lanes, positions = gs.fold(save(match), Lanes(), Positions())
    assert lanes.dwell(0) == {"312_156": 120, "250_250": 180}
    assert (positions.at(1, 3), positions.at(1, 4)) == (MID, BOT)


@pytest.mark.parametrize("how", ["leave", "delete"])
def test_a_hero_that_is_gone_has_no_position(save, how):
    match = at_the_horn()
    match.move(0, *BOT)
    play(match, 4)
    getattr(match.writer, how)(match.heroes[0])
    play(match, 6)
    lanes, positions = gs.fold(save(match), Lanes(), Positions())
    assert lanes.dwell(0) == {"312_156": 120}
    assert max(row["time_s"] for row in rows(positions, "positions") if row["slot"] == 0) == 3
    assert "in slot 0, the hero is absent or out of view" in positions.warnings[0]


def test_deaths_agree_with_the_scoreboard(save):
    match = at_the_horn()
    victim, killer = match.npc_name(0), match.npc_name(5)
    for flags in {"will_reincarnate": True}, {"is_target_illusion": True}, {}:
        play(match, 5)
        match.writer.combat("DEATH", target=victim, attacker=killer, **flags)
    match.set_player(0, m_iDeaths=1)
    match.writer.combat("DEATH", target="npc_dota_creep_goodguys_melee", attacker=killer)
    play(match, 1)
    (laning,) = gs.fold(save(match), Laning())
    assert [(e.time_s, e.kind, e.hero) for e in laning.lane_events] == [(15, "death", victim)]

import pytest
from gem_stream.reducers import Draft, Ledger

import gem_stream as gs
from gem_stream.simulator import own_schema
from gem_stream.simulator.game_schema import hero_class
from gem_stream.testing import check_laws
from tests.reducers.helpers import SECOND, new_match, play, records_of, run, without
from tests.simulated import simulated

PATCH_7_34 = "abbabbaABaabBAABBAabbaAB"  # `a` acts first, and capitals are picks
TURBO, ABILITY_DRAFT, ALL_PICK = 23, 18, 22
PUDGE = 14


def actions_of(order, first=2):
    teams = {"a": first, "b": 5 - first}
    return [(each.isupper(), teams[each.lower()], 25 + at) for at, each in enumerate(order)]


def drafted(actions, unseen=0, schema=None):
    """One action a second, from raw second 101. The first `unseen` precede the recording."""
    picks = [hero for side in (2, 3) for pick, team, hero in actions if pick and team == side]
    match = new_match(schema, hero_ids=picks, drafting=True)
    match.set_rules(m_iActiveTeam=actions[0][1])
    for at, action in enumerate(actions):
        if at >= unseen:
            match.advance(SECOND)
        match.draft(*action, next_team=actions[(at + 1) % len(actions)][1])
    match.advance(SECOND)
    match.pre_game()
    return match


def found(draft):
    return [(event.is_pick, event.team, event.hero_id) for event in draft.events]


@pytest.mark.parametrize("first", [2, 3])
def test_either_side_first_and_one_side_twice_running(save, first):
    actions = actions_of(PATCH_7_34, first)
    (draft,) = gs.fold(save(drafted(actions)), Draft())
    assert found(draft) == actions
    assert [(e.order, e.tick) for e in draft.events] == [(n, 30 + 30 * n) for n in range(24)]
    assert [e.slot_index for e in draft.events[:2]] == ([0, 7] if first == 2 else [7, 0])
    assert draft.warnings == ()


def test_the_team_is_the_one_that_was_active_whatever_the_slot(save):
    match = new_match(drafting=True)
    match.set_rules(m_iActiveTeam=3)
    match.advance()
    match.set_rules(m_iActiveTeam=2, **{"m_BannedHeroes.0000": 40})
    assert found(*gs.fold(save(match), Draft())) == [(False, 3, 40)]


@pytest.mark.parametrize("turn_passes_first", [False, True])
def test_an_action_and_the_turns_passing_may_come_in_different_packets(save, turn_passes_first):
    match = new_match(drafting=True)
    match.advance()
    match.set_rules(m_iActiveTeam=3)
    for slot, next_team in (7, 2), (0, 3), (8, 2):
        halves = [{f"m_BannedHeroes.{slot:04}": 40 + slot}, {"m_iActiveTeam": next_team}]
        for ticks, half in zip((88, 2), halves[:: -1 if turn_passes_first else 1], strict=True):
            match.advance(ticks)
            match.set_rules(**half)
    path = save(match)
    (draft,) = gs.fold(path, Draft())
    assert [(each.team, round(each.taken_s)) for each in draft.events] == [(3, 3), (2, 3), (3, 3)]
    check_laws(Draft(), path, laws=[2])


def test_a_recording_that_starts_in_mid_draft(save):
    actions = actions_of(PATCH_7_34, first=3)
    (draft,) = gs.fold(save(drafted(actions, unseen=10)), Draft())
    assert sorted(found(draft)[:10]) == sorted(actions[:10])
    assert found(draft)[10:] == actions[10:]
    (warning,) = draft.warnings
    assert "10 picks and bans were made before" in warning


@pytest.mark.parametrize("a_side", [5, 6, 7])
@pytest.mark.parametrize("made", [2, 5])
def test_bans_found_together_under_an_older_patch(save, a_side, made):
    match = new_match(drafting=True)
    slots = [*range(made), *range(a_side, a_side + made)]
    match.set_rules(**{f"m_BannedHeroes.{slot:04}": 30 + slot for slot in slots})
    (draft,) = gs.fold(save(match), Draft())
    assert [event.team for event in draft.events] == [2] * made + [3] * made


def test_a_gap_in_the_draft_loses_only_the_order(save):
    actions = actions_of(PATCH_7_34)
    (draft,) = run(without(records_of(save(drafted(actions))), 105, 111), Draft())
    assert (found(draft)[:5], found(draft)[11:]) == (actions[:5], actions[11:])
    assert sorted(found(draft)) == sorted(actions)
    (warning,) = draft.warnings
    assert "6 picks and bans" in warning


@pytest.mark.parametrize(
    ("field", "value", "complaint"),
    [("team", 3, "is the other team's"), ("hero_id", 100, "only the summary has the ban of")],
)
def test_a_summary_that_disagrees(save, field, value, complaint):
    match = drafted(actions_of(PATCH_7_34))
    setattr(match.summary.picks_bans[0], field, value)
    assert complaint in gs.fold(save(match), Draft())[0].warnings[0]


def test_a_summary_in_another_order(save):
    match = drafted(actions_of(PATCH_7_34))
    second, third = match.summary.picks_bans[1:3]
    second.hero_id, third.hero_id = third.hero_id, second.hero_id
    assert gs.fold(save(match), Draft())[0].warnings[0].endswith("summary: the order differs")


def test_all_pick_with_a_swap(save):
    match = new_match(drafting=True, game_mode=ALL_PICK, coach_row=0)
    match.advance()
    match.set_rules(m_vecNewBannedHeroes=1, **{"m_vecNewBannedHeroes.0000": 50})
    match.set_rules(**{"m_BannedHeroes.0008": 51})
    for chosen in {7: 2}, {1: 4}, {0: 9}, {0: 4, 1: 9}:
        match.advance()
        for slot, hero_id in chosen.items():
            match.set_player(slot, m_nSelectedHeroID=hero_id)
    (draft,) = gs.fold(save(match), Draft())
    assert found(draft)[:1] == [(False, 0, 50)]  # the other was only nominated
    assert found(draft)[1:] == [(True, 3, 2), (True, 2, 4), (True, 2, 9)]
    assert [event.slot_index for event in draft.picks] == [7, 1, 0]
    assert "before each player has a hero" in draft.warnings[0]


@pytest.mark.parametrize("mode", [TURBO, ABILITY_DRAFT])
def test_a_mode_without_a_draft(save, mode):
    match = new_match(game_mode=mode, hero_ids=[2] * 10)
    play(match, 2)
    match.horn()
    play(match, 61)
    draft, ledger = gs.fold(save(match), Draft(), Ledger())
    assert found(draft) == [(True, 2, 2)] * 5 + [(True, 3, 2)] * 5
    assert len(ledger.rows) == 20


def test_signed_ids_are_neither_doubled_nor_halved(save):
    schema = own_schema().change("m_nSelectedHeroID", type="HeroID_t")
    schema.change("m_BannedHeroes", type="HeroID_t[24]").remove("m_vecNewBannedHeroes")
    match = new_match(schema, drafting=True, game_mode=ALL_PICK)
    match.set_rules(**{"m_BannedHeroes.0000": 4, "m_BannedHeroes.0001": -1})
    match.set_player(0, m_nSelectedHeroID=2)
    (draft,) = gs.fold(save(match), Draft())
    assert [e.hero_name for e in draft.events] == ["npc_dota_hero_bloodseeker", "npc_dota_hero_axe"]


def test_a_hero_newer_than_our_table(save):
    match = new_match(drafting=True)
    match.draft(False, 2, 998, next_team=2)
    match.draft(True, 2, 999, next_team=3)
    match.advance()
    hero = match.create_unit(hero_class("npc_dota_hero_axe"), "npc_dota_hero_new", 2, 9000, 9000)
    match.set_player(0, m_nSelectedHeroID=999, m_hSelectedHero=hero.handle)
    (draft,) = gs.fold(save(match), Draft())
    assert [event.hero_name for event in draft.events] == ["", "npc_dota_hero_new"]


def test_a_build_without_the_lists(save):
    schema = own_schema().remove("m_BannedHeroes").remove("m_SelectedHeroes")
    (draft,) = gs.fold(save(new_match(schema)), Draft())
    assert (len(draft.picks), len(draft.bans)) == (10, 0)
    assert "m_BannedHeroes" in draft.warnings[1]
    assert "m_SelectedHeroes" in draft.warnings[2]


def test_cuts_do_not_matter_to_a_draft_joined_late(save):
    check_laws(Draft(), save(drafted(actions_of(PATCH_7_34), unseen=10)), laws=[2])


def test_times_phases_and_who_plays_each_pick(save):
    match = drafted(actions_of(PATCH_7_34))
    play(match, 5)
    match.horn()
    (draft,) = gs.fold(save(match), Draft())
    assert [e.time_s for e in draft.events] == list(range(-29, -5))
    assert "".join(str(e.phase) for e in draft.events) == "111111111222222222333333"
    assert [e.taken_s for e in draft.events] == [None] + [1] * 23
    for event in draft.picks:
        player = draft.match.players[event.slot]
        assert (event.hero, event.side) == (player.hero, player.side)
    assert {event.slot for event in draft.bans} == {None}


def test_what_was_not_seen_has_no_time_and_no_phase(save):
    match = drafted(actions_of(PATCH_7_34), unseen=10)
    match.horn()
    (draft,) = gs.fold(save(match), Draft())
    assert [e.time_s is None for e in draft.events] == [True] * 10 + [False] * 14
    assert {event.phase for event in draft.events} == {None}


@pytest.mark.parametrize("start_s", [0, 120])
def test_what_a_window_finds_drafted_has_no_time(start_s):
    (draft,) = gs.fold(simulated().path, gs.Window(Draft(), start_s, 130))
    assert {(event.time_s, event.phase) for event in draft.events} == {(None, None)}
    assert "24 picks and bans were made before" in draft.warnings[0]


def picks(save, *changes, seconds=2):
    match = new_match(drafting=True, game_mode=ALL_PICK)
    for change in changes:
        match.advance(round(30 * seconds))
        for slot, hero_id in change.items():
            match.set_player(slot, m_nSelectedHeroID=hero_id)
    return [(e.slot_index, e.team, e.hero_id) for e in gs.fold(save(match), Draft())[0].picks]


def test_a_hero_that_is_given_up_is_the_pick_of_who_takes_it_next(save):
    assert picks(save, {0: PUDGE}, {0: -1}) == []
    assert picks(save, {0: PUDGE}, {0: 1}, {7: PUDGE}) == [(0, 2, 1), (7, 3, PUDGE)]
    assert picks(save, {0: PUDGE}, {1: PUDGE}, {0: 1}) == [(1, 2, PUDGE), (0, 2, 1)]


def test_a_swap_in_two_packets_is_no_new_pick(save):
    assert picks(save, {0: 1}, {1: 2}, {0: 2}, {1: 1}, seconds=0.1) == [(0, 2, 1), (1, 2, 2)]


def test_only_a_build_without_all_picks_own_list_takes_bans_from_the_other(save):
    def bans(schema, **fields):
        match = new_match(schema, drafting=True, game_mode=ALL_PICK)
        match.set_rules(**{"m_BannedHeroes.0000": 40, "m_BannedHeroes.0001": 41})
        match.advance()
        match.set_rules(**fields)
        return [event.hero_id for event in gs.fold(save(match), Draft())[0].bans]

    assert bans(None, m_vecNewBannedHeroes=1, **{"m_vecNewBannedHeroes.0000": 41}) == [41]
    assert bans(own_schema().remove("m_vecNewBannedHeroes")) == [40, 41]


def test_a_slot_that_is_written_over_holds_one_hero(save):
    match = new_match(drafting=True)
    for hero_id in 40, 41:
        match.advance()
        match.set_rules(**{"m_SelectedHeroes.0000": hero_id})
    assert [event.hero_id for event in gs.fold(save(match), Draft())[0].events] == [41]


def test_a_ban_whose_slot_may_be_either_sides_has_no_team(save):
    match = new_match(drafting=True)
    match.set_rules(**{f"m_BannedHeroes.{slot:04}": 30 + slot for slot in (0, 1, 6, 8)})
    (draft,) = gs.fold(save(match), Draft())
    assert [event.team for event in draft.events] == [2, 2, 0, 3]
    assert "does not show which team made the ban of npc_dota_hero_necrolyte" in draft.warnings[2]

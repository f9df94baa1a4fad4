import math

import pytest
from gem_stream.reducers import Lanes, Laning, Positions, summarize_gaps

import gem_stream as gs
from tests.reducers.helpers import (
    BOT,
    JUNGLE,
    MID,
    TOP,
    at_the_horn,
    play,
    records_of,
    rows,
    run,
    without,
)

AXE, LION = "npc_dota_hero_axe", "npc_dota_hero_lion"  # slots 0 and 5
HEROES = 2, 1, 3, 4, 5, 26, 7, 8, 9, 11
PLACES = BOT, BOT, MID, TOP, JUNGLE, TOP, TOP, MID, BOT, BOT


def laned(**options):
    match = at_the_horn(options=options, hero_ids=HEROES)
    for slot, place in enumerate(PLACES):
        match.move(slot, *place)
        gold = {"m_iCreepKillGold": 10, "m_iHeroKillGold": 20, "m_iNeutralKillGold": 30}
        match.set_ledger(slot, m_iNetWorth=2**slot, m_iTotalEarnedGold=100, **gold)
    return match


def follow(match, *stays):
    for place, seconds in stays:
        match.move(0, *place)
        play(match, seconds)
    return match


def events(laning):
    return [tuple(row.values()) for row in rows(laning, "lane_events")]


def test_readings_gaps_and_sides(save):
    (laning,) = gs.fold(save(follow(laned(), (BOT, 125))), Laning([120, 60]))
    assert rows(laning, "lane_gaps") == [
        {"lane": "top", "gap_60": 8 - 96, "gap_120": 8 - 96},
        {"lane": "mid", "gap_60": 4 - 128, "gap_120": 4 - 128},
        {"lane": "bot", "gap_60": 3 - 768, "gap_120": 3 - 768},
    ]
    bot = "bot", 60, "radiant", f"{AXE}, npc_dota_hero_antimage", 3, 0, 0, 0, 20, 40, 60, 80
    assert laning.tables()["lane_table"].rows[8] == bot
    assert (laning.hero_lanes[4].lane, laning.hero_lanes[4].jungle) == (None, 126)
    sides = [(row.side, row.net_worth) for row in laning.by_side()]
    assert sides == [("radiant", 31), ("dire", 992)] * 2


def test_a_tie_goes_to_top_then_mid(save):
    path = save(follow(laned(), (BOT, 20), (MID, 20), (TOP, 20), (JUNGLE, 20)))
    three, two = gs.fold(path, Laning(lanes_until_s=80), Laning(lanes_until_s=40))
    assert (three.hero_lanes[0].lane, three.hero_lanes[0].share) == ("top", 0.25)
    assert (two.hero_lanes[0].lane, two.hero_lanes[0].share) == ("mid", 0.5)


def test_visits(save):
    early, brief, jungle = [(BOT, 29), (MID, 30)], [(BOT, 200), (TOP, 19)], [(JUNGLE, 42)]
    path = save(follow(laned(), *early, *brief, *jungle, (TOP, 20), (BOT, 230), (MID, 50)))
    usual, lenient = gs.fold(path, Laning(), Laning(min_visit_s=19, visits_from_s=29))
    assert events(usual) == [
        (320, 340, "visit", "top", AXE, "radiant", None, "bot", 0),
        (570, 600, "visit", "mid", AXE, "radiant", None, "bot", 0),
    ]
    assert [event.time_s for event in lenient.lane_events] == [29, 259, 320, 570]
    assert gs.fold(path, Laning(), until=595)[0].lane_events[-1].end_s is None


def test_a_death_is_where_the_victim_was_and_a_summon_s_kill_is_its_owner_s(save):
    match = follow(laned(), (BOT, 40), (JUNGLE, 5))
    match.writer.combat("DEATH", target=AXE, attacker="npc_dota_wolf", damage_source=LION)
    play(match, 5)
    match.writer.combat(
        "DEATH", target=LION, attacker="npc_dota_tower", damage_source="dota_unknown"
    )
    assert events(*gs.fold(save(match), Laning())) == [
        (45, None, "death", "jungle", AXE, "radiant", LION, "top", 0),
        (50, None, "death", "top", LION, "dire", "npc_dota_tower", None, 5),
    ]


@pytest.mark.parametrize(
    ("item", "after_s", "distance", "is_teleport"),
    [
        ("item_tpscroll", 8, 1500, True),
        ("item_tpscroll", 9, 1500, False),
        ("item_tpscroll", 3, 1499, False),
        ("item_blink", 1, 1500, False),
    ],
)
def test_teleports(save, item, after_s, distance, is_teleport):
    start = 13000, 13000 + 1500
    match = follow(laned(), (BOT, 40), (start, 2))
    match.writer.combat("ITEM", attacker=AXE, inflictor=item)
    match.pause(20)
    follow(match, (start, after_s), ((start[0], start[1] - distance), 5))
    expected = [(42, None, "teleport", "mid", AXE, "radiant", None, "bot", 0)]
    assert events(*gs.fold(save(match), Laning())) == expected * is_teleport


@pytest.mark.parametrize("then", ["walks", "blinks and walks", "dies and buys back"])
def test_a_cancelled_teleport_is_none_however_far_the_hero_goes(save, then):
    match = follow(laned(), (BOT, 40))
    match.writer.combat("ITEM", attacker=AXE, inflictor="item_tpscroll")
    play(match, 1)
    if then == "dies and buys back":
        match.writer.combat("DEATH", target=AXE, attacker=LION)
        follow(match, (BOT, 3), ((9700, 9700), 8))
    else:
        start = BOT[0] - 1200 * (then != "walks")
        follow(match, *(((start - 300 * second, BOT[1]), 1) for second in range(10)))
    (laning,) = gs.fold(save(match), Laning())
    assert "teleport" not in [event.kind for event in laning.lane_events]


def test_a_hero_who_dies_on_landing_has_teleported(save):
    match = follow(laned(), (BOT, 40))
    match.writer.combat("ITEM", attacker=AXE, inflictor="item_tpscroll")
    follow(match, (BOT, 3), (TOP, 0))
    match.writer.combat("DEATH", target=AXE, attacker=LION)
    (laning,) = gs.fold(save(follow(match, (TOP, 9))), Laning())
    assert [(e.kind, e.lane) for e in laning.lane_events] == [("teleport", "top"), ("death", "top")]


def test_a_lane_is_null_if_the_time_that_was_missed_could_change_it(save):
    """Axe spends most of the time at the top, and a source that starts at 4:00 misses that."""
    records = records_of(save(follow(laned(), (TOP, 340), (BOT, 262))))
    horn_s = records[-2].facts.horn_s
    late = without(records, None, horn_s + 240)
    lanes, laning = run(late, Lanes(), Laning())
    assert (lanes.roles[0].lane, lanes.roles[0].lane_role, lanes.roles[0].zone_role) == (None,) * 3
    assert (laning.hero_lanes[0].lane, laning.hero_lanes[0].top) == (None, 100)
    assert {row.net_worth for row in laning.lane_table} == {None} and not laning.lane_events
    assert (lanes.roles[1].lane, lanes.roles[1].is_roaming) == (1, False)  # seen for long enough
    (laning,) = run(without(records, horn_s + 100, horn_s + 130), Laning())
    assert [row.lane for row in laning.hero_lanes[:2]] == ["top", "bot"]
    # Radiant's jungler may have spent the gap in a lane.
    assert [row.net_worth for row in laning.lane_table[:2]] == [None, 96]


def test_the_longest_teleport_counts_wherever_in_a_second_it_is_cast(save):
    """A real combat log has channels of 8 s, where several heroes go to one place."""
    match = follow(laned(), (BOT, 40))
    for place in [TOP, BOT] * 3:
        match.run(0.2, 1)
        match.writer.combat("ITEM", attacker=AXE, inflictor="item_tpscroll")
        match.run(8, 1)
        match.move(0, *place)
        match.run(2, 1)
    (laning,) = gs.fold(save(match), Laning())
    assert [event.lane for event in laning.lane_events] == ["top", "bot"] * 3


def test_a_read_that_stops_at_the_last_reading_warns_only_of_a_teleport_under_way(save):
    match = follow(laned(), (BOT, 118))
    match.writer.combat("ITEM", attacker=AXE, inflictor="item_tpscroll")
    path = save(follow(match, (BOT, 3), (TOP, 20)))

    def warnings(until):
        report = Laning([until], lanes_until_s=until, events_until_s=until)
        return " ".join(gs.analyze(path, [report], until).warnings)

    assert "positions" not in warnings(60) + warnings(120)
    assert "teleport" not in warnings(60)
    assert "may lack a teleport" in warnings(120)


def test_events_run_from_the_horn_to_their_last_second(save):
    match = laned()
    for wait_s in 60, 1, 20:
        match.writer.combat("DEATH", target=AXE, attacker=LION)
        play(match, wait_s)
    (laning,) = gs.fold(save(match), Laning(events_until_s=60))
    assert [event.time_s for event in laning.lane_events] == [0, 60]


def test_without_a_combat_log_there_are_visits_and_a_warning(save):
    path = save(follow(laned(combat_log=False), (BOT, 580), (TOP, 30)))
    (laning,) = gs.fold(path, Laning())
    assert [event.kind for event in laning.lane_events] == ["visit"]
    (warning,) = laning.warnings
    assert "missing from the laning report: the source has no combat log" in warning


def test_results_that_hold_arrays_can_be_compared(save):
    path = save(follow(laned(), (BOT, 9)))
    first, again = (gs.fold(path, Lanes(), Positions()) for _ in range(2))
    assert first == again
    assert first[1] != gs.fold(path, Positions(until_s=5))[0]


@pytest.mark.parametrize("readings", [[90], [360, 601], [-60], [60.5], ["6:00"], [math.nan]])
def test_a_reading_that_is_no_whole_minute_is_refused(readings):
    with pytest.raises(gs.UsageError, match="whole minute"):
        Laning(readings)


@pytest.mark.parametrize(
    "wrong",
    [{"readings_s": 360}, {"readings_s": []}, {"min_visit_s": 0}, {"min_teleport_distance": "far"}],
)
def test_other_wrong_parameters_are_refused(wrong):
    with pytest.raises(gs.UsageError, match=next(iter(wrong))):
        Laning(**wrong)


def test_the_summary_of_many_matches():
    gaps = [(100, 300), (-200, -100), (400, -500), (50, 0), (0, 900), (70, None), (math.nan, 1)]
    summary = summarize_gaps({"gap_360": first, "gap_600": second} for first, second in gaps)
    assert (summary.lanes, summary.led, summary.still_ahead_share) == (5, 4, 0.5)
    assert (summary.median_first_gap, summary.median_second_gap) == (100, 300)
    nothing = summarize_gaps([])
    assert (nothing.still_ahead_share, nothing.median_first_gap) == (None, None)
    with pytest.raises(gs.UsageError, match="gap_600"):
        summarize_gaps([{"gap_360": 1}])

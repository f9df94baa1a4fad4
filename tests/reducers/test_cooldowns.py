import pytest
from gem_stream.reducers import Cooldowns

import gem_stream as gs
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.testing import Script
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.scripts import cells
from tests.reducers.test_states import peers_entities

LEFT, LENGTH = "m_fCooldown", "m_flCooldownLength"
HORN_S = 1000  # a script's raw time
TODAYS = "a b c generic_hidden generic_hidden ult special_bonus_1 special_bonus_2"


def with_abilities(names=TODAYS):
    """Axe is entity 1, his abilities are from 10 on, and his Blink Dagger is 2."""
    script, idle = Script().hero(1, 0, "axe"), {LEFT: 0.0, LENGTH: 0.0}
    script.create(2, "CDOTA_Item", idle, "item_blink").update(
        1, {"m_hItems.0003": script.handle(2)}
    )
    for place, name in enumerate(names.split()):
        script.create(10 + place, "CDOTABaseAbility", idle, name)
        script.update(1, {f"m_hAbilities.{place:04}": script.handle(10 + place)})
    return script


def spans(script, *columns):
    return cells(script, Cooldowns(), "cooldowns", "name", "start_s", "end_s", *columns)


@pytest.mark.parametrize("is_end_time", [False, True])
def test_both_meanings_of_the_field_give_the_same_rows(is_end_time):
    script = with_abilities()
    # By entity: the start, the length and the end. The ultimate is refreshed, and cast again.
    uses = [(10, 1, 3, 4), (2, 2, 15, 17), (15, 3, 60, 6), (15, 7, 60, 67)]
    for second in range(1, 20):
        script.at(second)
        for index, start, length, end in (use for use in uses if use[1] <= second <= use[3]):
            left = start + length - second if second < end else 0
            value = HORN_S + second + left if is_end_time else left
            script.update(index, {LEFT: float(value), LENGTH: float(length)})
    assert spans(script, "is_item", "is_ultimate") == [
        ("a", 1, 4, False, False),
        ("item_blink", 2, 17, True, False),
        ("ult", 3, 6, False, True),
        ("ult", 7, None, False, True),
    ]


@pytest.mark.parametrize(
    ("names", "is_ultimate"),
    [("a b c d attribute_bonus", True), ("a b c d e f g attribute_bonus", None), ("a b c d", None)],
)
def test_an_ultimate_is_null_where_the_list_does_not_tell(names, is_ultimate):
    script = with_abilities(names).at(1).update(13, {LEFT: 9.0, LENGTH: 9.0})
    assert spans(script, "is_ultimate") == [("d", 1, None, is_ultimate)]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_row_ends_with_its_item_or_at_a_gap_and_a_creep_has_none():
    script, cooling = with_abilities().at(1), {LEFT: 9.0, LENGTH: 9.0}
    script.update(2, cooling).update(10, cooling).create(30, "CDOTABaseAbility", cooling, "stomp")
    script.at(2).create(2, "CDOTA_Item", cooling, "item_other").at(3).at(5).gap()
    assert spans(script, "is_start_exact", "is_end_exact") == [
        ("item_blink", 1, 2, True, True),
        ("a", 1, 3, True, False),
        ("a", 5, None, False, None),
    ]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_an_ultimate_that_cools_through_a_gap_was_used_once():
    script = with_abilities().at(1).update(15, {LEFT: 60.0, LENGTH: 60.0}).at(2).at(9).gap()
    lines = analysis_lines(gs.analyze(script.stream(), [Cooldowns()]))
    assert "Radiant Axe Ult 1 0:01" in [" ".join(line.split()) for line in lines]


def test_a_countdown_that_rises_again_is_a_new_cooldown():
    script = with_abilities()
    for second, left in enumerate((3, 2, 1, 3, 2, 1, 0), 1):
        script.at(second).update(10, {LEFT: float(left), LENGTH: 3.0})
    assert spans(script) == [("a", 1, 4), ("a", 4, 7)]
    (result,) = gs.fold(script.stream(), gs.Window(Cooldowns(), 4))
    assert [(row["start_s"], row["end_s"]) for row in result.tables()["cooldowns"]] == [(4, 7)]


def test_what_cools_when_a_window_opens_has_no_exact_start():
    script = with_abilities().at(1).update(10, {LEFT: 9.0, LENGTH: 9.0})
    script.at(2).update(10, {LEFT: 8.0}).update(11, {LEFT: 5.0, LENGTH: 5.0})
    (result,) = gs.fold(script.stream(), gs.Window(Cooldowns(), 2))
    found = [(row["name"], row["is_start_exact"]) for row in result.tables()["cooldowns"]]
    assert found == [("a", False), ("b", True)]


@needs_real_data
@pytest.mark.parametrize(("replay", "now_s"), [(REPLAY_2024, 0), (REPLAY_2015, None)])
def test_what_cools_at_the_end_is_as_independent_parsers_read_it(replay, now_s):
    reducer, fields = Cooldowns(), peers_entities(replay)
    reducer.ends_with_match = False  # the parsers' values are of the replay's last packet
    (result,) = gs.fold(replay, reducer)
    rows, now_s = list(result.tables()["cooldowns"]), result.match.raw_s if now_s is None else 0
    true = [
        (player.slot, name.startswith("m_hItems"))
        for player in result.match.players
        for name, handle in fields[player.entity].items()
        if name.startswith(("m_hItems.", "m_hAbilities.")) and handle != 0xFFFFFF
        if fields.get(handle & 0x3FFF, {}).get(LEFT, 0) > now_s
    ]
    found = [(row["slot"], row["is_item"]) for row in rows if row["end_s"] is None]
    assert sorted(found) == sorted(true) != []
    if replay == REPLAY_2015:
        ultimates = {row["name"] for row in rows if row["is_ultimate"]}
        assert {"enigma_black_hole", "faceless_void_chronosphere"} < ultimates
        assert all(0 < r["end_s"] - r["start_s"] < 400 for r in rows if r["end_s"] is not None)

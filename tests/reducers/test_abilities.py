import pytest

import gem_stream as gs
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import (
    NAMES,
    case_results,
    cells,
    create,
    duel,
    fold,
    inflictor_key,
    real_replay,
    script_results,
    sums,
)


@needs_real_data
@pytest.mark.parametrize("slot", range(10))
def test_builds_and_uses_equal_the_peers(slot):
    build = [gs.catalog()[row["ability"]].id for row in reenacted.rows("ability_build", slot=slot)]
    assert build == reenacted.gem_dota()["players"][slot]["ability_upgrades_arr"]
    theirs = reenacted.opendota()["players"][slot]
    for key, is_item in ("ability_uses", False), ("item_uses", True):
        casts = reenacted.rows("casts", slot=slot, is_item=is_item)
        assert sums(casts, lambda row: inflictor_key(row["name"]), None) == theirs[key]
    aimed = [
        r for r in reenacted.rows("casts", slot=slot, is_item=False) if r["target_slot"] is not None
    ]
    targets = theirs["ability_targets"]
    expected = {(name, hero): n for name in targets for hero, n in targets[name].items()}
    assert sums(aimed, lambda row: (row["name"], row["target"]), None) == expected


@needs_real_data
def test_the_real_enigma_spends_a_point_for_each_level():
    build = [row for row in real_replay(2015).tables()["ability_build"] if row["slot"] == 0]
    assert sums(build, lambda row: row["ability"], None) == {
        "enigma_malefice": 4,
        "enigma_demonic_conversion": 4,
        "enigma_midnight_pulse": 4,
        "enigma_black_hole": 3,
        "attribute_bonus": 7,
    }
    assert any("skill points may be missing" in each for each in real_replay(2015).warnings)
    assert "casts" not in real_replay(2015).tables()


def test_only_what_a_point_is_spent_on_and_talents_are_in_the_build():
    script = duel(0, {"m_iAbilityPoints": 1, "m_iCurrentLevel": 1})
    for position, name in enumerate(["axe_innate", "axe_call", "axe_gift", NAMES[-1]]):
        handle = create(script, 10 + position, "CDOTABaseAbility", name, m_iLevel=int(not position))
        script.update(1, {f"m_vecAbilities.{position:04}": handle})
    create(script, 20, "CDOTABaseAbility", "axe_call", m_iLevel=0)  # an illusion's
    script.at(10).update(10, {"m_iLevel": 2}).update(11, {"m_iLevel": 1})
    script.update(1, {"m_iAbilityPoints": 0})
    script.at(20).update(12, {"m_iLevel": 1}).update(20, {"m_iLevel": 1})
    script.at(30).update(11, {"m_iLevel": 2}).update(1, {"m_iCurrentLevel": 2})  # spent at once
    script.at(40).update(13, {"m_iLevel": 1})
    columns = "time_s", "ability", "level", "is_talent"
    assert cells(fold(script, "abilities"), "ability_build", *columns) == [
        (10, "axe_call", 1, False),
        (30, "axe_call", 2, False),
        (40, "special_bonus_hp_200", 1, True),
    ]


@needs_real_data
def test_the_attribute_bonus_that_rises_by_itself_is_no_point():
    for result in case_results("attribute-bonus", "abilities"):
        build = cells(result, "ability_build", "ability")
        assert len(build) == 18 and ("special_bonus_attributes",) not in build


def test_the_attribute_bonus_counts_only_where_a_point_went_to_it():
    script = duel(0, {"m_iAbilityPoints": 2, "m_iCurrentLevel": 14})
    for position, name in enumerate(["special_bonus_attributes", "axe_call", "axe_innate"]):
        script.create(10 + position, "CDOTABaseAbility", {"m_iLevel": 0}, name)
        script.update(1, {f"m_vecAbilities.{position:04}": script.handle(10 + position)})
    script.at(10).update(10, {"m_iLevel": 1}).update(1, {"m_iAbilityPoints": 1})
    script.at(20).update(10, {"m_iLevel": 2}).update(12, {"m_iLevel": 1})
    script.update(1, {"m_iCurrentLevel": 15})
    script.at(30).update(10, {"m_iLevel": 3}).update(11, {"m_iLevel": 1})
    script.update(1, {"m_iCurrentLevel": 16, "m_iAbilityPoints": 0})
    for result in script_results(script, "abilities"):
        found = cells(result, "ability_build", "time_s", "ability")
        assert found == [(10, "special_bonus_attributes"), (30, "axe_call")]

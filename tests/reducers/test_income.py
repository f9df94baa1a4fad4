import pytest

from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import AXE, cells, duel, fold


@needs_real_data
@pytest.mark.parametrize("table", ["gold_reasons", "xp_reasons"])
@pytest.mark.parametrize("peer", [reenacted.opendota, reenacted.gem_dota])
def test_the_sums_equal_the_peers(peer, table):
    for slot, theirs in enumerate(peer()["players"]):
        ours = {str(row["reason_id"]): row["amount"] for row in reenacted.rows(table, slot=slot)}
        assert ours == theirs[table]


def test_reasons_have_names_and_a_new_one_has_its_number():
    script = duel()
    for reason, value in (1, -30), (17, 40), (17, 45), (22, 9), (99, 5):
        script.combat("GOLD", target=AXE, gold_reason=reason, value=value)
    result = fold(script.combat("XP", target=AXE, xp_reason=5, value=70), "income")
    assert cells(result, "gold_reasons", "reason", "amount") == [
        ("death", -30),
        ("bounty_rune", 85),
        ("summon_kill", 9),
        ("reason_99", 5),
    ]
    assert cells(result, "xp_reasons", "slot", "reason", "amount") == [(0, "outpost", 70)]

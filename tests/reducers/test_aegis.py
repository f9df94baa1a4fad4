import pytest
from gem_stream.reducers import Objectives

import gem_stream as gs
from gem_stream.testing import Script
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import cells

LIFE = "m_lifeState"


def taken(kind="AEGIS", hero="axe", has_item=False):
    script = Script().hero(1, 0, hero, {LIFE: 0}).hero(2, 5, "sven", {LIFE: 0})
    if has_item:
        script.create(3, "CDOTA_Item_Aegis")
    return script.at(10).message("ChatEvent", type=f"CHAT_MESSAGE_{kind}", playerid_1=0)


def wraith_king_falls():
    script = taken(hero="skeleton_king", has_item=True)
    return script.at(50).update(1, {LIFE: 1}).at(53).update(1, {LIFE: 0})


def fate(script):
    return cells(script, Objectives(), "aegis", "time_s", "slot", "fate", "end_s")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (taken().at(309).update(2, {LIFE: 1}), (None, None)),
        (taken("AEGIS_STOLEN").at(309).update(1, {LIFE: 1}).at(400), ("used", 309)),
        (taken().at(311).update(1, {LIFE: 1}), ("expired", 310)),
        (taken().at(200).end().at(400), (None, None)),
        (taken("DENIED_AEGIS").at(400), ("denied", 10)),
        (taken().at(200).gap().at(400), (None, None)),
        (taken(hero="skeleton_king").at(50).update(1, {LIFE: 1}).at(400), (None, None)),
        (wraith_king_falls().at(60).update(1, {LIFE: 1}).delete(3).at(400), ("used", 60)),
        (wraith_king_falls().at(309.9).delete(3).at(400), ("expired", 310)),
        (taken(has_item=True).at(200).gap().at(250).update(1, {LIFE: 1}), ("used", 250)),
        (taken(has_item=True).at(200).delete(3).gap().at(400), (None, None)),
    ],
)
@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_what_becomes_of_an_aegis(script, expected, tmp_path):
    """A script's batches have one step each, and its log's have many."""
    gs.record(script.stream(), log := tmp_path / "a.gemlog")
    assert fate(script) == [(10, 0, *expected)]
    assert (
        gs.fold(log, Objectives())[0].tables() == gs.fold(script.stream(), Objectives())[0].tables()
    )


@needs_real_data
def test_the_aegis_of_the_reenacted_match_is_opendotas():
    theirs = [e for e in reenacted.opendota()["objectives"] if e["type"] == "CHAT_MESSAGE_AEGIS"]
    rows = reenacted.rows("aegis")
    assert [row["slot"] for row in rows] == [each["slot"] for each in theirs] != []
    assert [row["fate"] for row in rows] == [None]  # the match ends two minutes later

import pytest
from gem_stream.reducers import Activity

import gem_stream as gs
from tests.real_data import REPLAY_2015, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import cells, six_heroes

ORDER = "SpectatorPlayerUnitOrders"


@needs_real_data
def test_orders_pings_and_pauses_are_opendotas():
    for slot, player in enumerate(reenacted.opendota()["players"]):
        types = reenacted.rows("order_types", slot=slot)
        assert {str(row["order_type"]): row["orders"] for row in types} == player["actions"]
        minutes = reenacted.rows("activity", slot=slot)
        assert sum(row["orders"] for row in minutes) == sum(player["actions"].values())
        assert sum(row["pings"] for row in minutes) == player["pings"].get("0", 0)
    ours = [(reenacted.second(r["time_s"]), round(r["length_s"])) for r in reenacted.rows("pauses")]
    assert ours == [(each["time"], each["duration"]) for each in reenacted.opendota()["pauses"]]


@needs_real_data
def test_snapshots_a_minute_apart_show_pauses_but_not_their_lengths():
    (result,) = gs.fold(REPLAY_2015, Activity())
    assert list(result.tables()) == ["pauses"]
    assert {row["length_s"] for row in result.tables()["pauses"]} == {None}


def test_orders_follow_the_controller_and_wait_for_the_horn():
    script = six_heroes(-30).create(20, "CDOTAPlayerController", {"m_nPlayerID": 0})
    script.message(ORDER, entindex=20, order_type=1).message(ORDER, entindex=99).message(
        ORDER, b"\x08"
    )
    columns = "minute", "slot", "orders", "pings"
    assert cells(script, Activity(), "activity", *columns)[0] == (None, 0, 1, 0)
    script.at(59.9).update(20, {"m_nPlayerID": 5}).message(ORDER, entindex=20, order_type=-7)
    script.at(60).message("LocationPing", player_id=0).message("LocationPing")
    found = cells(script, Activity(), "activity", *columns)
    assert [row for row in found if any(row[2:])] == [(-1, 0, 1, 0), (0, 5, 1, 0), (1, 0, 0, 1)]
    assert len(found) == 3 * 6
    assert cells(script, Activity(), "order_types", "slot", "order_type") == [(0, 1), (5, -7)]


def test_only_single_numbers_are_read_from_messages_in_bulk():
    batch = next(iter(six_heroes().stream().batches(gs.Selection(messages=ORDER))))
    for name in "units", "position", "entity":
        with pytest.raises(gs.UsageError, match=f"no single int32 field '{name}'"):
            gs.message_numbers(batch, ORDER, [name])

"""The game view's operations on columns, against what a script wrote."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events.batch import join
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.engine.support import AXE, LINA, records_of
from tests.game.test_view import place

CREEPS = gs.Selection("Creep", "m_iHealth")
ACTIONS = st.tuples(
    st.sampled_from(["create", "update", "delete"]), st.integers(1, 3), st.integers(0, 2)
)


def batches(script, selection, size=1000):
    """The script's steps, joined into batches of that many."""
    header, *steps, end = records_of(script.stream())
    joined = [join(steps[at : at + size]) for at in range(0, len(steps), size)]
    return listed([header, *joined, end]).batches(selection)


def played(steps):
    """The script, and after each step each index's serial and health."""
    script, now, states, serial = Script().create(9, "Creep", {"m_iHealth": 1}), {}, [], 0
    for second, actions in enumerate(steps):
        script.at(second + 1)
        for action, index, health in actions:
            if action == "create":
                serial += 1
                script.create(index, "Creep", {"m_iHealth": health})
                now[index] = serial, health
            elif action == "update" and index in now:
                script.update(index, {"m_iHealth": health})
                now[index] = now[index][0], health
            elif now.pop(index, None):
                script.delete(index)
        states.append(dict(now))
    return script, [{}, *states]


def test_a_cut_batch_has_no_changes_from_after_its_end():
    class FirstHealth(gs.Reducer):
        selection = gs.Selection(looks_up=gs.Selection("*Hero*", "m_iHealth"))
        columns = {"health": float}

        def fold(self, rows, batch):
            rows.extend(health=batch.cut(0, 1).game.changes("m_iHealth").after)

    script = Script().hero(1, slot=0, hero="axe", fields={"m_iHealth": 700})
    for second in 1, 2, 3:
        script.at(second).update(1, {"m_iHealth": second})
    header, *batches, end = records_of(script.stream())
    (table,) = gs.fold(listed([header, join(batches), end]), FirstHealth())
    assert table.rows == [(700,)]


@given(st.lists(st.lists(ACTIONS, max_size=4), max_size=12), st.sampled_from([1, 3, 1000]))
def test_reads_and_changes_are_what_the_script_wrote(steps, size):
    script, states = played(steps)
    reads, changes, passed = [], [], 0
    for batch in batches(script, gs.Selection(looks_up=CREEPS), size):
        backwards = np.arange(len(batch))[::-1, None]
        reads += batch.game.read("m_iHealth", backwards, [1, 2, 3])[::-1, :, 0].tolist()
        found = batch.game.changes("m_iHealth")
        columns = found.step + passed, found.index, found.before, found.after
        changes += [row for row in zip(*(c.tolist() for c in columns), strict=True) if row[1] != 9]
        passed += len(batch)
    unknown = None, math.nan
    np.testing.assert_equal(reads, [[s.get(i, unknown)[1] for i in (1, 2, 3)] for s in states])
    expected = []
    for step in range(1, len(states)):
        for index in 1, 2, 3:
            (was, before), (now, after) = (
                s.get(index, unknown) for s in states[step - 1 : step + 1]
            )
            if (was, before) != (now, after) and (was or now):
                expected.append((step, index, before if now in (was, None) else math.nan, after))
    np.testing.assert_equal(changes, expected)


def two_heroes():
    script = Script().hero(1, 0, "axe", place(900, 1000)).hero(2, 5, "lina", place(300, 200))
    return script.create(3, "Creep", {"m_iHealth": 4, **place(50, 60)})


def test_places_are_each_entitys_at_its_own_step():
    script = two_heroes().at(1).update(1, place(950, 1000))
    (batch,) = batches(script, gs.Selection(looks_up=gs.HEROES))
    heroes = batch.game.hero_indexes([0, 0, 5, -1])
    found = batch.game.places([1, 0, 1, 0], heroes)
    np.testing.assert_equal(found, [[950, 1000], [900, 1000], [300, 200], [math.nan] * 2])
    assert np.isnan(batch.game.places(0, [3, 10**6, -7])).all()  # not looked up, or no index


def test_who_did_it_needs_no_positions():
    script = two_heroes().combat("DAMAGE", attacker="golem", damage_source=AXE, target=LINA)
    script.combat("DAMAGE", attacker=LINA, target="golem", inflictor="dota_unknown")
    selection = gs.Selection(combat="DAMAGE", looks_up=gs.PLAYERS)
    assert not any(
        "CBody" in name for part in selection.needs() if part.classes for name in part.fields
    )
    (batch,) = batches(script, selection)
    slots = [gs.slots_of(batch, role).tolist() for role in ("attacker", "source", "target")]
    assert slots == [[-1, 5], [0, 5], [5, -1]]
    assert gs.names_of(batch, "target").fits("npc_*").tolist() == [True, False]
    assert gs.names_of(batch, "inflictor").tolist() == [None, None]
    with pytest.raises(gs.UsageError, match=r"position needs gs\.HEROES"):
        _ = batch.game.player(0).x


def test_an_order_is_of_its_controllers_player_at_that_step():
    script = two_heroes().create(7, "CDOTAPlayerController", {"m_nPlayerID": 0})
    for second, entity in enumerate([7, 7, 3]):
        script.at(second).update(7, {"m_nPlayerID": 5 * bool(second)})
        script.message("SpectatorPlayerUnitOrders", entindex=entity, order_type=second + 1)
    (batch,) = batches(
        script, gs.Selection(messages="SpectatorPlayerUnitOrders", looks_up=gs.OWNERS)
    )
    orders = gs.orders_of(batch)
    assert (orders.slot.tolist(), orders.type.tolist()) == ([0, 5, -1], [1, 2, 3])


def test_a_field_that_is_not_looked_up_is_refused():
    (batch,) = batches(two_heroes(), gs.Selection(looks_up=gs.HEROES))
    for ask in batch.game.changes, lambda field: batch.game.read(field, 0, 3):
        with pytest.raises(gs.UsageError, match="m_iHealth is not in the selection"):
            ask("m_iHealth")


def test_a_figure_that_a_build_declares_as_text_is_unknown():
    deaths = "m_vecPlayerTeamData.0005.m_iDeaths"
    script = two_heroes().create(9, "CDOTA_PlayerResource", {deaths: "many"})
    script.at(1).combat("DEATH", target=LINA, is_target_hero=True)
    (batch,) = [*batches(script, gs.Selection(looks_up=gs.DEATHS), size=1)][1:]
    assert [death.victim.get("deaths") for death in batch.game.deaths()] == [None]

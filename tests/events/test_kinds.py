"""Every kind of event goes through every operation, so that a new one cannot be left out."""

from typing import get_type_hints

import msgspec
import numpy as np
import pytest

import gem_stream as gs
from gem_stream.events.batch import join
from gem_stream.events.demand import Demand
from gem_stream.events.kinds import KINDS, count_rows, count_rows_before
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World, with_state_of
from gem_stream.testing import Script
from tests.real_data import REPLAY_2024, needs_real_data

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.ATTRIBUTES[0])


def script():
    """Each of its three steps has an event of each kind."""
    written = Script().at(0).create(1, "CThing", {"m_a": 1, "m_name": "x"}).combat("HEAL", value=1)
    written.message("ChatMessage", message_text="gl").modifier(1, "modifier_a")
    written.at(1).update(1, {"m_a": 2}).combat("DEATH", target="a").message(999, b"").modifier(
        1, "modifier_b"
    )
    written.at(2).update(1, {"m_name": "yz"}).combat("HEAL", value=3)
    return written.message("ChatEvent", playerid_1=3).end_modifier(1, "modifier_a").stream()


@pytest.fixture
def steps():
    return list(script().batches(EVERYTHING))


def events(*batches):
    return [event for batch in batches for event in batch]


def test_the_kinds_cover_every_attribute_of_a_batch_that_holds_events():
    others = {"schema", "steps", "facts", "combat_names", "entity_names", "notices", "_game"}
    listed = [name for kind in KINDS for name in kind.ATTRIBUTES]
    assert sorted(listed) == sorted(get_type_hints(gs.Batch).keys() - others)


def test_a_batch_keeps_the_released_order_of_its_arguments():
    released = "schema steps entities writes combat facts combat_names entity_names notices"
    assert " ".join(gs.Batch.__struct_fields__[:9]) == released


@each_kind
def test_each_operation_gives_all_of_its_kind_s_columns(kind, steps):
    whole = join(steps)
    assert kind.steps(whole).tolist() == [0, 1, 2]
    for columns in (
        kind.empty(whole.schema),
        kind.cut(whole, 1, 2),
        kind.join(steps),
        kind.keyframe(steps),
        kind.narrower(EVERYTHING, whole.schema)(whole),
    ):
        assert tuple(columns) == kind.ATTRIBUTES
    emptied = msgspec.structs.replace(whole, **kind.empty(whole.schema))
    assert len(events(emptied)) == len(events(whole)) - 3


def test_joining_and_cutting_undo_each_other(steps):
    whole = join(steps)
    assert events(whole) == events(*steps)
    assert [events(whole.cut(at, at + 1)) for at in range(3)] == list(map(events, steps))


def test_rows_are_events_and_their_values(steps):
    assert list(map(count_rows, steps)) == [10, 9, 9]
    assert count_rows_before(join(steps), np.arange(4, dtype=np.int32)).tolist() == [0, 10, 19, 28]


def test_a_selection_keeps_all_or_nothing(steps):
    whole = join(steps)
    assert events(Narrower(EVERYTHING, whole.schema)(whole)) == events(whole)
    assert count_rows(Narrower(gs.Selection(), whole.schema)(whole)) == 0


def test_a_step_takes_a_keyframe_s_state_and_keeps_its_other_events(steps):
    world = World()
    for step in steps:
        world.apply(step)
    created, begun = keyframe = world.keyframe()
    assert (created.kind, created.fields) == ("created", {"m_a": 2, "m_name": "yz"})
    assert events(with_state_of(steps[-1], keyframe)) == [created, *events(steps[-1])[1:3], begun]
    assert (begun.change, begun.name) == ("begun", "modifier_b")


def test_a_log_keeps_every_kind(steps, tmp_path):
    gs.record(script(), tmp_path / "a.gemlog", messages="*")
    assert events(*gs.open(tmp_path / "a.gemlog").batches(EVERYTHING)) == events(*steps)


def test_a_log_gives_what_is_only_looked_up(steps, tmp_path):
    gs.record(script(), tmp_path / "a.gemlog", messages="*")
    records = gs.open(tmp_path / "a.gemlog").records(Demand([gs.Selection(looks_up=EVERYTHING)]))
    assert events(*(each for each in records if isinstance(each, gs.Batch))) == events(*steps)


@needs_real_data
def test_the_decoder_gives_every_kind():
    batches = list(gs.open(REPLAY_2024).batches(EVERYTHING))
    assert all(any(len(kind.steps(batch)) for batch in batches) for kind in KINDS)


def test_a_batch_without_a_game_view_says_how_to_get_one(steps):
    with pytest.raises(gs.UsageError, match="looks_up"):
        _ = steps[0].game

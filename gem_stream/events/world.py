"""The state of every entity, folded from batches."""

import msgspec

from gem_stream.events import entities
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns
from gem_stream.events.event_types import Keyframe, Moments
from gem_stream.events.kinds import KINDS, count_rows, merge
from gem_stream.events.thinning import Thinner, size_of

_PENDING_ROWS = 1 << 19  # events and writes to gather before they are squashed


class World:
    """Apply each batch of a stream; ask for a keyframe at any time."""

    def __init__(self) -> None:
        self._thinner: Thinner | None = None  # it has the entity events of the pending batches
        self._pending: list[Batch] = []  # with only their other events that have a state
        self._rows = 0
        self._left_out: Columns = {}

    def apply(self, batch: Batch) -> None:
        if batch.is_keyframe or not self._thinner:
            self._start(batch)
            return
        if self._rows > _PENDING_ROWS or not self._thinner.has_room(batch.entities, batch.writes):
            self._start(self._squash(), size_of(batch.entities, batch.writes))
        self._add(batch)

    def keyframe(self) -> Batch | None:
        """The last step, creating each live entity by index. None before the first batch.

        An entity that is out of view is created and then leaves.
        """
        if not self._pending:
            return None
        self._start(keyframe := self._squash())
        return keyframe

    def _start(self, batch: Batch, more_room: int = 0) -> None:
        least_room = size_of(batch.entities, batch.writes) + more_room
        if self._thinner and self._thinner.room >= least_room + _PENDING_ROWS // 4:
            self._thinner.clear()
        else:
            self._thinner = Thinner(least_room + _PENDING_ROWS + 1)
        self._pending, self._rows = [], 0
        kinds = (kind for kind in KINDS if kind is entities or not kind.HAS_STATE)
        self._left_out = merge(kind.empty(batch.schema) for kind in kinds)
        self._add(batch)

    def _add(self, batch: Batch) -> None:
        assert self._thinner
        self._thinner.add(batch.entities, batch.writes)
        self._pending.append(msgspec.structs.replace(batch, **self._left_out))
        # A batch's overhead counts too, as a live source sends many small ones.
        self._rows += count_rows(self._pending[-1]) + 256

    def _squash(self) -> Batch:
        assert self._thinner
        last = self._pending.pop()
        events, writes = self._thinner.view(last.schema)
        whole = [*self._pending, msgspec.structs.replace(last, entities=events, writes=writes)]
        state = merge(kind.keyframe(whole) for kind in KINDS)
        now = last.cut(len(last) - 1, len(last))
        when = Moments(now.steps, now.facts.horn_s)[0]
        return msgspec.structs.replace(now, **state, notices=(Keyframe(*when),))


def with_state_of(step: Batch, keyframe: Batch) -> Batch:
    """A batch of one step, with its entity events replaced by the keyframe's.

    The same goes for any other kind that has a state. The other kinds' events and the notices
    stay as they are. Take the keyframe from a World that has had the step applied.
    """
    names = (name for kind in KINDS if kind.HAS_STATE for name in kind.ATTRIBUTES)
    return msgspec.structs.replace(step, **{name: getattr(keyframe, name) for name in names})

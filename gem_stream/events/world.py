"""The state of every entity, folded from batches."""

import msgspec

from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Keyframe, moment
from gem_stream.events.kinds import KINDS, count_rows, merge
from gem_stream.events.thinning import thin

_PENDING_ROWS = 1 << 20  # events and writes to gather before they are squashed
_WORTH_THINNING = 1 << 12  # writes in a batch


class World:
    """Apply each batch of a stream; ask for a keyframe at any time."""

    def __init__(self) -> None:
        self._pending: list[Batch] = []
        self._rows = 0

    def apply(self, batch: Batch) -> None:
        if batch.is_keyframe:
            self._pending, self._rows = [], 0
        if len(batch.writes.field) > _WORTH_THINNING:
            batch = _thinned(batch)
        self._pending.append(batch)
        # A batch's overhead counts too, as a live source sends many small ones.
        self._rows += count_rows(batch) + 256
        if self._rows > _PENDING_ROWS:
            self.keyframe()

    def keyframe(self) -> Batch | None:
        """The last step, creating each live entity by index. None before the first batch.

        An entity that is out of view is created and then leaves.
        """
        if not self._pending:
            return None
        last = self._pending[-1]
        state = merge(kind.keyframe(self._pending) for kind in KINDS)
        now = last.cut(len(last) - 1, len(last))
        when = moment(int(now.steps.tick[0]), float(now.steps.raw_s[0]), now.facts.horn_s)
        keyframe = msgspec.structs.replace(now, **state, notices=(Keyframe(*when),))
        self._pending, self._rows = [keyframe], 0
        return keyframe


def _thinned(batch: Batch) -> Batch:
    entities, writes = thin(batch.entities, batch.writes)
    stateless = merge(kind.empty(batch.schema) for kind in KINDS if not kind.HAS_STATE)
    return msgspec.structs.replace(batch, entities=entities, writes=writes, **stateless)


def with_state_of(step: Batch, keyframe: Batch) -> Batch:
    """A batch of one step, with its entity events replaced by the keyframe's.

    The same goes for any other kind that has a state. The other kinds' events and the notices
    stay as they are. Take the keyframe from a World that has had the step applied.
    """
    names = (name for kind in KINDS if kind.HAS_STATE for name in kind.ATTRIBUTES)
    return msgspec.structs.replace(step, **{name: getattr(keyframe, name) for name in names})

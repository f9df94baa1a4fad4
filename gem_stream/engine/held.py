"""The world's state inside a reducer's state, in a form that a checkpoint can hold."""

import msgspec

from gem_stream.events.batch import Batch
from gem_stream.events.columns import Entities, Writes
from gem_stream.events.world import World

_MOST_PARTS = 64
_MOST_WRITES = 1 << 18


class HeldWorld(msgspec.Struct):
    parts: list[tuple[Entities, Writes]] = []  # the events since a keyframe, that one included

    def apply(self, batch: Batch) -> None:
        writes = sum(len(writes.field) for _, writes in self.parts[1:]) + len(batch.writes.field)
        if batch.is_keyframe or len(self.parts) > _MOST_PARTS or writes > _MOST_WRITES:
            self.keyframe_after(batch)
        elif len(batch.entities.step):
            self.parts.append((batch.entities, batch.writes))

    def keyframe_after(self, batch: Batch) -> Batch:
        """Apply the batch, and return its last step as one that creates each live entity."""
        world = World()
        for entities, writes in self.parts:
            world.apply(
                msgspec.structs.replace(batch, entities=entities, writes=writes, notices=())
            )
        world.apply(batch)
        keyframe = world.keyframe()
        assert keyframe
        self.parts = [(keyframe.entities, keyframe.writes)]
        return keyframe

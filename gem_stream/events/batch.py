"""The unit that moves through a stream: a run of steps, with their events as columns."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.bounds import End, Header
from gem_stream.events.columns import Entities, Steps, Writes, freeze
from gem_stream.events.combat import Combat, take_combat
from gem_stream.events.facts import Facts
from gem_stream.events.schema import Schema
from gem_stream.events.single import DEFAULT_KINDS, Event, Gap, Keyframe, Notice
from gem_stream.events.unpack import unpack


class Batch(msgspec.Struct, frozen=True, eq=False):
    """One step or more. Where batches are cut is arbitrary, and must not change any result."""

    schema: Schema
    steps: Steps
    entities: Entities
    writes: Writes
    combat: Combat
    facts: Facts
    combat_names: tuple[str, ...] = ()
    entity_names: tuple[str, ...] = ()  # by `m_pEntity.m_nameStringTableIndex`
    notices: tuple[Notice, ...] = ()  # they belong to the first step
    _game: Any = None  # the game view of these steps, for a selection that looks something up

    def __len__(self) -> int:
        return len(self.steps.tick)

    def __repr__(self) -> str:
        return (
            f"Batch(ticks {self.steps.tick[0]} to {self.steps.tick[-1]}, "
            f"{len(self.entities.step)} entity events, {len(self.combat.step)} combat entries)"
        )

    def __iter__(self) -> Iterator[Event]:
        return self.events()

    def events(self, kinds: Collection[str] = DEFAULT_KINDS) -> Iterator[Event]:
        """One frozen struct an event, in the order they happened."""
        return unpack(self, kinds)

    @property
    def time_s(self) -> NDArray[np.float64]:
        """By step: seconds from the horn, or NaN until it has sounded."""
        horn_s = self.facts.horn_s
        return freeze(self.steps.raw_s - (np.nan if horn_s is None else horn_s))

    @property
    def gap(self) -> Gap | None:
        """What was lost just before the first step, if anything was."""
        return next((notice for notice in self.notices if isinstance(notice, Gap)), None)

    @property
    def is_keyframe(self) -> bool:
        """Whether all earlier entities are gone, and the first step creates the world anew."""
        return any(isinstance(notice, Keyframe) for notice in self.notices)

    def cut(self, start: int, stop: int) -> "Batch":
        """The steps from `start` up to, but not including, `stop`."""
        if not 0 <= start < stop <= len(self):
            raise IndexError(f"steps {start} to {stop} are not in a batch of {len(self)}")
        if stop - start == len(self):
            return self
        entities, writes, combat = self.entities, self.writes, self.combat
        first, last = np.searchsorted(entities.step, np.array([start, stop], np.int32))
        bounds = entities.first_write[first : last + 1]
        inside = (combat.step >= start) & (combat.step < stop)
        return msgspec.structs.replace(
            self,
            steps=Steps._make(each[start:stop] for each in self.steps),
            entities=Entities._make(each[first:last] for each in entities)._replace(
                step=freeze(entities.step[first:last] - np.int32(start)),
                first_write=freeze(bounds - bounds[0]),
            ),
            writes=Writes._make([*(c[bounds[0] : bounds[-1]] for c in writes[:4]), *writes[4:]]),
            combat=take_combat(combat, inside, len(self.combat_names), -int(start)),
            notices=() if start else self.notices,
            _game=self._game and self._game.cut(start, stop),
        )


Record = Header | Batch | End  # a stream is one header, any number of batches, and one end

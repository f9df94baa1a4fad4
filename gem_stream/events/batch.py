"""The unit that moves through a stream: a run of steps, with their events as columns."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.columns import Entities, Steps, Writes, freeze
from gem_stream.events.combat import Combat
from gem_stream.events.event_types import BATCH_KINDS, Event, Gap, Keyframe, Moments, Notice
from gem_stream.events.facts import Facts
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.kinds import KINDS, merge
from gem_stream.events.messages import NO_MESSAGES, Messages
from gem_stream.events.modifiers import NOTHING, Modifiers
from gem_stream.events.schema import Schema

if TYPE_CHECKING:
    from gem_stream.game.view import Game


class Batch(msgspec.Struct, frozen=True, eq=False):
    """A run of steps, one for each packet of the game, with their events as columns.

    It holds what was selected and no more. Where batches are cut is arbitrary, and must not change
    any result. Every column is a read-only NumPy array, and each group of columns can be passed
    whole to a kernel. `len` counts the steps, and iterating gives one struct an event.

    steps: a `gs.Steps`. Every event belongs to one step.
    entities, writes: a `gs.Entities` of the entity events, and a `gs.Writes` of their values.
    combat, messages, modifiers: a `gs.Combat`, a `gs.Messages` and a `gs.Modifiers`. A step's
        events come in this order, after its entity events.
    facts: the `gs.Facts`, such as the players and the horn. They are constant over the batch.
    schema: the `gs.Schema`, which names the classes and the fields.
    combat_names, modifier_names: the names that those columns index.
    entity_names: the names that the field `m_pEntity.m_nameStringTableIndex` indexes.
    notices: the events that belong to the first step and have no columns: a gap, a keyframe, the
        horn or a change of the roster.
    """

    schema: Schema
    steps: Steps
    entities: Entities
    writes: Writes
    combat: Combat
    facts: Facts
    combat_names: tuple[str, ...] = ()
    entity_names: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    messages: Messages = NO_MESSAGES
    modifiers: Modifiers = NOTHING["modifiers"]
    modifier_names: tuple[str, ...] = ()
    _game: Any = None

    def __len__(self) -> int:
        return len(self.steps.tick)

    def __repr__(self) -> str:
        return (
            f"Batch(ticks {self.steps.tick[0]} to {self.steps.tick[-1]}, "
            f"{len(self.entities.step)} entity events, {len(self.combat.step)} combat entries)"
        )

    def __iter__(self) -> Iterator[Event]:
        return self.events()

    def events(self, kinds: Collection[str] = BATCH_KINDS) -> Iterator[Event]:
        """One struct for each event of these kinds, in the order in which they happened."""
        return map(itemgetter(1), self.events_by_step(kinds))

    def events_by_step(self, kinds: Collection[str]) -> Iterator[tuple[int, Event]]:
        """Pairs of a step and an event, for kinds such as `{"message"}`. Notices come first."""
        notices = [(0, notice) for notice in self.notices if notice.kind in kinds]
        moments = Moments(self.steps, self.facts.horn_s)
        by_kind = [kind.iterate(self, moments, kinds) for kind in KINDS if len(kind.steps(self))]
        events = heapq.merge(*by_kind, key=itemgetter(0)) if len(by_kind) > 1 else chain(*by_kind)
        return chain(notices, events)

    @property
    def game(self) -> "Game":
        """The view of the game at these steps, for a reducer whose selection looks something up."""
        if self._game is None:
            raise UsageError(
                "batch.game needs a reducer whose selection has looks_up, such as "
                "gs.Selection(combat='DEATH', looks_up=gs.HEROES)"
            )
        return cast("Game", self._game)

    @property
    def time_s(self) -> NDArray[np.float64]:
        """By step: seconds from the horn, or NaN until it has sounded."""
        horn_s = self.facts.horn_s
        return freeze(self.steps.raw_s - (np.nan if horn_s is None else horn_s))

    @property
    def gap(self) -> Gap | None:
        """The `gs.Gap` just before the first step, or None if nothing was lost there."""
        return next((notice for notice in self.notices if isinstance(notice, Gap)), None)

    @property
    def is_keyframe(self) -> bool:
        """Whether the first step creates all entities and modifiers anew, ending the others."""
        return any(isinstance(notice, Keyframe) for notice in self.notices)

    def cut(self, start: int, stop: int) -> "Batch":
        """The steps from `start` up to, but not including, `stop`."""
        if not 0 <= start < stop <= len(self):
            raise IndexError(f"steps {start} to {stop} are not in a batch of {len(self)}")
        if stop - start == len(self):
            return self
        return msgspec.structs.replace(
            self,
            steps=Steps._make(each[start:stop] for each in self.steps),
            **merge(kind.cut(self, start, stop) for kind in KINDS),
            notices=() if start else self.notices,
            _game=None if self._game is None else self._game.cut(start, stop),
        )


def can_follow(last: Batch, batch: Batch) -> bool:
    """Whether the two can be joined, with no notice, fact or name lost."""
    tables = (last.combat_names, batch.combat_names), (last.entity_names, batch.entity_names)
    return (
        not batch.notices
        and batch.facts == last.facts
        and all(new is old or new[: len(old)] == old for old, new in tables)
    )


def join(batches: Sequence[Batch]) -> Batch:
    """Consecutive batches as one. Each must be able to follow the one before."""
    first, last = batches[0], batches[-1]
    if len(batches) == 1:
        return first
    by_column = zip(*(batch.steps for batch in batches), strict=True)
    steps = Steps._make(freeze(np.concatenate(parts)) for parts in by_column)
    events = merge(kind.join(batches) for kind in KINDS)
    return msgspec.structs.replace(last, steps=steps, **events, notices=first.notices, _game=None)


Record = Header | Batch | End  # a stream is one header, any number of batches, and one end

"""Makes batches of a run of packets: each kind of event, and then the names and facts.

A batch is held back while one of its events names a row of a string table that has not come yet.

Recent replays give the length of each entity's field list. If a list disagrees with its length, as
after a patch that adds an encoding, its class is set aside from that tick, and the others stay
exact. Without lengths, nothing after the fault can be found, and the stream ends there.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from gem_stream.decoder.combat_log import NOWHERE, LegacyEvent, read_combat_log, read_timestamps
from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.layout import Expanded
from gem_stream.decoder.entities.packet import has_sizes
from gem_stream.decoder.entities.reader import EntityReader, Fault
from gem_stream.decoder.messages import read_messages
from gem_stream.decoder.modifiers import ModifierReader
from gem_stream.decoder.names import COMBAT_NAMES, NameTables
from gem_stream.decoder.packets import ABSENT, SplitFrames, of_frames
from gem_stream.decoder.tracker import Notes, Tracker
from gem_stream.errors import DamageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Steps, freeze
from gem_stream.events.combat import NO_COMBAT, CombatType, build_combat
from gem_stream.events.demand import Demand, wanted_combat, wanted_messages
from gem_stream.events.facts import Facts
from gem_stream.events.modifiers import STEP, Cells
from gem_stream.events.selection import Selection
from gem_stream.limits import MAX_NAME_DELAY_STEPS

USUAL_STEP_TICKS = 8  # the game sends a packet at least this often


class _Draft(NamedTuple):
    """A batch that has neither its names nor its facts yet."""

    batch: Batch
    modifiers: Cells
    notes: Notes


class Assembler:
    def __init__(
        self, expanded: Expanded, demand: Demand, names: NameTables, modifiers: ModifierReader
    ) -> None:
        self._modifiers = modifiers
        self._expanded, self.entities = expanded, EntityReader(expanded, demand.busy_threads)
        self._schema, self._demand, self._names = expanded.schema, demand, names
        self._tracker = Tracker(expanded.schema)
        self._selections: tuple[Selection, ...] | None = None
        self._starts_anew = False
        self._gap_cause: str | None = None
        self._waiting: deque[_Draft] = deque()
        self.last_tick: int | None = None  # of the last step
        self.highest_tick = ABSENT  # the server's, of all steps so far
        self._longest_step = USUAL_STEP_TICKS  # of all so far
        self.update_demand()

    def misses_packets_before(self, stop_tick: int) -> bool:
        """Whether a replay stops later after its last packet than any packet came after another.

        What follows the match's end is not asked for, as no result rests on it.
        """
        is_late = self.last_tick is not None and stop_tick - self.last_tick > self._longest_step
        return is_late and not self._tracker.facts.over

    def update_demand(self) -> None:
        selections = self._demand.selections
        if selections is not self._selections:
            self._selections = selections
            self.entities.want(self._tracker.wanted_beside(selections))
            self._combat_types = wanted_combat(selections)
            self._combat_types[CombatType.GAME_STATE] = True
            self._message_ids = wanted_messages(selections)

    def widen_demand(self, demand: Demand) -> None:
        """Changes to a wider demand where a packet replaces the world. Then give the baselines."""
        if not self.entities.can_start_anew:
            raise DamageError("a full packet here would not restate all that went before")
        self._demand, self._selections = demand, None
        self.entities = EntityReader(self._expanded, demand.busy_threads)
        self.update_demand()

    def start_anew(self, gap_cause: str | None) -> None:
        """The next step replaces the world. All before it must be in batches already."""
        self.entities.forget_entities()
        self._modifiers.start_anew()
        self._starts_anew, self._gap_cause = True, gap_cause

    def read_to(self, run: SplitFrames, stop: int, legacy: LegacyEvent) -> Iterator[Batch]:
        """Decode the entities of the frames before `stop`. Batches come only where they must."""
        while run.read < stop:
            run.read, fault = self.entities.read(run.frames.data, run.packets, run.read, stop)
            if fault:
                was_empty = run.batched == run.read
                yield from self.make_batches(run, legacy)
                if fault.code != faults.NO_ROOM:
                    self._set_aside_or_stop(run, fault)
                elif was_empty:
                    self.entities.grow()

    def make_batches(self, run: SplitFrames, legacy: LegacyEvent) -> Iterator[Batch]:
        """Make batches of all that has been read, and give those that wait for no name."""
        start, stop, run.batched = run.batched, run.read, run.read
        if run.is_step[start:stop].any():
            self._gather(run, start, stop, legacy)
        while self._waiting and not self._awaits_a_name():
            yield from self._complete(self._waiting.popleft())

    def flush(self) -> Iterator[Batch]:
        """The batches that wait for a name, without it."""
        while self._waiting:
            yield from self._complete(self._waiting.popleft())

    def _awaits_a_name(self) -> bool:
        first = self._waiting[0]
        recent = max(sum(len(each.batch) for each in self._waiting) - MAX_NAME_DELAY_STEPS, 0)
        return self._names.lacks_any(first.batch, first.modifiers, recent)

    def _complete(self, draft: _Draft) -> Iterator[Batch]:
        return self._tracker.complete(self._names.attach(draft.batch, draft.modifiers), draft.notes)

    def _gather(self, run: SplitFrames, start: int, stop: int, legacy: LegacyEvent) -> None:
        messages = of_frames(run.combat_messages, start, stop)
        entries = read_combat_log(run.frames.data, messages, legacy, self._combat_types)
        frames = start + np.flatnonzero(run.is_step[start:stop])
        first_step = int(run.packets["step"][frames[0]])
        step_of_frame = (run.packets["step"] - first_step).astype(np.int32)
        ticks = freeze(run.frames.rows["tick"][frames]), freeze(run.packets["net_tick"][frames])
        combat, combat_names = NO_COMBAT, self._names.of(COMBAT_NAMES)
        if len(entries.frames):
            combat = build_combat(step_of_frame[entries.frames], entries.details, len(combat_names))
        steps = Steps(*ticks, np.zeros(len(frames)), np.zeros(len(frames), np.bool_))
        entities, writes = self.entities.take(first_step)
        batch = Batch(self._schema, steps, entities, writes, combat, Facts(), combat_names)
        if self._message_ids.any():
            found = of_frames(run.messages, start, stop)
            carried = read_messages(run.frames.data, found, step_of_frame, self._message_ids)
            batch = msgspec.structs.replace(batch, messages=carried)
        modifiers = self._modifiers.take(frames)
        is_damaged = entries.damaged_frame != NOWHERE
        sound_steps = int(step_of_frame[entries.damaged_frame]) if is_damaged else len(batch)
        if sound_steps:
            has_entry = entries.first_frame not in (NOWHERE, entries.damaged_frame)
            notes = Notes(
                read_timestamps(run.frames.data, messages, stop)[frames[:sound_steps]],
                int(step_of_frame[entries.first_frame]) if has_entry else NOWHERE,
                (*self.entities.set_aside.values(), *self._modifiers.set_aside),
                self._starts_anew,
                self._gap_cause,
            )
            modifiers = modifiers[: modifiers[:, STEP].searchsorted(sound_steps)]
            self._waiting.append(_Draft(batch.cut(0, sound_steps), modifiers, notes))
            self._starts_anew, self._gap_cause = False, None
            spans = np.diff(
                steps.tick, prepend=steps.tick[0] if self.last_tick is None else self.last_tick
            )
            self._longest_step = int(spans.max(initial=self._longest_step))
            self.last_tick = int(steps.tick[sound_steps - 1])
            self.highest_tick = max(self.highest_tick, int(steps.net_tick[:sound_steps].max()))
        if is_damaged:
            raise DamageError(f"a combat entry at tick {steps.tick[sound_steps]} is malformed")

    def _set_aside_or_stop(self, run: SplitFrames, fault: Fault) -> None:
        """Where lists have lengths, one class's trouble need not stop the others."""
        tick, class_name = run.frames.rows[run.read].tick, self._schema.classes[fault.class_id]
        if not faults.is_inside_list(fault.code):
            raise DamageError(
                f"the entities at tick {tick} cannot be read, after one of class {class_name}: "
                f"{fault.reason}"
            )
        reason = f"{class_name} cannot be read at tick {tick}: {fault.reason}"
        if not has_sizes(run.packets[run.read]):
            raise DamageError(reason)
        self.entities.put_aside(fault.class_id, reason)

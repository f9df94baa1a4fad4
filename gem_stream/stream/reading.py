"""One pass over a stream, which knows afterwards whether anything was lost."""

from collections.abc import Callable, Generator
from contextlib import closing

import msgspec

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import LAST_TICK, Demand
from gem_stream.events.header_and_end import Header
from gem_stream.events.lacks import Miss, header_lacks
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.messages import malformed
from gem_stream.events.selection import Selection
from gem_stream.events.world import World
from gem_stream.game.causes import Causes
from gem_stream.game.keeper import selector
from gem_stream.game_time import format_time
from gem_stream.stream.query import check_recorded, unfit_modifiers, without_fieldless_classes
from gem_stream.stream.shared_heroes import WHO_DID_IT, SharedHeroes
from gem_stream.stream.span import Span

Read = Callable[[Demand], Generator[Record, None, None]]


class Reading:
    """Take its `batches` or its `state`; then look at `match` and `warnings`."""

    match: Match

    def __init__(self, read: Read, selection: Selection, span: Span, is_rereadable: bool) -> None:
        self._read, self._selection, self._span = read, selection, span
        self._is_rereadable = is_rereadable
        self._remarks: list[str | Miss] = []
        self._modifier_names: set[str] = set()  # of all that occurred, selected or not

    @property
    def warnings(self) -> list[str]:
        return [*self.match.warnings, *map(str, self._remarks)]

    @property
    def horn_s(self) -> float | None:
        """As soon as it is known, which may be before it has sounded."""
        return self._span.horn_s

    def batches(self, tells_slots: bool = False) -> Generator[Batch, None, None]:
        """With `tells_slots`, each batch can be given to `slots_of`."""
        span, lookups = self._span, (WHO_DID_IT,) if tells_slots else ()
        for batch in self._selected(Demand([self._selection, *lookups], from_time_s=span.start_s)):
            inside = span.trim(batch)
            if inside is None or (batch.gap and not inside.gap):
                self._forget_gaps()
            if inside is not None:
                yield inside
        if span.start_s is not None and not span.has_started and not span.has_stopped:
            self._remarks.append(f"{self._ending()}, before {format_time(span.start_s)}")
        combat = Selection(combat=self._selection.combat)
        is_everything = self._selection.classes == combat.combat == ("*",)
        if not is_everything and (why := Causes(self.match).lacking(combat)):
            self._remarks.append(f"there are no combat entries: {why}")
        self._check_modifiers()

    def state(self) -> Batch | None:
        """A keyframe of the span's last step. None if the source is cut short before its first."""
        span, world = self._span, World()
        is_end = span.until_s is None and span.until_tick is None
        demand = Demand([self._selection], span.until_s, LAST_TICK if is_end else span.until_tick)
        for batch in self._selected(demand):
            world.apply(batch)
            self._forget_gaps()
        keyframe = world.keyframe()
        moment = f"tick {span.until_tick}" if span.until_s is None else format_time(span.until_s)
        if keyframe is None and span.has_stopped:
            raise UsageError(f"the source starts after {moment}, so it has no state there")
        if not is_end and not span.has_stopped and not self._has_reached_end_of_span():
            self._remarks.append(f"{self._ending()}, before {moment}: this is the state at its end")
        return keyframe

    def _selected(self, demand: Demand) -> Generator[Batch, None, None]:
        with closing(self._read(demand)) as records:
            for record in self._span.stop(records):
                if isinstance(record, Header):
                    self.match = Match(record)
                    select = self._resolve(record, demand)
                self.match = self.match.after(record)
                if isinstance(record, Batch):
                    self._modifier_names.update(record.modifier_names)
                    selected = select(record)
                    self._remarks += [w for w in malformed(selected) if w not in self._remarks]
                    yield selected

    def _resolve(self, header: Header, demand: Demand) -> Callable[[Batch], Batch]:
        for part in self._selection.parts():
            part.check(header.schema)
            self._remarks += check_recorded(part, header)
        others = [
            Selection(messages=p.messages, modifiers=p.modifiers) for p in self._selection.parts()
        ]
        self._remarks += map(str, header_lacks(header, others))
        selection = without_fieldless_classes(self._selection, header.schema)
        demand.selections = selection, *demand.selections[1:]
        select = selector(selection, header.schema, self._remarks, header.has_modifiers)
        if WHO_DID_IT not in demand.selections[1:]:
            return select
        shared = SharedHeroes(header.schema, demand, self._remarks)
        return lambda batch: shared.attach(batch, select(batch))

    def _check_modifiers(self) -> None:
        """A header does not list the modifiers, so only the whole source can fault a pattern."""
        names, match, span = self._modifier_names, self.match, self._span
        if not match.header.has_modifiers or not unfit_modifiers(self._selection, names):
            return
        if self._is_rereadable and (span.start_s is not None or span.has_stopped):
            match = Match(match.header)
            for record in self._read(Demand([Selection(modifiers="*")])):
                match = match.after(record)
                names.update(record.modifier_names if isinstance(record, Batch) else ())
        unfit = unfit_modifiers(self._selection, names)
        # An error would lose what a pipe gave, and a pattern may fit in a part that is missing.
        if unfit and self._is_rereadable and not match.losses:
            raise UsageError(unfit[0])
        self._remarks += unfit

    def _forget_gaps(self) -> None:
        """A keyframe ends each gap, so one before the part that is wanted takes nothing from it."""
        self.match = msgspec.structs.replace(self.match, gaps=())

    def _has_reached_end_of_span(self) -> bool:
        match, until_s = self.match, self._span.until_s
        if until_s is None:
            return match.tick == self._span.until_tick
        return match.time_s is not None and match.time_s >= until_s - CLOCK_ERROR_S

    def _ending(self) -> str:
        tick, time_s = self.match.tick, self.match.time_s
        clock = "with no horn" if time_s is None else f"at {format_time(time_s)}"
        return f"the source ends {clock}" + ("" if tick is None else f" (tick {tick})")

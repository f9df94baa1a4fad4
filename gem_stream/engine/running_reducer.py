"""One reducer at work on one match: its state, and what the engine knows about that state."""

import re
from enum import StrEnum
from typing import Any

from gem_stream.engine.reducer import Reducer, full_selection, reducer_error
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match
from gem_stream.events.messages import malformed
from gem_stream.events.selection import Selection
from gem_stream.game.causes import NOT_RECORDED, Causes, unrecorded, unrecorded_events


class Doubt(StrEnum):
    """Why a state from a checkpoint is folded again, where the source reaches back far enough."""

    NONE = ""
    OLDER = "older"  # made by earlier code; else it is used, with a warning
    ADDED = "added"  # a new default reducer; else it starts at that place, with a warning
    UNPROVEN = "unproven"  # it may be another reducer's; else the run is refused


class RunningReducer:
    """`name` is for messages: the label of what the user passed, if this is a part of that."""

    def __init__(self, reducer: Reducer[Any, Any], name: str | None = None) -> None:
        self.reducer, self.name = reducer, name or reducer.label()
        self.selection = full_selection(reducer)
        self.view_warnings: list[str] = []  # of what the view or the source could not tell it
        self.doubt = Doubt.NONE
        self._unrecorded: list[str] = []  # what the present source lacks of the selection
        try:
            state = reducer.start()
            if state is None or isinstance(state, int | float | str):
                raise TypeError("a state is changed in place: return a dict, list, array or struct")
        except Exception as error:
            raise reducer_error(self.name, "to start", error) from error
        self.adopt(state)

    def adopt(self, state: Any) -> None:
        self.state = state
        try:
            self.is_done = bool(self.reducer.is_done(state))
        except Exception as error:
            raise reducer_error(self.name, "to start", error) from error

    def check_source(self, header: Header) -> None:
        """Refuse a source that cannot give the selection."""
        schema = header.schema
        try:
            for part in self.selection.parts():
                part.check(schema)
        except UsageError as error:
            raise UsageError(f"in the reducer {self.name}, {error}") from None
        cause = unrecorded_events(header, [self.selection])
        self._unrecorded = [cause] if cause else []
        if not self.selection.is_optional and (absent := unrecorded(header, self._classes)):
            name, pattern = next(iter(absent.items()))
            raise UsageError(
                f"the reducer {self.name} needs {name}, which this log did not record. "
                f'Record it again without --class, or add --class "{pattern}".'
            )

    def fold(self, batch: Batch) -> None:
        # These go into a checkpoint, as a better source later does not make up for this one.
        troubles = [*self._unrecorded, *malformed(batch)]
        self.view_warnings += [each for each in troubles if each not in self.view_warnings]
        try:
            self.reducer.fold(self.state, batch)
            self.is_done = bool(self.reducer.is_done(self.state))
        except Exception as error:
            first, last = batch.steps.tick[[0, -1]]
            when = f"at tick {first}" if first == last else f"between ticks {first} and {last}"
            raise reducer_error(self.name, when, error) from error

    def warnings(self, own: str) -> list[str]:
        """Those that `own`, the text of the reducer's own warnings, does not hold already."""
        found = [f"in {self.name}, {each}" for each in self.view_warnings if each not in own]
        if self.doubt is Doubt.ADDED:
            found.append(f"the reducer {self.name} was not in the checkpoint, and starts after it")
        elif self.doubt:
            found.append(
                f"the reducer {self.name} goes on from a state that other code may have made, as "
                "the source does not hold the earlier part of the match to fold it again"
            )
        return found

    def missed_events(self, match: Match, own: str) -> list[str]:
        """Warnings of selected classes or combat entries that are missing, unless `own` tells."""
        schema, named = match.header.schema, set(re.findall(r"\w+", own))
        wanted = schema.class_mask(*self._classes)
        missed = [
            f"the reducer {self.name} reads {name}, which was set aside, "
            "so it misses that class's later events"
            for name in (each.class_name for each in match.facts.set_aside)
            if name in schema.classes and wanted[schema.classes.index(name)] and name not in named
        ]
        absent = [name for name in unrecorded(match.header, self._classes) if name not in named]
        if absent and NOT_RECORDED not in own:
            missed.append(f"the reducer {self.name} lacks {' and '.join(absent)}: {NOT_RECORDED}")
        combat = Selection(combat=tuple(t for part in self.selection.parts() for t in part.combat))
        is_told = self.selection.is_optional or "combat log" in own
        if not is_told and (why := Causes(match).lacking(combat)):
            missed.append(f"the reducer {self.name} reads combat entries, but {why}")
        return missed

    @property
    def _classes(self) -> list[str]:
        return [pattern for part in self.selection.parts() for pattern in part.classes]

"""One reducer at work on one match."""

from typing import Any

import numpy as np

from gem_stream.engine.blame import blame
from gem_stream.engine.reducer import Reducer
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match


class Folding:
    def __init__(self, reducer: Reducer[Any, Any]) -> None:
        self.reducer = reducer
        try:
            state = reducer.start()
            if state is None or isinstance(state, int | float | str):
                raise TypeError("a state is changed in place: return a dict, list, array or struct")
        except Exception as error:
            raise blame(reducer.label(), "to start", error) from error
        self.adopt(state)

    def adopt(self, state: Any) -> None:
        self.state = state
        try:
            self.is_done = bool(self.reducer.is_done(state))
        except Exception as error:
            raise blame(self.reducer.label(), "to start", error) from error

    def check_source(self, header: Header) -> None:
        """Refuse a source that cannot give the selection."""
        selection, schema = self.reducer.selection, header.schema
        try:
            selection.check(schema)
        except UsageError as error:
            raise UsageError(f"in the reducer {self.reducer.label()}, {error}") from None
        if header.recorded_classes is not None:
            recorded = schema.class_mask(*header.recorded_classes)
            for pattern in selection.classes:
                absent = np.flatnonzero(schema.class_mask(pattern) & ~recorded)
                if len(absent):
                    raise UsageError(
                        f"the reducer {self.reducer.label()} needs {schema.classes[absent[0]]}, "
                        "which this log did not record. "
                        f'Record it again without --class, or add --class "{pattern}".'
                    )

    def fold(self, batch: Batch) -> None:
        try:
            self.reducer.fold(self.state, batch)
            self.is_done = bool(self.reducer.is_done(self.state))
        except Exception as error:
            first, last = batch.steps.tick[[0, -1]]
            when = f"at tick {first}" if first == last else f"between ticks {first} and {last}"
            raise blame(self.reducer.label(), when, error) from error

    def warnings(self, match: Match) -> dict[str, str]:
        """By name, for each selected class that the decoder had to set aside."""
        schema = match.header.schema
        wanted = schema.class_mask(*self.reducer.selection.classes)
        return {
            name: f"the reducer {self.reducer.label()} reads {name}, which was set aside, "
            "so it misses that class's later events"
            for name in (each.class_name for each in match.facts.set_aside)
            if name in schema.classes and wanted[schema.classes.index(name)]
        }

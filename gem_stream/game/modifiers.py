"""Which modifiers each entity has, at any step of the present batch."""

from itertools import compress
from typing import NamedTuple

from gem_stream.events import modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Modifier, Moment
from gem_stream.events.modifiers import BEARER, STEP, Cells
from gem_stream.wire.ids import NULL_HANDLE


class ModifierTimeline(NamedTuple):
    """Those that were active before a batch, at step -1, and then the batch's own events."""

    cells: Cells = modifiers.NO_CELLS
    names: tuple[str, ...] = ()

    def after(self, batch: Batch) -> "ModifierTimeline":
        """The timeline of the next batch."""
        before = modifiers.still_active(modifiers.NO_CELLS if batch.is_keyframe else self.cells)
        before[:, STEP] = -1
        own = modifiers.cells_of(batch.modifiers), batch.modifier_names
        built = modifiers.build_modifiers(*modifiers.gather([(before, self.names), own]))
        return ModifierTimeline(modifiers.cells_of(built["modifiers"]), built["modifier_names"])

    def borne_by(
        self, handle: int, step: int, when: Moment, patterns: list[str]
    ) -> tuple[Modifier, ...]:
        """Those whose names fit, as a keyframe at that step would give them."""
        cells = self.cells
        own = cells[(cells[:, BEARER] & NULL_HANDLE == handle) & (cells[:, STEP] <= step)]
        built = modifiers.build_modifiers(modifiers.still_active(own), self.names)
        columns, names = built["modifiers"], built["modifier_names"]
        is_declared = modifiers.name_mask(patterns, names)[columns.name]
        events = (event for _, event in modifiers.structs(columns, names, {0: when}))
        return tuple(compress(events, is_declared))

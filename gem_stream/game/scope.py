"""What lies behind a view of the game: the steps of one batch, and what one reader may ask."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import ELEMENT_BITS
from gem_stream.events.event_types import Moment, moment
from gem_stream.events.facts import Facts, Player
from gem_stream.events.lacks import Miss
from gem_stream.events.schema import ANY_INDEX, Schema, field_matcher
from gem_stream.events.selection import Selection, any_index
from gem_stream.game.cells import Integers
from gem_stream.game.figures import FigurePlaces, Place
from gem_stream.game.history import History, Masks
from gem_stream.game.lookups import granted
from gem_stream.game.modifiers import ModifierTimeline

if TYPE_CHECKING:
    from gem_stream.game.deaths import Found

_ARRAY_INDEX = re.compile(r"(?<=\.)\d{1,5}(?=\.|$)")
_MOST_WARNINGS = 20
_TOO_MANY = f"warnings after the first {_MOST_WARNINGS} are left out"


class Roster:
    """The players, by what events call them."""

    def __init__(self, players: tuple[Player, ...]) -> None:
        self.by_slot = {player.slot: player for player in players}
        self.by_id = {player.row: player for player in players}
        self.by_entity = {(player.entity, player.serial): player for player in players}
        self.by_hero: dict[str | None, list[Player]] = {}
        for player in players:
            if player.hero:
                self.by_hero.setdefault(player.hero, []).append(player)


class Timeline:
    """One batch, as all readers share it.

    `moments` has the history's moment before the first step, and then after each. `raw_s`, `facts`
    and `rosters` start with what held before the batch, too.
    """

    def __init__(
        self, batch: Batch, moments: Integers, is_start_known: bool, earlier: "Timeline | None"
    ) -> None:
        self.batch, self.moments, self.is_start_known = batch, moments, is_start_known
        self.deaths: list[Found] = []
        self.modifiers: ModifierTimeline | None = None  # None if they are not known
        self.is_current = True
        self.tick_before: int = int(earlier.batch.steps.tick[-1]) if earlier else 0
        known = earlier if is_start_known else None
        self.raw_s: NDArray[np.float64] = np.concatenate(
            (known.raw_s[-1:] if known else [np.nan], batch.steps.raw_s)
        )
        self.facts: tuple[Facts, Facts] = (known.batch if known else batch).facts, batch.facts
        is_same = earlier is not None and earlier.batch.facts.players is batch.facts.players
        roster = earlier.rosters[1] if earlier and is_same else Roster(batch.facts.players)
        self.rosters: tuple[Roster, Roster] = known.rosters[1] if known else roster, roster
        if earlier:
            earlier.is_current = False

    def moment_of(self, step: int) -> Moment:
        """An event's three times. Step -1 is the last of the batch before."""
        tick = self.tick_before if step < 0 else self.batch.steps.tick.item(step)
        return moment(tick, self.raw_s.item(step + 1), self.facts[step >= 0].horn_s)

    def check_current(self) -> None:
        if not self.is_current:
            raise UsageError(
                "this view of the game is of an earlier batch. Keep values in the state, and not "
                "the game, its entities or its players."
            )


class Scope:
    """What one reader may ask of the shared history: only what it declared, whatever others did."""

    def __init__(
        self,
        schema: Schema,
        history: History,
        places: FigurePlaces,
        selection: Selection,
        masks: list[Masks],
        warnings: list[str | Miss],
    ) -> None:
        self.schema, self.history, self.places, self.selection = schema, history, places, selection
        self.masks, self._warnings = masks, warnings
        self._granted, parts = granted(selection), selection.parts()
        self.classes = schema.class_mask(*sorted({name for p in parts for name in p.classes}))
        self.modifier_patterns = [name for part in parts for name in part.modifiers]
        self._keys: dict[tuple[int, str], tuple[tuple[int, ...], int]] = {}
        self._classes_with: dict[str, NDArray[np.bool_]] = {}
        self._class_ids: dict[str, int] = {}
        self._figures: dict[str, Place | None] = {}
        self.figure_keys: dict[Hashable, tuple[Integers, Integers, Integers]] = {}  # the latest

    @cached_property
    def selected_fields(self) -> NDArray[np.bool_]:
        """By field id: those of the selection itself."""
        return self.selection.field_mask(self.schema)

    def warn(self, warning: str | Miss) -> None:
        if warning not in self._warnings and _TOO_MANY not in self._warnings:
            self._warnings.append(warning if len(self._warnings) < _MOST_WARNINGS else _TOO_MANY)

    def require(self, lookup: str, what: str) -> None:
        if lookup not in self._granted:
            raise UsageError(f"{what} needs gs.{lookup} in the selection's looks_up")

    def classes_with(self, field: str) -> NDArray[np.bool_]:
        """By class id: whether this reader looks the field up. Its array indexes are `*`."""
        if field not in self._classes_with:
            ids = self.schema.ids_by_name.get(field, [])
            found = [classes for classes, fields in self.masks if ids and fields[ids[0]]]
            if not (found if ids else self._names_field(field)):
                raise UsageError(f"{field} is not in the selection or in its looks_up")
            self._classes_with[field] = np.any([self.classes & False, *found], axis=0)
        return self._classes_with[field]

    def _names_field(self, field: str) -> bool:
        """Whether the reader declared a field. If the build lacks any other, that is a slip."""
        parts = (part for part in self.selection.needs() if part.classes)
        patterns = (any_index(each) for part in parts for each in part.fields)
        return field_matcher(patterns).match(field) is not None

    def class_id(self, name: str) -> int:
        """The id of a class, or -1 if this build has none of that name."""
        if name not in self._class_ids:
            classes = self.schema.classes
            self._class_ids[name] = classes.index(name) if name in classes else -1
        return self._class_ids[name]

    def key(self, class_id: int, field: str) -> tuple[tuple[int, ...], int]:
        """The history's names for a field's components, none if the build lacks it; its element."""
        if (class_id, field) not in self._keys:
            name, element = split_element(field)
            ids = self.schema.ids_by_name.get(name, [])
            if ids and not any(c[class_id] and fields[ids[0]] for c, fields in self.masks):
                raise UsageError(
                    f"{name} of {self.schema.classes[class_id]} is not in the selection or in its "
                    "looks_up"
                )
            components = range(self.schema.fields[ids[0]].components if ids else 0)
            names = tuple(self.history.name_of(name, axis) for axis in components)
            self._keys[class_id, field] = names, element
        return self._keys[class_id, field]

    def place(self, figure: str) -> Place | None:
        """Where this build keeps a figure, or None if it lacks it."""
        if figure not in self._figures:
            if place := self.places.of(figure):
                field = self.schema.ids_by_name[place.field][0]
                owners = self.schema.class_mask(*place.classes)
                if not any(
                    classes[owners].all() and fields[field] for classes, fields in self.masks
                ):
                    raise UsageError(f"the selection's looks_up needs gs.figures({figure!r})")
            self._figures[figure] = place
        return self._figures[figure]


def split_element(field: str) -> tuple[str, int]:
    """A field's name with `*` for each array index, and those indexes as one number."""
    element = 0
    for index in _ARRAY_INDEX.findall(field):
        element = element << ELEMENT_BITS | min(int(index), (1 << ELEMENT_BITS) - 1)
    return _ARRAY_INDEX.sub(ANY_INDEX, field), element

"""Keeps the game view of one match up to date, for any number of selections."""

from collections.abc import Callable, Iterable

import msgspec

from gem_stream.events.batch import Batch
from gem_stream.events.demand import wants_modifiers
from gem_stream.events.lacks import Miss
from gem_stream.events.narrow import Narrower
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.game.deaths import DeathFinder
from gem_stream.game.figures import FigurePlaces
from gem_stream.game.history import History, Masks
from gem_stream.game.lookups import DEATHS
from gem_stream.game.modifiers import ModifierTimeline
from gem_stream.game.scope import Scope, Timeline
from gem_stream.game.view import Game


class GameKeeper:
    """`apply` each batch of a stream from its start, then `attach` the view for each reader.

    The view is a function of the events alone, so no checkpoint holds it: a run that resumes
    rebuilds it from the steps that it passes over.
    """

    def __init__(self, schema: Schema, has_modifiers: bool = True) -> None:
        self._has_modifiers = has_modifiers  # False for a log that did not record them
        self._modifiers: ModifierTimeline | None = None
        self._schema, self._history = schema, History(schema)
        self._places = FigurePlaces(schema)
        self._resolved: dict[Selection, Masks] = {}
        self._timeline: Timeline | None = None
        self._deaths: DeathFinder | None = None

    def serve(self, selections: Iterable[Selection]) -> None:
        """Say what is looked up, before the first batch. Later calls may only leave some out."""
        served = [each for each in selections if each.looks_up]
        masks = {id(pair): pair for each in served for pair in self._masks(each)}
        self._history.keep(masks.values())
        self._is_needed = bool(served)
        is_followed = self._has_modifiers and wants_modifiers(served)
        self._modifiers = (self._modifiers or ModifierTimeline()) if is_followed else None
        if any(DEATHS in each.parts() for each in served):
            self._deaths = self._deaths or DeathFinder(self.scope(DEATHS, []))
        else:
            self._deaths = None

    def scope(self, selection: Selection, warnings: list[str | Miss]) -> Scope:
        """One reader's access to the view. What it finds unknown is added to `warnings`."""
        masks = self._masks(selection)
        return Scope(self._schema, self._history, self._places, selection, masks, warnings)

    def _masks(self, selection: Selection) -> list[Masks]:
        """The classes and fields to keep. A selection that looks anything up gets its own too."""
        parts = [part for part in selection.needs() if part.classes and selection.looks_up]
        for part in parts:
            if part not in self._resolved:
                schema = self._schema
                self._resolved[part] = schema.class_mask(*part.classes), part.field_mask(schema)
        return [self._resolved[part] for part in parts]

    def apply(self, batch: Batch) -> None:
        if self._is_needed:
            self._timeline = Timeline(batch, *self._history.apply(batch), self._timeline)
            if self._modifiers:
                self._timeline.modifiers = self._modifiers = self._modifiers.after(batch)
            if self._deaths:
                self._timeline.deaths = self._deaths.find(self._timeline)

    def attach(self, batch: Batch, scope: Scope) -> Batch:
        """The batch with its `game`. It is the one that was last applied, or that one narrowed."""
        if not scope.selection.looks_up:
            return batch
        assert self._timeline
        return msgspec.structs.replace(batch, _game=Game(scope, self._timeline))


def selector(
    selection: Selection, schema: Schema, warnings: list[str | Miss], has_modifiers: bool = True
) -> Callable[[Batch], Batch]:
    """For a single reader: a function from each batch of a stream to what the selection gets."""
    narrow = Narrower(selection, schema)
    if not selection.looks_up:
        return narrow
    keeper = GameKeeper(schema, has_modifiers)
    keeper.serve([selection])
    scope = keeper.scope(selection, warnings)

    def select(batch: Batch) -> Batch:
        keeper.apply(batch)
        return keeper.attach(narrow(batch), scope)

    return select

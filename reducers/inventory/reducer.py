"""A row for each stretch of time in which a hero had an item in one place."""

from collections import Counter
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

_COLUMNS: dict[str, Any] = {
    "slot": int,
    "item": str,
    "place": str,
    "start_s": gs.GameTime,
    "end_s": gs.GameTime,
    "hero": str,
    "side": str,
    "is_held": bool,
    "number": int,
}
_PLACES = ["inventory"] * 6 + ["backpack"] * 3 + ["stash"] * 6 + ["scroll"] + ["neutral"] * 2

Held = tuple[str | None, str | None, str]  # a hero, an item and a place


class InventoryResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import InventoryView

        return [InventoryView(self)] if self.by_name else []


class InventoryState(msgspec.Struct):
    rows: gs.Rows
    held: list[list[tuple[Held, int]]]  # by slot: each with its row's number, oldest first
    raw_s: float | None = None  # of the last step
    is_over: bool = False


class Inventory(gs.Reducer[InventoryState, InventoryResult]):
    """What each real hero held, where, and from when to when."""

    selection = gs.Selection(
        gs.ITEMS.classes, "m_hItems", must_match=False, looks_up=gs.ITEMS, is_optional=True
    )

    def start(self) -> InventoryState:
        return InventoryState(gs.Rows(_COLUMNS, "number"), [[] for _ in range(gs.SLOTS)])

    def fold(self, state: InventoryState, batch: gs.Batch) -> None:
        if state.is_over:
            return
        if batch.gap:
            for slot in range(gs.SLOTS):
                _end_all_but(state, slot, Counter(), state.raw_s)
        # The roster changes only at a batch's first step, and the items only with an event.
        state.is_over, players = batch.facts.over, {p.slot: p for p in batch.facts.players}
        steps = np.union1d(0, batch.entities.step)[: 1 if state.is_over else None]
        items = batch.game.items(steps)
        has_changed = np.ones(items.shape[:2], bool)
        has_changed[1:] = (items[1:] != items[:-1]).any(axis=-1)
        for at, slot in np.argwhere(has_changed).tolist():
            game = batch.game.at(int(steps[at]))
            _hold(state, slot, players.get(slot), items[at, slot].tolist(), game)
        state.raw_s = batch.game.raw_s if not state.is_over else None

    def is_done(self, state: InventoryState) -> bool:
        return state.is_over

    def result(self, state: InventoryState, match: gs.Match) -> InventoryResult:
        return InventoryResult.of(match, gs.ITEMS, inventory=state.rows)


def _hold(
    state: InventoryState, slot: int, player: gs.Player | None, names: list[Any], game: gs.Game
) -> None:
    """Ends the rows of what the hero has no more, and starts those of what is new."""
    hero = player.hero if player else None
    if player and player.entity is not None and None in names:
        game.warn("some items are left out: the replay does not show what they are")
    now = Counter((hero, item, place) for item, place in zip(names, _PLACES, strict=True) if item)
    for held in _end_all_but(state, slot, now, game.raw_s).elements():
        number, (_, item, place) = len(state.rows) + 1, held
        row = {"item": item, "place": place, "is_held": True, **gs.who(player)}
        state.rows.add(start_s=game, number=number, **row)
        state.held[slot].append((held, number))


def _end_all_but(
    state: InventoryState, slot: int, wanted: Counter[Held], raw_s: float | None
) -> Counter[Held]:
    """Returns those of `wanted` that have no row. Of equal items, the oldest stays."""
    kept = []
    for held, number in state.held[slot]:
        if wanted[held]:
            wanted[held] -= 1
            kept.append((held, number))
        else:
            state.rows.update(number=number, end_s=raw_s, is_held=False)
    state.held[slot] = kept
    return wanted

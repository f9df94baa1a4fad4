"""Follows each real hero's items from place to place."""

from collections import Counter

import numpy as np

import gem_stream as gs

from ..constants import HELD_ITEMS

_PLACES = ["inventory"] * 6 + ["backpack"] * 3 + ["stash"] * 6 + ["scroll"] + ["neutral"] * 2
_UNNAMED = gs.Causes.miss(
    "some items are left out", "the replay does not show what they are", "items"
)
_ABOUT = """A row for each stretch of time in which a real hero was seen to have an item
in one place.

item: the game's name.
place: inventory, backpack, stash, scroll, or neutral, which has the enhancement too.
start_s: when it came there, or was first seen there.
end_s: when it left, or was last seen before a gap. Null while it is there, and if it was there at
    the match's end.
is_held: whether it is there now, or was at the end.
is_start_exact: whether it was seen to come. False if it was there when the source or a window
    started or a gap ended, and where packets are over 2 s apart.
is_end_exact: whether it was seen to leave. False at a gap, which ends every row, and where packets
    are that far apart. Null if it has no end.

Moving an item within one place starts no new row. What couriers, illusions and Lone Druid's bear
hold is left out. The final_items of gem-dota lack the enhancement, and OpenDota's parser gives no
inventories.
"""

Held = tuple[str | None, str | None, str]  # a hero, an item and a place


class Inventory(gs.Reducer):
    """What each real hero held, where, and from when to when."""

    selection = gs.Selection(
        HELD_ITEMS.classes, "m_hItems", must_match=False, positions=False, looks_up=HELD_ITEMS
    )
    ends_with_match = True
    view = ".views:InventoryView"
    tables = {
        "inventory": gs.Rows(
            {
                "slot": gs.Slot,
                "item": str,
                "place": str,
                "start_s": gs.GameTime,
                "end_s": gs.GameTime,
                "hero": str,
                "side": str,
                "is_held": bool,
                "number": gs.RowNumber,
                "is_start_exact": bool,
                "is_end_exact": bool,
            },
            needs=HELD_ITEMS,
            about=_ABOUT,
        )
    }

    class State(gs.State):
        held: dict[int, list[tuple[Held, int]]] = {}  # by slot: each with its row, oldest first

    def fold(self, state: State, batch: gs.Batch) -> None:
        if batch.gap:
            for slot in range(gs.SLOTS):
                _end_all_but(state, slot, Counter(), batch.gap.from_raw_s, is_exact=False)
        # The roster changes only at a batch's first step, and the items only with an event.
        steps = np.union1d(0, batch.entities.step)
        items = batch.game.items(steps)
        has_changed = np.ones(items.shape[:2], bool)
        has_changed[1:] = (items[1:] != items[:-1]).any(axis=-1)
        for at, slot in np.argwhere(has_changed).tolist():
            game = batch.game.at(int(steps[at]))
            is_exact = not (game.follows_long_wait or (batch.is_keyframe and at == 0))
            _hold(state, slot, items[at, slot].tolist(), game, is_exact)


def _hold(
    state: Inventory.State, slot: int, names: list[str | None], game: gs.Game, is_exact: bool
) -> None:
    """Ends the rows of what the hero has no more, and starts those of what is new."""
    player = game.player(slot)
    if None in names and player and player.entity:
        game.warn(_UNNAMED)
    hero = player.hero if player else None
    pairs = zip(names, _PLACES, strict=True)
    now = Counter[Held]((hero, item, place) for item, place in pairs if item)
    for held in _end_all_but(state, slot, now, game.raw_s, is_exact).elements():
        _, item, place = held
        row = {"item": item, "place": place, "is_held": True, "is_start_exact": is_exact}
        number = state.inventory.add(slot=player, start_s=game, **row)
        state.held[slot].append((held, number))


def _end_all_but(
    state: Inventory.State, slot: int, wanted: Counter[Held], raw_s: float | None, is_exact: bool
) -> Counter[Held]:
    """Ends the rows that `wanted` lacks, the newest first. Returns what it has with no row."""
    kept = []
    for held, number in state.held.get(slot, ()):
        if wanted[held]:
            wanted[held] -= 1
            kept.append((held, number))
        else:
            state.inventory.update(number=number, end_s=raw_s, is_held=False, is_end_exact=is_exact)
    state.held[slot] = kept
    return wanted

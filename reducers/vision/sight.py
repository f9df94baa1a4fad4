"""Whether the enemy sees each hero, as the game itself records it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gem_stream as gs

# Newer builds keep a bit for each entity in each side's data; older ones a bit for each side
# in each entity.
_BY_SIDE, _BY_UNIT = "m_bNPCVisibleState.*", "m_iTaggedAsVisibleByTeam"
_DATA = {gs.RADIANT: "CDOTA_DataRadiant", gs.DIRE: "CDOTA_DataDire"}
_WORD_BITS = 64
SIGHT = gs.Selection(
    (*_DATA.values(), *gs.PLAYERS.classes), (_BY_SIDE, _BY_UNIT), must_match=False, positions=False
)


def sight_field(schema: gs.Schema) -> str | None:
    return next((name for name in (_BY_SIDE, _BY_UNIT) if name in schema.ids_by_name), None)


def sight(game: gs.Game, steps: ArrayLike) -> NDArray[np.float64]:
    """By step and slot: 1 if the enemy sees the hero, 0 if not, and NaN if nothing tells."""
    seen = np.full((np.size(steps), gs.SLOTS), np.nan)
    if not (field := sight_field(game.schema)):
        return seen
    first, changes = game.at(0), game.changes(field)
    data = {each.class_name: each for each in first.entities(*_DATA.values())}
    for player in first.players:
        if not (hero := player.entity):
            continue
        enemy = gs.RADIANT + gs.DIRE - player.team
        holder = data.get(_DATA[enemy]) if field == _BY_SIDE else hero
        element, bit = divmod(hero.index, _WORD_BITS) if field == _BY_SIDE else (0, enemy)
        if not holder:
            game.warn(f"what the enemy sees of {player.side} heroes is missing")
            continue
        word = holder.get(field.replace("*", f"{element:04}")) or 0
        own = (changes.index == holder.index) & (changes.element == element)
        bits = np.append(word >> bit & 1, changes.bits[own] >> bit & 1)
        seen[:, player.slot] = bits[changes.step[own].searchsorted(steps, "right")]
    return seen

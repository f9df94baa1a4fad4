"""Counts of spells and items used. A match has thousands, so they stay in columns."""

import math
from collections import Counter

import gem_stream as gs

from ..inputs import Inputs, Keys, inflictor_key, nested_sums, sums


def uses(inputs: Inputs, player: gs.Player) -> Keys:
    casts = inputs.casts
    is_aimed = (casts.slot == player.slot) & ~casts.is_item & casts.is_at_hero
    pairs = Counter(zip(casts.name[is_aimed], casts.target[is_aimed], strict=True))
    targets = nested_sums((inflictor_key(name), hero, n) for (name, hero), n in pairs.items())
    return {**use_counts(inputs, player.slot), "ability_targets": targets}


def use_counts(inputs: Inputs, slot: int, start: float = -math.inf, end: float = math.inf) -> Keys:
    """A player's counts of spells and items used from `start` to `end`, both included."""
    casts, keys = inputs.casts, {}
    is_counted = (casts.slot == slot) & ~((casts.second < start) | (casts.second > end))
    for key, is_wanted in ("ability_uses", ~casts.is_item), ("item_uses", casts.is_item):
        found = Counter(casts.name[is_counted & is_wanted])
        keys[key] = sums((inflictor_key(name), count) for name, count in found.items())
    return keys

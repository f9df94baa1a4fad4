"""Makes today's states from those in checkpoints of version 1, which the first two releases wrote.

A state is used only where the source no longer reaches back to fold the match again.
"""

from collections.abc import Callable
from typing import Any

from . import combat, documents, sampled, things

# By the reducer's class: a function of the reducer, its saved state and its `state_version`. In
# the saved state, structs are dicts and rows are lists of dicts, with raw times. It also has
# the attributes `horn_s` and `raw_s`: the raw times of the horn and of the last step, or None,
# and `players`.
Upgrade = Callable[[Any, Any, int], Any]
UPGRADES: dict[str, Upgrade] = {
    **combat.UPGRADES,
    **documents.UPGRADES,
    **sampled.UPGRADES,
    **things.UPGRADES,
}

# A composition, and a part that it has gained since. That part starts where the checkpoint stops.
LATER_PARTS = {("Verify", "Items")}

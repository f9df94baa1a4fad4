"""Values that the game sends, for the reducers that read them."""

import gem_stream as gs

SIDE_OF_TEAM: dict[int | None, str] = {gs.RADIANT: "radiant", gs.DIRE: "dire"}
UNKNOWN_NAME = "dota_unknown"  # the combat log's name for nothing
SAME_EVENT_S = 0.25  # one event's records may come in different packets, but no further apart

# What `gs.ITEMS` looks up, without anyone's moves.
HELD_ITEMS = gs.Selection(gs.ITEMS.classes, gs.ITEMS.fields, must_match=False, positions=False)

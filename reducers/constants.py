"""Values that the game sends, for the reducers that read them."""

import gem_stream as gs

SIDE_OF_TEAM: dict[int | None, str] = {gs.RADIANT: "radiant", gs.DIRE: "dire"}
UNKNOWN_NAME = "dota_unknown"  # the combat log's name for nothing

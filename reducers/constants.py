"""Values that the game sends, for the reducers that read them."""

import gem_stream as gs

SIDE_OF_TEAM: dict[int | None, str] = {gs.RADIANT: "radiant", gs.DIRE: "dire"}
UNKNOWN_NAME = "dota_unknown"  # the combat log's name for nothing
SAME_EVENT_S = 0.25  # one event's records may come in different packets, but no further apart
ABILITY_LISTS = "m_vecAbilities", "m_hAbilities"  # a hero's, since patch 7.38 and before
MOST_LEVELS = 30

# How Valve's post-game summary names a player and the winner.
SLOT_OF_SUMMARY = dict(zip([*range(5), *range(128, 133)], range(gs.SLOTS), strict=True))
WINNER_OF_OUTCOME = {
    "k_EMatchOutcome_RadVictory": gs.RADIANT,
    "k_EMatchOutcome_DireVictory": gs.DIRE,
}

# What `gs.ITEMS` and `gs.OWNERS` look up, without anyone's moves.
HELD_ITEMS = gs.Selection(gs.ITEMS.classes, gs.ITEMS.fields, must_match=False, positions=False)
OWNERS = gs.Selection(gs.OWNERS.classes, fields=(), must_match=False, positions=False)

"""Each creep that a player finished."""

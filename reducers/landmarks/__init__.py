"""The map of the match itself."""

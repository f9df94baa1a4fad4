"""Serves a match to a browser: the viewer, the overlays, and the states that they show."""

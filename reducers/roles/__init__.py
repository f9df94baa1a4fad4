"""Positions 1 to 5."""

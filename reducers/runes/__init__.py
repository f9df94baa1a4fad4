"""Runes, and who took them."""

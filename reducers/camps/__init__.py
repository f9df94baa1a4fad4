"""Stacks and pulls of neutral camps."""

"""Stuns, roots, silences and slows."""

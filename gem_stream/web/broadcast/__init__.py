"""Plays a replay as a live broadcast."""

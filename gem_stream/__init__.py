"""A streaming, event-sourced Dota 2 replay processor."""

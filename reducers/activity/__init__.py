"""Orders, pings and pauses."""

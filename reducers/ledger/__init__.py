"""Gold, experience and creep score by minute."""

"""Each Smoke of Deceit, and what came of it."""

"""A simulated match, and the replay writer."""

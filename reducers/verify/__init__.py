"""Holds what the reducers make of a replay against the replay's other records of it."""

"""Fights by time and place, and OpenDota's teamfights."""

"""Valve's own estimate of who will win."""

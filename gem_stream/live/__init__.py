"""Follows a live source."""

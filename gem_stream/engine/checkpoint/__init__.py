"""Saves every reducer's state with the stream position, and restores them."""

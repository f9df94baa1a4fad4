"""Folds reducers over a stream."""

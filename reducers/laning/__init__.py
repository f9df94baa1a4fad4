"""The laning report."""

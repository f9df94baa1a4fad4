"""The players' figures and items, now or at the end."""

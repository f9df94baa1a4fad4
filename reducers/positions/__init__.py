"""Each hero's position, once a second."""

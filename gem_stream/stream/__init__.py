"""Opens any source as one kind of stream."""

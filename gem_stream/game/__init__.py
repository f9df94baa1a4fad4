"""What the events mean: the view of the game that reducers ask, at any step of a batch."""

"""Small reducers for what only OpenDota's document needs."""

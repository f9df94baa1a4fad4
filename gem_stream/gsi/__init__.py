"""Game State Integration: the state that the game's own client posts, as a stream and back."""

"""What the viewer shows of each hero, second by second, and the score."""

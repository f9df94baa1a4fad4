"""What each player bought."""

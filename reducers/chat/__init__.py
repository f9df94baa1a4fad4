"""What the players wrote."""

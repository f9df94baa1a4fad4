"""What each hero held, and when."""

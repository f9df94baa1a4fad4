"""Gold and experience by their reasons."""

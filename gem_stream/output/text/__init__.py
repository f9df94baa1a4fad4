"""Results as plain lines for a person, 80 columns wide. Each line is safe for a terminal."""

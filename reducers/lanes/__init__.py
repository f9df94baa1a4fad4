"""Where each hero laned, by OpenDota's rule and by zones."""

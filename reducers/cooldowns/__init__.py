"""When each spell and item could not be used."""

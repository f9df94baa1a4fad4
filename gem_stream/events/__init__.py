"""The event types, and selections of them."""

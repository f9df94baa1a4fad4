"""Tables to pictures. Charts know tables by name and column, and no reducer."""

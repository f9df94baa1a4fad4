"""A team or a player over many matches. It has no reducer: it reads the others' tables."""

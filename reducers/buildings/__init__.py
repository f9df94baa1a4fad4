"""Which towers, barracks and Ancients stand."""

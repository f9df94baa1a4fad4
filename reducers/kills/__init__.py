"""Each hero's death, and each buyback."""

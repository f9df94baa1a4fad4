"""Each player's health, mana, gold, items and buyback, second by second."""

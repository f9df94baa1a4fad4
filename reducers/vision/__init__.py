"""When the enemy saw each hero."""

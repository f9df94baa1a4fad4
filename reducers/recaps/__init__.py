"""What killed each hero."""

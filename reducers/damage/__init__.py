"""Damage and healing, summed up."""

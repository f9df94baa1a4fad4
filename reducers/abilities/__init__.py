"""Skill builds, and the spells and items used."""

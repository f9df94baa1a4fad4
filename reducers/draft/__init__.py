"""Picks and bans."""

"""Bytes to frames: files, growing files, pipes and broadcasts."""

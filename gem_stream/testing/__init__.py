"""Tools for testing a reducer: scripted events, and a check of the laws."""

from gem_stream.testing.laws import LawError, check_laws
from gem_stream.testing.script import Script

__all__ = ["LawError", "Script", "check_laws"]

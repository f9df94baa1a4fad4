"""Tools for testing a reducer: events built by hand, and a check of the laws."""

from gem_stream.testing.laws import LawError, check_laws
from gem_stream.testing.script import Script

__all__ = ["LawError", "Script", "check_laws"]

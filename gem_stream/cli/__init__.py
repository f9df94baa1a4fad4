"""The command line: one module a command."""

from gem_stream.cli.app import main

__all__ = ["main"]

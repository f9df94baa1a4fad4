"""An installed package has its bytecode. A checkout may have none, and be told to write none."""

import compileall
from pathlib import Path


def compile_sources():
    """Else each new process would spend a third of a second on it."""
    for folder in "gem_stream", "reducers":
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)

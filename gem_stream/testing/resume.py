"""Finishes runs from their checkpoints. `main` is the new process of the fourth law."""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gem_stream.engine.analyze import run_over
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.testing.evidence import Answer, answer_of

CANNOT_LOAD = 3  # an exit code


def finish(reducers: Sequence[Foldable[Any]], log: Path, checkpoints: list[Path]) -> list[Answer]:
    runs = [Run.resume(each, reducers) for each in checkpoints]
    for run in runs:
        run.trust_saved_states()
    return [answer_of(run_over(log, run)) for run in runs]


def main(job: str, answers: str) -> None:
    """Runs the job that the parent pickled a moment ago, in a folder of its own."""
    try:
        arguments = pickle.loads(Path(job).read_bytes())
    except (ImportError, AttributeError):
        sys.exit(CANNOT_LOAD)
    Path(answers).write_bytes(pickle.dumps(finish(*arguments)))

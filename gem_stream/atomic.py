"""Writes a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """A hidden path to write to. If the block ends well, that file takes the place of `path`.

    drafts: a folder on the same disk to write in, if not that of `path`.
    """
    draft = (drafts or path.parent) / f".{path.name}.{os.urandom(4).hex()}.part"
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):  # name the file that the user knows
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)

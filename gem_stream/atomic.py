"""Writes a file so that it appears whole or not at all, in a folder that is made if missing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gem_stream.errors import UsageError


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be made because a file is in the way."""
    nearest = next(filter(os.path.lexists, (folder, *folder.absolute().parents)), None)
    if nearest and not nearest.is_dir():
        raise UsageError(f"{nearest} is a file, where the output needs a folder")


def make_folder(folder: Path) -> None:
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)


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

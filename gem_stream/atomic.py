"""Paths that a user names, and files that appear whole or not at all."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gem_stream.errors import UsageError


def expand_home(given: str | os.PathLike[str]) -> Path:
    """`~` and `~user` are home folders, but `~x.dem` is a file if there is one."""
    path = Path(given)
    if path.parts and path.parts[0] != "~" and os.path.lexists(path.parts[0]):
        return path
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for an unknown user)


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
    with _draft_of(path, drafts) as draft:
        yield draft
        draft.replace(path)


def replace_together(writers: Mapping[Path, Callable[[Path], None]]) -> None:
    """Have each writer make its file. If any step fails, all the older files stay as they were.

    The older files all leave before a new one comes, so not even a kill leaves some of each. The
    last path is the first to leave and the last to come: if it is there, the set is whole.
    """
    drafts, older = {}, {}
    with ExitStack() as cleanup:
        for path, write in writers.items():
            drafts[path] = cleanup.enter_context(_draft_of(path))
            write(drafts[path])
        with ExitStack() as undo:
            for path in filter(Path.is_file, reversed(drafts)):
                older[path] = path.replace(drafts[path].with_suffix(".old"))
                undo.callback(older[path].replace, path)
            for path, draft in drafts.items():
                draft.replace(path)
                undo.callback(path.unlink)
            undo.pop_all()
    for file in older.values():
        with suppress(OSError):  # the new files are whole, and this one is hidden
            file.unlink()


@contextmanager
def _draft_of(path: Path, folder: Path | None = None) -> Iterator[Path]:
    draft = (folder or path.parent) / f".{path.name}.{os.urandom(4).hex()}.part"
    try:
        yield draft
    except OSError as error:
        if error.filename in (None, str(draft)):  # name the file that the user knows
            error.filename = str(path)
        if error.filename == str(path):
            error.filename2 = None
        raise
    finally:
        draft.unlink(missing_ok=True)

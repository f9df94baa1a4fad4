"""Paths that a user names, and files that appear whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gem_stream.errors import UsageError

_DRAFT_NAME_CHARS = 40  # of the file's own name, which may be as long as the system allows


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

    The older file's permissions are kept, and a link is followed. Nothing is checked here:
    `targets.py` says what an output may replace.

    drafts: a folder on the same disk to write in, if not that of `path`.
    """
    if path.is_symlink():
        path, drafts = _behind_link(path), None
    with _draft_of(path, drafts) as draft:
        yield draft
        _keep_mode(path, draft)
        draft.replace(path)


def replace_together(writers: Mapping[Path, Callable[[Path], None]]) -> None:
    """Have each writer make its file. If any step fails, all the older files stay as they were.

    The older files all leave before a new one comes, so not even a kill leaves some of each. The
    last path is the first to leave and the last to come: if it is there, the set is whole.
    """
    drafts, older = {}, {}
    with ExitStack() as cleanup:
        for path, write in zip(map(_behind_link, writers), writers.values(), strict=True):
            drafts[path] = cleanup.enter_context(_draft_of(path))
            write(drafts[path])
            _keep_mode(path, drafts[path])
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
def naming(path: Path, instead_of: Path | None = None) -> Iterator[None]:
    """Put `path` into an OSError that names no file, or that names the file `instead_of`."""
    try:
        yield
    except OSError as error:
        if error.filename in (None, instead_of and str(instead_of)):
            error.filename = str(path)
        if error.filename == str(path):
            error.filename2 = None
        raise


def _behind_link(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _keep_mode(path: Path, draft: Path) -> None:
    with suppress(OSError):  # there is no older file, or the file system has no permissions
        shutil.copymode(path, draft)


@contextmanager
def _draft_of(path: Path, folder: Path | None = None) -> Iterator[Path]:
    name = f".{path.name[:_DRAFT_NAME_CHARS]}.{os.urandom(4).hex()}.part"
    draft = (folder or path.parent) / name
    try:
        with naming(path, instead_of=draft):
            if path.exists():
                draft.touch(0o600)  # the older file may be private
            yield draft
    finally:
        draft.unlink(missing_ok=True)

"""The inputs of a batch: the files that folders and patterns name, and what became of each."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from gem_stream.atomic import expand_home
from gem_stream.errors import SourceError
from gem_stream.log.framing import MAGIC as LOG_MAGIC
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.sources.match_ids import how_to_fetch, match_id_in
from gem_stream.stream.opening import Location
from gem_stream.wire.ids import MAGIC as REPLAY_MAGIC

_NAMED_LIKE_A_MATCH = re.compile(r"\.(dem|gemlog)(\.(bz2|gz|zstd?|xz|lz4|zip|7z|rar))?$", re.I)

Status = Literal["written", "partial", "duplicate", "failed"]


class Outcome(msgspec.Struct, frozen=True):
    """A row for each input of a batch, of this run and of earlier ones.

    path: the replay or log.
    status: `written` if its rows are stored. `partial` if it is cut short or damaged, and its rows
        are stored as far as it goes. `duplicate` if all the match's tables are from other copies.
        `failed` if it cannot be read, a reducer raised an exception, it killed a worker twice, or
        the batch was stopped before it had finished with it.
    match_id, match_key: those of the rows that hold its match, whichever copy they came from.
    problem: why it failed or is partial.
    warnings: why some of its figures are null, one a line.
    """

    path: str
    status: Status
    match_id: int | None
    match_key: str | None
    problem: str | None
    warnings: str | None


@dataclass
class Inputs:
    files: list[Path] = field(default_factory=list)  # absolute, in the order given, each once
    passed_over: list[Path] = field(default_factory=list)  # in a folder, but no replay or log


def find_inputs(paths: Iterable[Location]) -> Inputs:
    """The files that these paths name. A path that yields none stays, to be reported as failed.

    A file that is named outright counts whatever its name. In a folder or a pattern, a file counts
    if it holds a replay or a log, or is named like one. Links are followed.
    """
    is_wanted: dict[Path, bool] = {}
    for given in paths:
        path = expand_home(given)
        # Parquet files may be this very batch's output, and many.
        found = {
            file: _looks_like_a_match(file)
            for file in _files_named_by(path)
            if file.suffix != ".parquet"
        }
        if not any(found.values()):
            found[path] = True
        for file, verdict in found.items():
            file = Path(os.path.realpath(file))
            is_wanted[file] = verdict or is_wanted.get(file, False)
    inputs = Inputs()
    for file, verdict in is_wanted.items():
        (inputs.files if verdict else inputs.passed_over).append(file)
    return inputs


def folders_named_by(given: Location) -> list[Path]:
    """Each folder that a path or a pattern names, and those inside it."""
    path = expand_home(given)
    tops = [path] if os.path.lexists(path) else _matches(path)
    return [Path(folder) for top in tops for folder in _folders_under(top)]


def why_no_file(path: Path) -> str | None:
    """For an input that is not a file to read."""
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder that is barred)
        return None
    if os.path.isdir(path):  # noqa: PTH112
        return "the folder holds no replay or log"
    if {"http:", "https:"}.intersection(path.parts):
        return "a batch reads files, not URLs: download the replay, or record the broadcast"
    if match_id := match_id_in(path.name):
        return f"there is no such file: {how_to_fetch(match_id)}"
    return "no replay or log matches it" if glob.has_magic(str(path)) else "there is no such file"


def without_name(problem: str, name: str) -> str:
    """An error names its source, which would be said twice in a list of sources."""
    if problem.startswith(f"{name} "):
        return f"the source{problem.removeprefix(name)}"
    return problem.removeprefix(f"{name}: ")


def _files_named_by(path: Path) -> list[Path]:
    """Patterns are expanded here, as Windows shells leave them alone. Hidden files are left out."""
    if os.path.isdir(path):  # noqa: PTH112
        found = _matches(Path(glob.escape(str(path)), "**", "*"))
        return [each for each in found if why_no_file(each) is None]
    if os.path.lexists(path):
        return []
    return [
        file
        for match in _matches(path)
        for file in (_files_named_by(match) if why_no_file(match) else [match])
    ]


def _matches(pattern: Path) -> list[Path]:
    """As `glob` gives them, but `**` enters each folder once, however many links lead to it."""
    if "**" not in pattern.parts:
        return sorted(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
    at = pattern.parts.index("**")
    tops = _matches(Path(*pattern.parts[:at])) if at else [Path()]
    rest = pattern.parts[at + 1 :] or ("*",)
    folders = (glob.escape(folder) for top in tops for folder in _folders_under(top))
    return sorted({match for folder in folders for match in _matches(Path(folder, *rest))})


def _folders_under(top: Path) -> Iterator[str]:
    entered = set()
    for folder, inside, _ in os.walk(top, followlinks=True):
        is_new = (real := os.path.realpath(folder)) not in entered
        entered.add(real)
        inside[:] = sorted(name for name in inside if is_new and not name.startswith("."))
        if is_new:
            yield folder


def _looks_like_a_match(file: Path) -> bool:
    """A file that is named like a replay counts whatever it holds: its owner should hear of it."""
    return bool(_NAMED_LIKE_A_MATCH.search(file.name)) or _holds_a_match(file)


def _holds_a_match(file: Path) -> bool:
    try:
        return Content(StoredFile(file)).head.startswith((REPLAY_MAGIC, LOG_MAGIC))
    except SourceError:
        return False

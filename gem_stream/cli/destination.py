"""Where a command's rows go, and in which format: for `events`, `state` and `sql`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from gem_stream.atomic import check_folder, expand_home, make_folder, replacing
from gem_stream.cli.console import has_reader_left
from gem_stream.errors import UsageError
from gem_stream.extras import require

if TYPE_CHECKING:
    from gem_stream.engine.table import Table

EVENT_FORMATS = "json", "csv", "parquet"
_FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".parquet": "parquet",
}
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".tsv", ".arrow", ".feather", ".gz", ".zst", ".zip"}

FileOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write this file, and print nothing."),
]


def format_option(formats: Sequence[str]) -> Any:
    """For `Annotated[str | None, format_option(...)]`."""
    meaning = f"By default, what the name of -o ends in, or else {formats[0]}."
    return typer.Option("--format", metavar="|".join(formats), help=meaning)


class Destination:
    """It refuses at once what would fail after the match has been read."""

    def __init__(self, file: Path | None, format: str | None, formats: Sequence[str]) -> None:
        self._file = None if file is None or str(file) == "-" else expand_home(file)
        suffix = self._file.suffix.lower() if self._file else ""
        if suffix in _OTHER_FORMATS:
            raise UsageError(
                f"a {suffix} file cannot be written: end it in .csv, .parquet or .json"
            )
        implied = _FORMAT_OF_SUFFIX.get(suffix)
        self.format = format.lower() if format else implied if implied in formats else formats[0]
        if self.format not in formats:
            raise UsageError(f"--format is one of {', '.join(formats)}, not {format!r}")
        if self.format == "parquet":
            if self._file is None:
                raise UsageError("--format parquet writes a file: add -o FILE.parquet")
            require("pyarrow.parquet", "tables", "Parquet")
        if self._file:
            _check_file(self._file)

    @property
    def is_terminal(self) -> bool:
        return self._file is None and sys.stdout.isatty()

    def write(self, pieces: Iterable[bytes]) -> None:
        """Each is flushed, so that a reader of a live source's events gets them as they come."""
        with self._opened() as file:
            for piece in pieces:
                file.write(piece)
                file.flush()
                if has_reader_left():
                    break

    def write_table(self, pieces: "Iterable[Table]") -> None:
        """As JSON Lines, CSV or Parquet, a piece at a time. There is at least one."""
        from gem_stream.output.files import csv_pieces, write_parquet
        from gem_stream.output.json_lines import row_lines

        if self.format == "parquet":
            with self._opened() as file:
                write_parquet(pieces, file)
        else:
            self.write(csv_pieces(pieces) if self.format == "csv" else map(row_lines, pieces))

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        """A file appears whole or not at all."""
        if self._file is None:
            yield sys.stdout.buffer
        elif self._file.exists() and not self._file.is_file():  # a named pipe or a device
            with self._file.open("wb") as file:
                yield file
        else:
            make_folder(self._file.parent)
            with replacing(self._file.resolve()) as draft, draft.open("wb") as file:
                yield file


def _check_file(file: Path) -> None:
    from gem_stream.many.inputs import holds_a_match

    check_folder(file.parent)
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file, as in -o {file / 'rows.csv'}")
    if file.is_file() and holds_a_match(file):  # a shell turns `-o *.dem` into a replay's name
        raise UsageError(f"{file} is a replay or an event log, so it is not replaced")

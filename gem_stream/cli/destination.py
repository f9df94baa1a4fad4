"""Where a command's rows go, and in which format: for `events`, `state` and `sql`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gem_stream.cli.console import has_reader_left
from gem_stream.errors import UsageError
from gem_stream.extras import require
from gem_stream.targets import FileKind, Target

if TYPE_CHECKING:
    from gem_stream.tables.table import Table

EVENT_FORMATS = "json", "csv", "parquet"
_FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".parquet": "parquet",
}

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

    def __init__(
        self,
        file: Path | None,
        format: str | None,
        formats: Sequence[str],
        force: bool = False,
        sources: Iterable[str] = (),
    ) -> None:
        self._target = Target(file or "-", FileKind.PLAIN, force, sources)
        implied = _FORMAT_OF_SUFFIX.get(self._target.path.suffix.lower())
        self.format = format.lower() if format else implied if implied in formats else formats[0]
        if self.format not in formats:
            raise UsageError(f"--format is one of {', '.join(formats)}, not {format!r}")
        if self.format == "parquet":
            if str(self._target.path) == "-":
                raise UsageError("--format parquet writes a file: add -o FILE.parquet")
            require("pyarrow.parquet", "tables", "Parquet")

    @property
    def is_terminal(self) -> bool:
        return self._target.is_standard_output and sys.stdout.isatty()

    def write(self, pieces: Iterable[bytes]) -> None:
        """Each is flushed, so that a reader of a live source's events gets them as they come."""
        with self._target.open() as file:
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
            with self._target.open() as file:
                write_parquet(pieces, file)
        else:
            self.write(csv_pieces(pieces) if self.format == "csv" else map(row_lines, pieces))

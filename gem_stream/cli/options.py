"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from gem_stream.engine.registry import DEFAULT_REDUCERS
from gem_stream.errors import UsageError
from gem_stream.game_time import parse_time


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def time_option(name: str, meaning: str) -> Any:
    """For `Annotated[float | None, time_option(...)]`: a game time, in seconds from the horn."""
    text = f"{meaning}: 6:00, 360 or -1:30 from the horn. What happens at that time is included."
    return typer.Option(name, metavar="TIME", parser=_time, help=text)


def _time(text: str) -> float:
    try:
        return parse_time(text)
    except UsageError as error:
        raise typer.BadParameter(str(error)) from None


SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A replay (plain, bzip2, zstd or gzip), an event log, a broadcast's URL, "
        "gsi:[PORT] for the game's own client, or - for standard input.",
    ),
]
ReducerOption = Annotated[
    list[str] | None,
    typer.Option(
        "--reducer",
        "-r",
        metavar="R",
        help="A name that `gem-stream tables` lists, such as kills; all; or your own, as "
        "file.py:Class or package.module:Class. Repeat it for several. "
        f"Default: {', '.join(DEFAULT_REDUCERS)}; for a report, all.",
    ),
]
ClassOption = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="GLOB",
        help="Only these classes, such as 'CDOTA_Unit_Hero_*'. A pattern takes *, ? and [0-4], "
        "and letter case counts. Quote it, and repeat it for several.",
    ),
]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="GLOB", help="Only these fields, such as 'm_vecDataTeam.*.m_iNetWorth'."
    ),
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that would otherwise be refused.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="For people, or for programs.")]
UntilOption = Annotated[float | None, time_option("--until", "Stop reading at this game time")]

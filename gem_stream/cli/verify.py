"""`gem-stream verify`"""

import json
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from gem_stream.atomic import expand_home
from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import Format, FormatOption, SourceArgument
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import UsageError
from gem_stream.limits import MAX_BODY_BYTES, MIB
from gem_stream.output.safe import printable
from gem_stream.targets import FileKind, kind_of

_STATUSES = "agrees", "differs", "unexpected", "unchecked"
_WIDTH, _STATUS_WIDTH, _NAME_WIDTH = 100, 11, 15


def verify(
    source: SourceArgument,
    against: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Also compare with OpenDota's document of it."),
    ] = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Check our figures against the replay's own, and against OpenDota's.

    A replay holds most facts twice. `gem-stream tables verify` explains each check.

    \b
      agrees      The two records are equal.
      differs     They should be, and are not: the replay is damaged or misread.
      unexpected  They are not, but we only guess that the game keeps them equal.
      unchecked   The source lacks one of the two.

    The exit code is 4 if a check differs. Please report one that differs or is unexpected: the
    output has no player's name, id or chat. The JSON has checks, each with name, status and detail,
    and then version, build, game_build and simulated.

    The file of --against may come from OpenDota's API or straight from its parser, as UTF-8 or
    UTF-16. One of another match is refused.
    """
    from importlib.metadata import version

    from gem_stream.engine.analyze import run_over
    from gem_stream.reducers import Verify
    from gem_stream.stream import stream
    from gem_stream.stream.log_origin import checking_every_byte

    composition, their_id = _checking_against(against) if against else (Verify(), None)
    opened = stream.Stream(checking_every_byte(stream.open(source).origin))
    with progress_bar("Reading", opened.origin.progress):
        analysis = run_over(opened, [composition])
    if their_id and analysis.match.match_id not in (None, their_id):
        raise UsageError(
            f"{against} is of match {their_id!r:.20}, but the source of {analysis.match.match_id}: "
            f"give {analysis.match.match_id}.opendota.json, which `gem-stream fetch` saves"
        )
    header = analysis.match.header
    report: dict[str, Any] = {
        "checks": list(analysis.results[0]),
        "version": version("gem-stream"),
        "build": header.build,
        "game_build": header.game_build,
        "simulated": header.simulated,
    }
    if format is Format.JSON:
        write_json(report)
    else:
        write_lines(_lines(**report))
    statuses, warnings = {check["status"] for check in report["checks"]}, []
    if "unexpected" in statuses:
        warnings.append(
            "what is unexpected need not be misread, as a guess of ours about the game may be "
            "wrong. Please report it all the same"
        )
    if against and kind_of(expand_home(against)) is FileKind.JSON:
        warnings.append(
            f"{against} is not from OpenDota's API: if gem-stream wrote it, it proves nothing"
        )
    finish(warnings, complete="differs" not in statuses)


def _checking_against(path: Path) -> tuple[Any, Any]:
    """`Verify` with the document at `path`, and the id of the document's match."""
    from gem_stream.reducers import Verify

    remedy = "Give the ID.opendota.json that `gem-stream fetch` saves"
    try:
        with expand_home(path).open("rb") as file:
            data = file.read(MAX_BODY_BYTES + 1)
        if len(data) > MAX_BODY_BYTES:
            raise UsageError(f"it is over {MAX_BODY_BYTES // MIB} MiB, which no document is")
        document = json.loads(data)
        return Verify(document or {}), document.get("match_id")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. {remedy}") from None
    except UsageError as error:
        raise UsageError(f"cannot use {path}: {error}. {remedy}") from None
    except (ValueError, RecursionError):
        raise UsageError(f"cannot use {path}: it is not JSON, or is cut short. {remedy}") from None


def _lines(
    checks: list[dict[str, str]],
    version: str,
    build: int | None,
    game_build: int | None,
    simulated: bool,
) -> Iterator[str]:
    builds = f"build {build or 'unknown'}, game build {game_build or 'unknown'}"
    yield from (f"gem-stream {version}, {builds}{', simulated' * simulated}", "")
    width = min(shutil.get_terminal_size().columns, _WIDTH) if sys.stdout.isatty() else _WIDTH
    for check in checks:
        status = check["status"].upper() if check["status"] == "differs" else check["status"]
        start = f"{status:{_STATUS_WIDTH}}{check['name']:{_NAME_WIDTH}}  "
        yield from textwrap.wrap(
            printable(check["detail"]),
            width,
            initial_indent=start,
            subsequent_indent=" " * (_STATUS_WIDTH + _NAME_WIDTH + 2),
            break_long_words=False,
            break_on_hyphens=False,
        )
    counts = Counter(check["status"] for check in checks)
    yield from ("", "Checks: " + ", ".join(f"{status} {counts[status]}" for status in _STATUSES))

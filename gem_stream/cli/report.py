"""`gem-stream report`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gem_stream.cli.console import say, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, ReducerOption
from gem_stream.cli.progress import progress_bar
from gem_stream.engine.registry import ALL
from gem_stream.errors import SourceError
from gem_stream.extras import require
from gem_stream.output.safe import printable
from gem_stream.targets import FileKind, Target

if TYPE_CHECKING:
    from gem_stream.engine.reducer import Foldable
    from gem_stream.many.gathering import Gathering


def report(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Replays, event logs, folders or patterns of them, a broadcast's URL, or -.",
        ),
    ],
    page: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    reducers: ReducerOption = None,
    force: ForceOption = False,
) -> None:
    """Draw a match, or several, on one HTML page that works offline."""
    for library in "matplotlib", "jinja2":
        require(library, "charts", "the report")
    target = Target(page, FileKind.PAGE, force, sources)
    from gem_stream.engine.loading import load_reducers
    from gem_stream.output.report.page import Entry, render

    loaded = load_reducers(reducers or [ALL])
    gathered = _gather(sources, loaded)
    entries = [Entry(_short(name), analysis) for name, analysis in gathered.matches()]
    failures = [f"{_short(name)}: {problem}" for name, problem in gathered.failures]
    with progress_bar("Drawing", lambda: None):
        html = render(entries, loaded, gathered.rows_of, failures)
    with target.open() as file:
        file.write(html.encode())
    if not target.is_stream:
        write_lines([printable(str(target.path))])
    warnings = [
        f"{entry.source}: {warning}" if len(entries) > 1 else warning
        for entry in entries
        for warning in entry.analysis.warnings
    ]
    finish(warnings, complete=not failures and all(e.analysis.match.complete for e in entries))


def _gather(sources: list[str], reducers: "list[Foldable[Any]]") -> "Gathering":
    from gem_stream.many.gathering import Gathering

    gathering = Gathering(sources)
    with progress_bar("Reading", gathering.progress):
        gathering.read(reducers)
    if not gathering.matches() and len(gathering.failures) == 1:
        raise SourceError(": ".join(gathering.failures[0]))
    for name, problem in gathering.failures:
        say(f"error: {name}: {problem}")
    if not gathering.matches():
        raise SourceError("no source could be read, so there is no report")
    for name in gathering.duplicates:
        say(f"{name} is a copy of another source's match, which is counted once")
    return gathering


def _short(name: str) -> str:
    """A page is for sharing, so it names a file without its folders."""
    return Path(name).name if Path(name).is_absolute() else name

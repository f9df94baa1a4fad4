"""`gem-stream report`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from gem_stream.cli.console import say, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, ReducerOption
from gem_stream.cli.progress import progress_bar
from gem_stream.engine.registry import ALL
from gem_stream.errors import SourceError, UsageError
from gem_stream.extras import require
from gem_stream.output.safe import printable
from gem_stream.targets import FileKind, Target

if TYPE_CHECKING:
    from gem_stream.engine.reducer import Foldable
    from gem_stream.many.gathering import Gathering


class _Page(NamedTuple):
    html: str
    warnings: list[str]
    is_complete: bool


def report(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Replays, event logs, folders or patterns of them, a broadcast's URL, or -. "
            "Scouting takes a batch's folder too, but no URL or -.",
        ),
    ],
    page: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    reducers: ReducerOption = None,
    team: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_ID", help="Scout this team."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME_OR_ID", help="Scout this player.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Draw matches, or scout a team or a player, on one HTML page that works offline.

    The page has the scoreboard, the draft, the lead, the win chance, the match's story, objectives,
    item timings, maps of wards, deaths and fights, each lane, and the smokes. A click opens the
    skill builds, death recaps, heat maps, runes and camps, damage, farm routes, income, activity
    and chat. All of them print. --reducer picks sections, or adds your own. It needs the extra
    `charts`, and shows icons once you have run `gem-stream art`.

    A figure that the source lacks is left out, and a box says why. A cut or damaged match is drawn
    as far as it goes, and gives exit code 4. With several matches, the page opens with a list and a
    summary of all, and the first 12 have charts of their own. Copies of one match count once.

    --team and --player sum up many matches: the record, the bans and picks by phase, each player's
    heroes and item timings, the lanes at 6:00 and 10:00, wards, smokes and Roshans. Times, gold and
    leads are medians. A partial match counts only in the bans and picks. To scout several teams,
    run `batch -r all` once and give its folder. If that lacks a table, the exit code is 4.

    Give a team's id, an account id or a Steam id; or a name, or whole words of one, in any letter
    case. If it fits nobody or several, the choices are listed. Public matches have no teams.
    """
    for library in "matplotlib", "jinja2":
        require(library, "charts", "the report")
    if (team is not None) + (player is not None) + bool(reducers) > 1:
        raise UsageError("give only one of --team, --player and --reducer")
    target = Target(page, FileKind.PAGE, force, sources)
    if (wanted := player if team is None else team) is None:
        html, warnings, is_complete = _review(sources, reducers)
    else:
        html, warnings, is_complete = _scout(sources, wanted, is_player=team is None)
    with target.open() as file:
        file.write(html.encode())
    if not target.is_stream:
        write_lines([printable(str(target.path))])
    finish(warnings, complete=is_complete)


def _scout(sources: list[str], wanted: str, is_player: bool) -> _Page:
    require("pyarrow", "tables", "scouting")
    from gem_stream.output.report.page import render_digest
    from gem_stream.queries.folders import BestCopies
    from gem_stream.queries.sources import Sources
    from gem_stream.reducers.scouting import report as scouting
    from gem_stream.reducers.scouting.subject import find

    given = Sources(sources)
    with TemporaryDirectory(prefix="gem-stream-") as scratch:
        with progress_bar("Reading", given.progress):
            stored = given.compute(scouting.TABLES, Path(scratch)) or BestCopies(given.folders)
        said = given.report(stored, scouting.TABLES, f"`-r {ALL}`")
        for problem in said.problems:
            say(problem)
        subject = find(stored.matches(), wanted, is_player)
        caveats = list(scouting.caveats(subject))
        if failed := [_short(e.path) for e in stored.contents.outcomes() if e.status == "failed"]:
            caveats.append(("Left out, as they could not be read", ", ".join(failed)))
        parts = scouting.facts(subject), caveats, scouting.sections(subject)
        with progress_bar("Drawing", lambda: None):
            return _Page(render_digest(subject.name, *parts), said.warnings, not said.problems)


def _review(sources: list[str], reducers: list[str] | None) -> _Page:
    from gem_stream.engine.loading import load_reducers
    from gem_stream.output.report.page import Entry, render

    loaded = load_reducers(reducers or [ALL])
    gathered = _gather(sources, loaded)
    entries = [Entry(_short(name), analysis) for name, analysis in gathered.matches()]
    failures = [f"{_short(name)}: {problem}" for name, problem in gathered.failures]
    with progress_bar("Drawing", lambda: None):
        html = render(entries, loaded, gathered.rows_of, failures)
    warnings = [
        f"{entry.source}: {warning}" if len(entries) > 1 else warning
        for entry in entries
        for warning in entry.shortcomings
    ]
    return _Page(html, warnings, not failures and all(e.analysis.match.complete for e in entries))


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

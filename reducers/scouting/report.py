"""The scouting report: what it reads, and its sections in order."""

from collections.abc import Iterator

from gem_stream.views import Section

from .draft import draft_sections
from .lanes import lanes_section
from .players import players_section
from .results import matches_section, record_section
from .smokes_and_roshan import roshan_section, smokes_section
from .subject import Subject, whole
from .wards import ward_sections
from .words import basis

TABLES = {
    *("players", "draft", "roles", "scoreboard", "purchases", "hero_lanes", "lane_table", "ledger"),
    *("wards", "landmarks", "smokes", "objectives"),
}


def facts(subject: Subject) -> Iterator[str]:
    """For the line under the title."""
    yield f"Scouted in {basis(subject.games)}"
    if subject.id:
        yield f"{'account' if subject.is_player else 'team'} id {subject.id}"
    if former := subject.names[1:]:
        yield f"also called {', '.join(former)}"
    yield "times, gold and leads are medians"


def caveats(subject: Subject) -> Iterator[tuple[str, str]]:
    """What a reader must know first: a few words, and the rest."""
    games = subject.games
    if simulated := sum(game.match["simulated"] for game in games):
        yield "Simulated data", f"{simulated} of {basis(games)}. Nobody played them."
    if partial := len(games) - len(whole(games)):
        yield (
            "Partial data",
            f"{partial} of {basis(games)}: cut short, damaged or recorded late. These count only "
            "among the bans and picks, and only if their whole draft is there.",
        )


def sections(subject: Subject) -> Iterator[Section]:
    yield record_section(subject)
    if subject.is_player:
        yield players_section(subject)
    yield from draft_sections(subject)
    if not subject.is_player:
        yield players_section(subject)
    yield lanes_section(subject)
    yield from ward_sections(subject)
    yield smokes_section(subject)
    yield roshan_section(subject)
    yield matches_section(subject)

"""Bans and picks by phase, for and against."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Grid, Pictured, Section

from ..view_helpers import Row
from .subject import Game, Subject
from .words import basis, headings, record

_MOST_HEROES, _OF_A_PHASE = 8, 3  # shown: the most chosen in all, and in each phase


def draft_sections(subject: Subject) -> Iterator[Section]:
    whose = "The team's" if subject.is_player else "Their"
    for kind, is_pick in ("bans", False), ("picks", True):
        yield Section(
            kind.title(),
            f"How often each hero was chosen in each phase, and {whose.lower()} record then. "
            "A phase is one run of bans, or of picks.",
            _panel(f"{whose} {kind}", subject.games, is_pick, is_own=True),
            _panel(f"{kind.title()} against them", subject.games, is_pick, is_own=False),
        )


def has_first_pick(game: Game) -> bool | None:
    """None unless the sides took turns to pick."""
    if not _choices(game, is_pick=False) or not (picks := _choices(game, is_pick=True)):
        return None
    return bool(picks[0]["side"] == game.side)


def _choices(game: Game, is_pick: bool) -> list[Row]:
    """All the picks or all the bans. There are none unless each has its side and its phase."""
    rows = game.rows("draft", is_pick=is_pick)
    is_over = len(game.rows("draft", is_pick=True)) == gs.SLOTS
    return rows if is_over and all(row["side"] and row["phase"] for row in rows) else []


def _panel(title: str, games: list[Game], is_pick: bool, is_own: bool) -> Section:
    drafts = {game: found for game in games if (found := _choices(game, is_pick))}
    if not drafts:
        return Section(title, "No match shows each side's choices in order.")
    chosen = [
        (Pictured(row["hero"] or (None, f"Hero {row['hero_id']}")), row["phase"], game.has_won)
        for game, choices in drafts.items()
        for row in choices
        if (row["side"] == game.side) == is_own
    ]
    chosen.sort(key=lambda each: (each[1], each[0]))  # an earlier phase wins a tie
    totals = Counter(name for name, _, _ in chosen)
    phases = {at: Counter(n for n, phase, _ in chosen if phase == at) for _, at, _ in chosen}
    shown = {name for name, _ in totals.most_common(_MOST_HEROES)}
    shown |= {
        n for own in phases.values() for n, times in own.most_common(_OF_A_PHASE) if times > 1
    }
    rows = [
        [
            name,
            *(own[name] or "" for own in phases.values()),
            times,
            record(has_won for other, _, has_won in chosen if other == name),
        ]
        for name, times in totals.most_common()
        if name in shown
    ]
    titles = headings(*(f"Phase\N{NO-BREAK SPACE}{n}" for n in phases), "All", "Record")
    rest = [times for name, times in totals.items() if name not in shown]
    most = f"{max(rest)} times" if max(rest, default=0) > 1 else "once"
    more = f"And {len(rest)} more, none more than {most}." if rest else ""
    return Section(f"{title}, in {basis(drafts)}", Grid(titles, rows), more)

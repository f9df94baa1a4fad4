"""Bans and picks by phase, for and against."""

from collections import defaultdict
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Grid, Section, hero

from ..view_helpers import Row
from .subject import Game, Subject
from .words import basis, count, headings, record

_MOST_HEROES = 10


def draft_sections(subject: Subject) -> Iterator[Section]:
    whose = "The team's" if subject.is_player else "Their"
    for kind, is_pick in ("bans", False), ("picks", True):
        yield Section(
            kind.title(),
            f"How often each hero was chosen in each phase, and {whose.lower()} record then.",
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
    chosen: dict[str, list[tuple[int, Game]]] = defaultdict(list)
    for game, choices in drafts.items():
        for row in choices:
            if (row["side"] == game.side) == is_own:
                chosen[hero(row["hero"], f"Hero {row['hero_id']}")].append((row["phase"], game))
    phases = sorted({phase for times in chosen.values() for phase, _ in times})
    ranked = sorted(chosen, key=lambda n: (-len(chosen[n]), sum(p for p, _ in chosen[n]), n))
    rows = [
        [
            name,
            *(sum(at == phase for at, _ in chosen[name]) or "" for phase in phases),
            len(chosen[name]),
            record(game.has_won for _, game in chosen[name]),
        ]
        for name in ranked[:_MOST_HEROES]
    ]
    titles = headings(*(f"Phase\N{NO-BREAK SPACE}{n}" for n in phases), "All", "Record")
    rest = [len(chosen[name]) for name in ranked[_MOST_HEROES:]]
    more = f"{len(rest)} more, each {count(rest[0], 'time')} at most." if rest else ""
    return Section(f"{title}, in {basis(drafts)}", Grid(titles, rows), more)

"""The record, and the list of matches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from gem_stream.views import NULL, Grid, Section, clock, hero, numbers, side

from ..view_helpers import SIDE_KEYS
from .draft import has_first_pick
from .subject import Game, Subject, whole
from .words import NO_MATCH, headings, pair, record, usual_time

_RESULTS = {True: "won", False: "lost", None: NULL}
_LONG_S = 40 * 60
_MOST_OPPONENTS = 8


def record_section(subject: Subject) -> Section:
    games = [game for game in whole(subject.games) if game.has_won is not None]
    if not games:
        return Section("Record", NO_MATCH)
    kinds = {
        "All": games,
        **{f"As {side(key)}": [g for g in games if g.side == key] for key in SIDE_KEYS},
        "With first pick": [game for game in games if has_first_pick(game)],
        "With second pick": [game for game in games if has_first_pick(game) is False],
        f"Ended before {clock(_LONG_S)}": [game for game in games if game.length_s < _LONG_S],
        "Ended later": [game for game in games if game.length_s >= _LONG_S],
    }
    opponents = defaultdict(list)
    for game in games:
        opponents[game.opponent].append(game)
    most_met = sorted(opponents.items(), key=lambda each: -len(each[1]))[:_MOST_OPPONENTS]
    title = "By opponent" + f" (the {len(most_met)} most met)" * (len(most_met) < len(opponents))
    return Section("Record", _records("Overall", kinds), _records(title, dict(most_met)))


def _records(title: str, groups: Mapping[str, list[Game]]) -> Section:
    rows = [
        [name, len(own), record(g.has_won for g in own), usual_time(g.length_s for g in own)]
        for name, own in groups.items()
        if own
    ]
    return Section(title, Grid(headings("Matches", "Won\N{EN DASH}lost", "Length"), rows))


def matches_section(subject: Subject) -> Section:
    games = subject.games
    columns: list[Any] = [
        "Match",
        "Date",
        "Opponent",
        "Side",
        "Result",
        *numbers("Kills", "Length"),
    ]
    rows, notes = [[*_cells(game)] for game in games], [*map(_note, games)]
    grid = Grid(columns, rows, notes=notes, sides=[game.side for game in games])
    return Section("Matches", "The newest first. Dates are in UTC.", grid)


def _cells(game: Game) -> Iterator[str]:
    match = game.match
    kills = match[f"{game.side}_score"], match[f"{game.enemy}_score"]
    yield str(match.get("match_id") or NULL)
    yield (
        f"{datetime.fromtimestamp(s, UTC):%Y\u2011%m\u2011%d}" if (s := match["end_time"]) else NULL
    )
    yield from (game.opponent, side(game.side), _RESULTS[game.has_won])
    yield pair(*kills) if match["over"] and None not in kills else NULL
    yield clock(game.length_s if match["over"] else None)


def _note(game: Game) -> str:
    players = sorted(game.players(), key=lambda each: each.value("roles", "position") or 0)
    heroes = ", ".join(hero(each.value("players", "hero")) for each in players)
    return f"Partial: {game.flaw}. {heroes}" if game.flaw else heroes

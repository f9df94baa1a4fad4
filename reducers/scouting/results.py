"""The record, and the list of matches."""

from collections import defaultdict
from collections.abc import Mapping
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
        f"Ended before {clock(_LONG_S)}": [g for g in games if g.length_s and g.length_s < _LONG_S],
        "Ended later": [g for g in games if g.length_s and g.length_s >= _LONG_S],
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
    columns: list[Any] = ["Opponent", "Side", "Result", *numbers("Kills", "Length")]
    rows, notes = [*map(_cells, games)], [*map(_note, games)]
    grid = Grid(columns, rows, notes=notes, sides=[game.side for game in games])
    return Section("Matches", "The newest first. Dates are in UTC.", grid)


def _cells(game: Game) -> list[str]:
    kills = [game.match[f"{key}_score"] for key in (game.side, game.enemy)]
    score = pair(*kills) if game.match["over"] and None not in kills else NULL
    return [game.opponent, side(game.side), _RESULTS[game.has_won], score, clock(game.length_s)]


def _note(game: Game) -> str:
    players = sorted(game.players(), key=lambda each: each.value("roles", "position") or 0)
    match_id, end_time = game.match["match_id"], game.match["end_time"]
    parts = (
        game.flaw and f"Partial: {game.flaw}",
        match_id and f"Match {match_id}",
        end_time and f"{datetime.fromtimestamp(end_time, UTC):%Y-%m-%d}",
        ", ".join(hero(each.value("players", "hero")) for each in players),
    )
    return " \N{MIDDLE DOT} ".join(filter(None, parts))

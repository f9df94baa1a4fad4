"""Smokes and their outcomes, and who takes Roshan."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from gem_stream.views import Grid, Section

from ..view_helpers import Row
from .stretches import OF_SMOKES
from .subject import Game, Subject, subjects_of, whole
from .words import NO_MATCH, basis, each_match, headings, pair, record, usual_time

_SMOKES_HINT = (
    "A smoke is won if its side has more kills than deaths in the minute after it, lost if it has "
    "fewer, and even otherwise, as when nobody dies."
)


def smokes_section(subject: Subject) -> Section:
    games = [g for g in whole(subject.games, "smokes") if _has_outcomes(g)]
    if not games:
        return Section("Smokes", NO_MATCH)
    titles = headings("Matches", "Smokes", "Won", "Even", "Lost", "Kills\N{EN DASH}deaths")
    own = "With the player in them" if subject.is_player else "Their own"
    panels = [
        Section(title, Grid(titles, [*_smoke_rows(games, smokes_of)]))
        for title, smokes_of in ((own, _own_smokes), ("The opponents'", _enemy_smokes))
    ]
    return Section("Smokes", _SMOKES_HINT, panels)


def _has_outcomes(game: Game) -> bool:
    """A batch of an earlier release has no such columns."""
    return all(row["kills"] is not None for row in game.rows("smokes"))


def _own_smokes(game: Game) -> list[Row]:
    smokes = game.rows("smokes", side=game.side)
    return [row for row in smokes if game.slot in (None, row["slot"], *row["members"])]


def _enemy_smokes(game: Game) -> list[Row]:
    return game.rows("smokes", side=game.enemy)


def _smoke_rows(games: list[Game], smokes_of: Callable[[Game], list[Row]]) -> Iterator[list[Any]]:
    smokes = [row for game in games for row in smokes_of(game)]
    for stretch in OF_SMOKES:
        if reached := stretch.reached(games):
            yield [stretch.name, len(reached), *_outcomes([*filter(stretch.holds, smokes)])]
    yield ["All", len(games), *_outcomes(smokes)]


def _outcomes(smokes: list[Row]) -> list[Any]:
    won = sum(row["kills"] > row["deaths"] for row in smokes)
    lost = sum(row["kills"] < row["deaths"] for row in smokes)
    totals = (sum(row[name] for row in smokes) for name in ("kills", "deaths"))
    return [len(smokes), won, len(smokes) - won - lost, lost, pair(*totals)]


def roshan_section(subject: Subject) -> Section:
    if not (games := whole(subject.games, "objectives")):
        return Section("Roshan", NO_MATCH)
    roshans = {game: game.rows("objectives", kind="roshan") for game in games}
    rows = []
    for title, is_own in ("The team", True), ("The opponents", False):
        sides = {game: game.side if is_own else game.enemy for game in games}
        kills = sum(row["side"] == sides[game] for game in games for row in roshans[game])
        first = [
            game for game in games if roshans[game] and roshans[game][0]["side"] == sides[game]
        ]
        when = usual_time(roshans[game][0]["time_s"] for game in first)
        results = record(game.has_won for game in first)
        rows.append([title, kills, each_match(kills, games), len(first), when, results])
    titles = headings("Roshans", "A match", "First Roshans", "Usual time", "The team's record then")
    untaken = sum(not each for each in roshans.values())
    hint = f"In {basis(games)}." + f" In {untaken} of them nobody killed him." * bool(untaken)
    return Section("Roshan", hint, Grid(titles, rows), _carriers(games))


def _carriers(games: list[Game]) -> str:
    taken = Counter[str]()
    for player in subjects_of(each for game in games for each in game.players()):
        rows = (row for game in player.games for row in game.own("objectives", kind="aegis"))
        taken[player.name] += sum(row["how"] != "denied" for row in rows)
    told = ", ".join(f"{name} ({times})" for name, times in (+taken).most_common())
    return f"The Aegis went to {told}." if told else ""

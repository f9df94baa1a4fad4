"""The lanes at 6:00 and 10:00."""

from collections.abc import Iterator
from typing import Any

from gem_stream.views import Grid, Section, clock

from ..view_helpers import Row
from .subject import Game, Subject, whole
from .words import NO_MATCH, headings, usual

_READINGS_S = 360, 600
_LANES = {
    "Safe lane": {"radiant": "bot", "dire": "top"},
    "Mid": {"radiant": "mid", "dire": "mid"},
    "Off lane": {"radiant": "top", "dire": "bot"},
}
_LEADS = {"net_worth": "Gold", "xp": "XP", "last_hits": "Last hits"}
_OWN = {"net_worth": "Net worth", "xp": "XP", "last_hits": "Last hits", "denies": "Denies"}
_HINT = (
    "Their usual lead over the heroes who stood against them: in net worth, XP and last hits. "
    "Ahead is the number of matches in which they led in net worth."
)


def lanes_section(subject: Subject) -> Section:
    games = whole(subject.games, "hero_lanes", "lane_table")
    titles = headings("Matches", "Ahead", *_LEADS.values())
    readings = {at: [*_lanes(games, at)] for at in _READINGS_S}
    panels = [
        Section(
            f"At {clock(at)}", Grid(titles, [row for row, _ in lanes], notes=[n for _, n in lanes])
        )
        for at, lanes in readings.items()
        if lanes
    ]
    if subject.is_player and (own := [*_own_figures(whole(subject.games))]):
        titles = headings("Matches", *_OWN.values())
        panels.append(Section("The player's own", Grid(titles, own)))
    return Section("Lanes", [_HINT, *panels] if panels else NO_MATCH)


def _lanes(games: list[Game], reading_s: int) -> Iterator[tuple[list[Any], str]]:
    """Each lane's cells, and a note."""
    for name, lanes in _LANES.items():
        found = (_opposed(game, lanes[game.side], reading_s) for game in games)
        if pairs := [each for each in found if each]:
            leads = {n: [ours[n] - theirs[n] for ours, theirs in pairs] for n in _LEADS}
            ahead = sum(lead > 0 for lead in leads["net_worth"])
            uneven = sum(a["heroes"].count(",") != b["heroes"].count(",") for a, b in pairs)
            note = f"In {uneven} of these, one side had more heroes there." * bool(uneven)
            yield [name, len(pairs), ahead, *(usual(each, "+,") for each in leads.values())], note


def _opposed(game: Game, lane: str, reading_s: int) -> tuple[Row, Row] | None:
    """Their sums in the lane and the enemy's, if both stood there and the figures are known."""
    sums = {
        row["side"]: row
        for row in game.rows("lane_table", lane=lane, reading_s=reading_s)
        if row["heroes"] and all(row[name] is not None for name in _LEADS)
    }
    is_theirs = game.own("hero_lanes", lane=lane)
    return (sums[game.side], sums[game.enemy]) if is_theirs and len(sums) == 2 else None


def _own_figures(games: list[Game]) -> Iterator[list[Any]]:
    for reading_s in _READINGS_S:
        found = (row for game in games for row in game.own("ledger", minute=reading_s // 60))
        if rows := [row for row in found if all(row[name] is not None for name in _OWN)]:
            yield [clock(reading_s), len(rows), *(usual(row[n] for row in rows) for n in _OWN)]

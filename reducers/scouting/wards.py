"""Wards by side and stretch of time, on the map."""

from collections.abc import Iterator

import gem_stream as gs
from gem_stream.drawing import SIDES, Chart, Side
from gem_stream.views import NULL, Grid, Section

from ..chart_helpers import chart_of_wards
from ..view_helpers import Row
from .stretches import OF_WARDS
from .subject import Game, Subject, whole
from .words import NO_MATCH, basis, each_match, headings

_KINDS = "observer", "sentry"


def ward_sections(subject: Subject) -> Iterator[Section]:
    # A ward has no time if it was placed before the recording starts.
    games = [g for g in whole(subject.games, "wards") if not g.own("wards", time_s=None)]
    if not games:
        yield Section("Wards", NO_MATCH)
    for side in SIDES:
        if own := [game for game in games if game.side == side.key]:
            yield Section(f"Wards as {side.label}", [*_parts(own, side)])


def _parts(games: list[Game], side: Side) -> Iterator[str | Grid | Chart]:
    rows, charts = [], []
    maps = [game.rows("landmarks") for game in games]
    newest = next(filter(None, maps), [])
    for stretch in OF_WARDS:
        if reached := stretch.reached(games):
            wards = [row for game in reached for row in game.own("wards") if stretch.holds(row)]
            observers, sentries = ([w for w in wards if w["kind"] == kind] for kind in _KINDS)
            killed = _killed([row["fate"] for row in observers])
            means = (each_match(len(each), reached) for each in (observers, sentries))
            rows.append([stretch.name, len(reached), *means, killed])
            title = f"{stretch.name}, in {basis(reached)}"
            charts += [chart_of_wards(title, wards, side, gs.Map(newest))] if wards else []
    titles = headings("Matches", "Observers a match", "Sentries a match", "Observers killed")
    yield "A stretch rests on the matches that reached it, though some of them end within it."
    yield Grid(titles, rows)
    if any(_camps(each) != _camps(newest) for each in maps if each):
        yield "These matches were played on different maps. The wards are drawn on the newest."
    yield from charts


def _killed(fates: list[str | None]) -> str:
    """Without a combat log, the wards that stood to the end would pass for all of them."""
    if set(fates) - {None} == {"unknown"}:
        return NULL
    return f"{fates.count('killed')} of {len(fates) - fates.count('unknown')}"


def _camps(landmarks: list[Row]) -> set[tuple[float, float]]:
    return {(row["x"], row["y"]) for row in landmarks if row["kind"] == "camp"}

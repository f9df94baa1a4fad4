"""Each player's position, heroes and usual item timings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean, median

import gem_stream as gs
from gem_stream.views import NULL, Grid, Pictured, Section, clock

from ..view_helpers import MAJOR_PRICE, major_items
from .subject import Game, Subject, subjects_of, whole
from .words import NO_MATCH, basis, headings, record, usual

_HEROES_OF_EACH = 4  # on a team's page
_MOST_ITEMS = 7
_SCORES = "kills", "deaths", "assists"
_HINT = (
    f"Under a hero are the items of {MAJOR_PRICE:,} gold or more that it bought in at least half "
    "of its matches: the usual time of the first purchase, and in how many. Refunds are left out. "
    "K/D/A is a mean. Positions are estimated from lanes and early farm."
)


def players_section(subject: Subject) -> Section:
    games = whole(subject.games)
    if subject.is_player:
        return Section("Heroes", [_HINT, *_parts(games, None)] if games else NO_MATCH)
    players = subjects_of(player for game in games for player in game.players())
    # Stand-ins come last.
    players.sort(key=lambda p: (2 * len(p.games) < len(games), [*_positions(p.games), 6][0]))
    panels = [Section(each.name, [*_parts(each.games, _HEROES_OF_EACH)]) for each in players]
    return Section("Players", [_HINT, *panels] if panels else NO_MATCH)


def _parts(games: list[Game], most_heroes: int | None) -> Iterator[str | Grid]:
    positions = _positions(games)
    told = ", ".join(f"{position} in {times}" for position, times in positions.items())
    known = [game for game in games if game.value("roles", "position")]
    yield f"Position {told} of {basis(known)}." if known else "No match tells the position."
    by_hero: dict[str, list[Game]] = defaultdict(list)
    for game in games:
        by_hero[Pictured(game.value("players", "hero"))].append(game)
    ranked = sorted(by_hero.items(), key=lambda each: (-len(each[1]), each[0]))
    shown = ranked[:most_heroes]
    if len(ranked) > 1:
        shown.append(("All heroes", games))
    yield Grid(
        headings("Matches", "Record", "K/D/A", "GPM"),
        [[name, len(own), record(g.has_won for g in own), *_scores(own)] for name, own in shown],
        notes=[_usual_items(own) for _, own in shown],
    )
    if rest := ranked[most_heroes or len(ranked) :]:
        yield f"Also {', '.join(f'{name} ({len(own)})' for name, own in rest)}."


def _positions(games: list[Game]) -> dict[int, int]:
    """In how many matches each was played, the most usual first."""
    found = Counter(filter(None, (game.value("roles", "position") for game in games)))
    return dict(found.most_common())


def _scores(games: list[Game]) -> tuple[str, str]:
    """Each is left out unless every match has it, as the row gives one number of matches."""
    *scores, gold = ([g.value("scoreboard", n) for g in games] for n in (*_SCORES, "gold_per_min"))
    means = (NULL if None in each else f"{fmean(each):.1f}" for each in scores)
    return "/".join(means), NULL if None in gold else usual(gold)


def _usual_items(games: list[Game]) -> str:
    if not (games := whole(games, "purchases")):
        return "Purchases are unknown."
    times_s = defaultdict(list)
    for game in games:
        latest_first = reversed([*major_items(game.own("purchases"))])
        for item, time_s in {row["item"]: row["time_s"] for row in latest_first}.items():
            times_s[item].append(time_s)
    common = [(median(t), item, len(t)) for item, t in times_s.items() if 2 * len(t) >= len(games)]
    timings = (
        (item, f"{gs.display_name(item)} {clock(time_s)} ({times}/{len(games)})")
        for time_s, item, times in sorted(common)[:_MOST_ITEMS]
    )
    return Pictured(*timings)

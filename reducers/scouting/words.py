"""Figures over several matches, as the page words them."""

from collections.abc import Iterable, Sized
from statistics import median
from typing import Any

from gem_stream.views import NULL, clock, numbers

NO_MATCH = "No whole match tells this."


def basis(games: Sized) -> str:
    """How many matches a figure rests on."""
    return f"{len(games):,} match{'es' * (len(games) != 1)}"


def headings(*titles: str) -> list[Any]:
    """For a grid whose rows have a name, and then numbers."""
    return ["", *numbers(*titles)]


def pair(first: float, second: float) -> str:
    return f"{first}\N{EN DASH}{second}"


def record(results: Iterable[bool | None]) -> str:
    """Wins and losses. None is a result that is not known."""
    results = list(results)
    return pair(results.count(True), results.count(False))


def usual(values: Iterable[float | None], form: str = ",") -> str:
    """The median of those that are known, as a whole number."""
    known = [each for each in values if each is not None]
    return format(round(median(known)), form).replace("+0", "0") if known else NULL


def usual_time(times_s: Iterable[float | None]) -> str:
    known = [each for each in times_s if each is not None]
    return clock(median(known) if known else None)


def each_match(total: int, games: Sized) -> str:
    return f"{total / len(games):.1f}"

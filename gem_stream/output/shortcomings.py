"""What a reader will not see, told once for each cause."""

from collections import defaultdict

from gem_stream.engine.analysis import Analysis
from gem_stream.events.lacks import Miss


def shortcomings(analysis: Analysis) -> list[str]:
    """The match's own warnings, a line for each cause, and then the warnings that name none."""
    by_cause: dict[str, list[Miss]] = defaultdict(list)
    for miss in analysis.misses:
        by_cause[miss.cause].append(miss)
    told = {miss.warning for miss in analysis.misses} | by_cause.keys()
    first = [each for each in analysis.match.warnings if each not in told]
    last = [each for each in analysis.warnings if each not in told and each not in first]
    return [*first, *(_line(cause, misses) for cause, misses in by_cause.items()), *last]


def _line(cause: str, misses: list[Miss]) -> str:
    gone = dict.fromkeys(name for miss in misses if miss.is_total for name in miss.what)
    partly = dict.fromkeys(name for miss in misses for name in miss.what if name not in gone)
    lists = ("Not shown", gone), ("Incomplete", partly)
    told = (f"{title}: {', '.join(names).replace('_', ' ')}" for title, names in lists if names)
    return ". ".join([cause.removesuffix("."), *told])

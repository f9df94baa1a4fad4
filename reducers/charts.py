"""The functions of `gs.charts`. Each takes results as `gs.fold` gives them, in any order."""

from importlib import import_module
from typing import Any

# Each loads on first use, as matplotlib is an extra. Type checkers read charts.pyi.
_TOPICS = {
    "death_map": "kills",
    "draft": "draft",
    "dwell_map": "lanes",
    "fight_map": "fights",
    "gold_by_source": "laning",
    "lane_gaps": "laning",
    "lane_sides": "laning",
    "lane_timeline": "laning",
    "lead": "ledger",
    "ward_map": "wards",
}
__all__ = list(_TOPICS)


def __getattr__(name: str) -> Any:
    if name not in _TOPICS:
        raise AttributeError(name)
    return getattr(import_module(f".{_TOPICS[name]}.charts", __package__), name)

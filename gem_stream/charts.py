"""The built-in reducers' charts, as matplotlib figures that show in a notebook."""

from importlib import import_module
from typing import Any

from gem_stream.extras import require

# Each loads on first use, as matplotlib is an extra. Type checkers read charts.pyi.
_TOPICS = {
    "death_map": "kills",
    "draft": "draft",
    "dwell_map": "lanes",
    "farm_route": "farm",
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
    if name not in __all__:
        raise AttributeError(f"there is no chart {name!r}: choose from {', '.join(__all__)}")
    require("matplotlib", "charts", "a chart")
    return getattr(import_module(f"gem_stream.reducers.{_TOPICS[name]}.charts"), name)


def __dir__() -> list[str]:
    return __all__

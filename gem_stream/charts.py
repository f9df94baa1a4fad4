"""The report's charts, as matplotlib figures that show in a notebook.

Each takes results as `gs.fold` gives them, and finds the tables that it needs among them.
"""

from importlib import import_module
from typing import Any

from gem_stream.extras import require

# Each loads on first use, as matplotlib is an extra. Type checkers read charts.pyi.
_MODULES = {
    "draft": "draft",
    "dwell_map": "dwell",
    "gold_by_source": "lane_readings",
    "lane_gaps": "lane_gaps",
    "lane_sides": "lane_readings",
    "lane_timeline": "lane_timeline",
    "lead": "lead",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"there is no chart {name!r}: choose from {', '.join(__all__)}")
    require("matplotlib", "charts", "a chart")
    return getattr(import_module(f"gem_stream.output.charts.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""The built-in reducers' charts, as matplotlib figures. They need the extra `charts`.

Each function takes results as `gs.fold` gives them, in any order, or the one object that
`gs.analyze` gives. Its figure shows by itself as a notebook cell's last value, and has `savefig`
and `to_svg`. A lane is `top`, `mid` or `bot`, a side `radiant` or `dire`, and a slot 0 to 9.

Radiant is plain blue and Dire hatched orange. A figure that the source lacks is left out, and never
drawn as 0. A map is drawn from the match's own landmarks if `Landmarks` ran too. Otherwise it is
the newest map known, and says so in its corner.
"""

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
    "win_chance": "win_chance",
}
__all__ = list(_TOPICS)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"there is no chart {name!r}: choose from {', '.join(__all__)}")
    require("matplotlib", "charts", "a chart")
    return getattr(import_module(f"gem_stream.reducers.{_TOPICS[name]}.charts"), name)


def __dir__() -> list[str]:
    return __all__

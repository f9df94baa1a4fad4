"""What charts are made of: the report's style, and a diagram of the map. It needs `charts`."""

from .map_diagram import draw_map, new_map
from .style import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    RULE,
    SIDES,
    Chart,
    HasTables,
    Side,
    blank_chart,
    label_in_thousands,
    new_chart,
    rows_of,
    styled,
)

__all__ = [
    "DIRE",
    "FAINT_INK",
    "INK",
    "RADIANT",
    "RULE",
    "SIDES",
    "Chart",
    "HasTables",
    "Side",
    "blank_chart",
    "draw_map",
    "label_in_thousands",
    "new_chart",
    "new_map",
    "rows_of",
    "styled",
]

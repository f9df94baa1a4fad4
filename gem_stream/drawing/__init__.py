"""Makes a chart that looks like the rest of the report and fits a phone. It needs `charts`.

A view's `report()` may give any matplotlib figure, so none of this is required.

new_chart, new_map, blank_chart: start a chart. `draw_map` puts the map under axes of your own.
RADIANT, DIRE, SIDES: how each side is drawn, as a `Side`, and the two in that order.
INK, FAINT_INK, RULE: the colours of text, of notes and of grid lines.
styled, rows_of: for a function that draws a chart outside a view too, as those of `gs.charts` do.
"""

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

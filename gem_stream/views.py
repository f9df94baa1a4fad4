"""All that a view is made of. A view shows a reducer's tables better than plain rows do.

Subclass `View`, and define the methods that you want. Each gives these parts:

- `text()` and `report()` give each `Section`, made of lines, a `Grid` and so on.
- `live()` gives a `LivePage`.
- `moments()` gives each `Moment`.
- `scene()` gives each `Shape`: a `Values`, `Curve`, `Mark`, `Line`, `Span`, `Overlay` or `gs.Map`.

The shapes make up the viewer's *state*: the JSON of one moment, which `watch` serves as /api/state,
and from which it draws its page and its overlays.

A `Summary` shows many matches at once. `number`, `clock`, `hero`, `player_name`, `side`,
`side_of_slot` and `unit` put a value into words, and give `NULL`, which is a dash, for None.

Give plain text and escape nothing. Terminal codes and HTML are shown as text, so a player's name is
safe anywhere. This module needs no extra. For charts, see `gem_stream.drawing`.
"""

from gem_stream.output.moments import Moment
from gem_stream.output.scene import Curve, Line, Mark, Overlay, Shape, Span, Values
from gem_stream.output.text.grid import NULL, listing, numbers, paragraph
from gem_stream.output.text.words import clock, hero, number, player_name, side, side_of_slot, unit
from gem_stream.output.view_set import moments_of
from gem_stream.output.views import (
    Gallery,
    Grid,
    Key,
    Lineup,
    LivePage,
    Pictured,
    Section,
    Sides,
    Summary,
    View,
)

__all__ = [
    "NULL",
    "Curve",
    "Gallery",
    "Grid",
    "Key",
    "Line",
    "Lineup",
    "LivePage",
    "Mark",
    "Moment",
    "Overlay",
    "Pictured",
    "Section",
    "Shape",
    "Sides",
    "Span",
    "Summary",
    "Values",
    "View",
    "clock",
    "hero",
    "listing",
    "moments_of",
    "number",
    "numbers",
    "paragraph",
    "player_name",
    "side",
    "side_of_slot",
    "unit",
]

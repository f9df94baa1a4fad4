"""All that a view is made of. It needs no extra; for charts, see `gem_stream.drawing`."""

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

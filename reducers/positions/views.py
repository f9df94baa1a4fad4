"""Positions are for programs: the text only counts them, and a tail says nothing of them."""

from gem_stream.views import LivePage, View

from .. import PositionsResult
from ..view_helpers import Tables


class PositionsView(View[PositionsResult]):
    for_tables = long_tables = ("positions",)

    def live(self) -> LivePage:
        return LivePage()

    def news(self, changed: Tables, dropped: Tables) -> list[str]:
        return []

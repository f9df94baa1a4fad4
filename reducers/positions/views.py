"""Positions are for programs: the text only counts them, and a tail says nothing of them."""

from collections.abc import Mapping

import gem_stream as gs
from gem_stream.views import LivePage, View

from .. import PositionsResult


class PositionsView(View[PositionsResult]):
    for_tables = long_tables = ("positions",)

    def live(self) -> LivePage:
        return LivePage()

    def news(self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]) -> list[str]:
        return []

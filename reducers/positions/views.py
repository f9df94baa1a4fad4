"""How the result is shown."""

from gem_stream.views import View

from .reducer import PositionsResult


class PositionsView(View[PositionsResult]):
    pass

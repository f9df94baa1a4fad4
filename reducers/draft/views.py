"""How the result is shown."""

from gem_stream.views import View

from .reducer import DraftResult


class DraftView(View[DraftResult]):
    pass

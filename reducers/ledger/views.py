"""How the result is shown."""

from gem_stream.views import View

from .reducer import LedgerResult


class LedgerView(View[LedgerResult]):
    pass

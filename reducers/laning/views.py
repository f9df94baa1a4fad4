"""How the result is shown."""

from gem_stream.views import Summary, View

from .reducer import LaningResult


class LaningView(View[LaningResult]):
    pass


class GapsView(Summary):
    pass

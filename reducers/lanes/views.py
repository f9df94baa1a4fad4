"""How the result is shown."""

from gem_stream.views import View

from .reducer import LanesResult


class LanesView(View[LanesResult]):
    pass

"""All that a view is made of."""

from gem_stream.output.views import Summary, View

__all__ = ["Summary", "View"]

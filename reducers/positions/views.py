"""Positions are for programs: the text only counts them, and a tail says nothing of them."""

from gem_stream.views import View


class PositionsView(View):
    for_tables = long_tables = ("positions",)
    is_quiet = True

"""The story of a match: the major moments of all views, in order."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.results import Result
from gem_stream.events.match import Match
from gem_stream.output.moments import Moment
from gem_stream.output.text.grid import numbers, paragraph
from gem_stream.output.text.words import clock
from gem_stream.output.view_set import BoundView, ViewSet
from gem_stream.output.views import Grid, Section, View

_TITLE = "How the match went"
_PHASE_S = 900  # the text leaves a line between phases
_LEAST_COLUMN = 5  # moments


def views_with_story(analysis: Analysis) -> ViewSet:
    views = ViewSet(analysis)
    if major := [each for each in views.moments() if each.weight == "major"]:
        views.views.append(BoundView(_Story(analysis.match, major), "story", {}))
        views.views.sort(key=lambda each: each.view.place)
    return views


class _Story(View[Result]):
    place = 22

    def __init__(self, match: Match, moments: Sequence[Moment]) -> None:
        super().__init__(Result(match=match))
        self._told = sorted(moments, key=lambda each: each.time_s or 0)

    def text(self) -> Iterator[Section]:
        lines: list[str] = []
        for _, phase in groupby(self._told, lambda each: max(each.time_s or 0, 0) // _PHASE_S):
            lines += [""] * bool(lines)
            for moment in phase:
                lines += paragraph(moment.text, f"{clock(moment.time_s):>6}  ")
        yield Section(_TITLE, lines)

    def report(self) -> Iterator[Section]:
        """In up to three columns of one length."""
        length, panels = max(math.ceil(len(self._told) / 3), _LEAST_COLUMN), []
        for start in range(0, len(self._told), length):
            column = self._told[start : start + length]
            rows = [(clock(each.time_s), each.text) for each in column]
            sides = [each.side for each in column]
            panels.append(Section("", Grid([*numbers(""), ""], rows, sides=sides)))
        yield Section(_TITLE, panels)

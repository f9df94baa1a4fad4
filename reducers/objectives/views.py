"""The match's objectives in order, with the turning points that other reducers know."""

import math
from collections.abc import Iterator
from itertools import groupby

import gem_stream as gs
from gem_stream.views import Grid, Line, Section, View, clock, hero, numbers, side

from ..fights.reducer import FightsResult
from ..fights.views import fight_moments
from ..kills.reducer import KillsResult
from ..kills.views import kill_moments
from ..view_helpers import Row, Tables, timed, timed_paragraph
from .reducer import ObjectivesResult
from .story import Moment

_TITLE = "How the match went"
_COUNTED = "glyph", "scan"  # too many to list
_PHASE_S = 900  # the text leaves a line between phases
_LEAST_COLUMN = 5  # moments
_VERBS = {"roshan": "kills", "tormentor": "kills a", "courier": "kills a", "aegis": "takes the"}


class ObjectivesView(View[ObjectivesResult]):
    place = 22

    def text(self) -> Iterator[Section]:
        if "objectives" in self.tables():
            lines: list[str] = []
            for _, phase in groupby(self._moments(), lambda m: max(m.time_s or 0, 0) // _PHASE_S):
                lines += [""] * bool(lines)
                for moment in phase:
                    lines += timed_paragraph(moment.time_s, moment.sentence)
            yield Section(_TITLE, lines or "No objective was taken.", self._counts())

    def report(self) -> Iterator[Section]:
        """In up to three columns of one length."""
        if "objectives" in self.tables() and (moments := self._moments()):
            length = max(math.ceil(len(moments) / 3), _LEAST_COLUMN)
            parts = (moments[at : at + length] for at in range(0, len(moments), length))
            yield Section(_TITLE, list(map(_panel, parts)), self._counts())

    def scene(self) -> Iterator[Line]:
        for row in self.tables().get("objectives", ()):
            if row["kind"] not in _COUNTED and row["time_s"] is not None:
                yield Line("objective", _story(row), row["side"], row["time_s"])

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in changed.get("objectives", ()):
            if row["time_s"] is not None:
                yield timed(row["time_s"], _story(row))

    def _moments(self) -> list[Moment]:
        taken = (row for row in self.rows("objectives") if row["kind"] not in _COUNTED)
        moments = [Moment(row["time_s"], row["side"], _story(row)) for row in taken]
        if kills := self.find(KillsResult):
            moments += kill_moments(kills)
        if fights := self.find(FightsResult):
            moments += fight_moments(fights)
        return sorted(moments, key=lambda moment: moment.time_s or 0)

    def _counts(self) -> list[str]:
        counts = []
        for kind in _COUNTED:
            if sides := [row["side"] for row in self.rows("objectives", kind=kind)]:
                radiant, dire = sides.count("radiant"), sides.count("dire")
                counts.append(f"{kind.title()}s: Radiant {radiant}, Dire {dire}.")
        return ["", " ".join(counts)] if counts else []


def _panel(moments: list[Moment]) -> Section:
    rows = [(clock(each.time_s), each.sentence) for each in moments]
    return Section("", Grid([*numbers(""), ""], rows, sides=[each.side for each in moments]))


def _story(row: Row) -> str:
    """Such as `Dire destroys Radiant's bottom tier 1 tower (Drow Ranger)`."""
    kind, name = row["kind"], gs.display_name(row["name"] or row["kind"])
    who = side(row["side"]) if row["side"] else "Someone"
    if kind in _COUNTED:
        deed = f"uses a {kind}"
    elif kind in _VERBS:
        deed = f"{_VERBS[kind]} {kind if kind == 'courier' else name}"
    else:
        owner, _, building = name.partition(" ")
        whose = "its own" if owner == who else f"{owner}'s"
        deed = f"destroys {whose} {building if kind == 'ancient' else building.lower()}"
    remarks = ", ".join(filter(None, [row["how"], hero(row["hero"], "")]))
    return f"{who} {deed}" + f" ({remarks})" * bool(remarks)

"""The match's objectives, in order."""

from collections.abc import Iterator, Mapping
from typing import Any

import gem_stream as gs
from gem_stream.views import Grid, Section, View, clock, hero, numbers, side, unit

from .reducer import ObjectivesResult

Row = dict[str, Any]

_COUNTED = "glyph", "scan"  # too many to list


class ObjectivesView(View[ObjectivesResult]):
    place = 22
    long_tables = ("notices",)

    def text(self) -> Iterator[Section]:
        if not self.tables():
            return
        rows = [
            (clock(row["time_s"]), side(row["side"]), _what(row), _by(row))
            for row in self.rows("objectives")
            if row["kind"] not in _COUNTED
        ]
        grid = Grid([*numbers("At"), "Side", "Took", "By"], rows)
        yield Section("Objectives", grid if rows else "None was taken.", list(self._counts()))

    def report(self) -> Iterator[Section]:
        return self.text() if self.tables().get("objectives") else iter(())

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        for row in changed.get("objectives", ()):
            if row["time_s"] is not None:
                by = f" ({hero(row['hero'])})" if row["hero"] else ""
                yield f"{clock(row['time_s']):>6}  {side(row['side'])}: {_what(row)}{by}"

    def _counts(self) -> Iterator[str]:
        for kind in _COUNTED:
            if sides := [row["side"] for row in self.rows("objectives", kind=kind)]:
                radiant, dire = sides.count("radiant"), sides.count("dire")
                yield f"{kind.title()}s used: Radiant {radiant}, Dire {dire}."


def _what(row: Row) -> str:
    name = gs.display_name(row["name"] or row["kind"])
    return f"{name}, {row['how']}" if row["how"] else name


def _by(row: Row) -> str:
    return unit(row["hero"] or row["killer"])

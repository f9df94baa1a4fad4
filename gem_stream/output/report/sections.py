"""Turns views' sections into what the template shows, with each chart as inline SVG."""

import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gem_stream.drawing.style import styled, svg_of
from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.output.grids import grid_of_table, spelt_out
from gem_stream.output.report.icons import Icons
from gem_stream.output.safe import printable
from gem_stream.output.story import views_with_story
from gem_stream.output.text.words import hero
from gem_stream.output.view_set import BoundView, captioned, show_summaries
from gem_stream.output.views import Gallery, Grid, Key, Lineup, Pictured, Row, Section, Sides
from gem_stream.tables.table import Table

_TALL_IN = 3.3  # a chart of this height has room for two others beside it, one above the other


class Part(NamedTuple):
    kind: str  # the name of its macro in parts.html
    content: Any
    height_in: float | None = None  # None for a part that has a row to itself


class PageSection(NamedTuple):
    title: str
    parts: list[Part]
    joins: str | None = None
    is_folded: bool = False

    @property
    def blocks(self) -> Iterator[Part]:
        """The parts, with charts and panels that follow one another gathered into a row."""
        for is_alone, group in itertools.groupby(self.parts, lambda part: part.height_in is None):
            parts = list(group)
            if is_alone:
                yield from parts
            else:
                first, *others = (part.height_in or 0 for part in parts)
                are_charts = len(others) in (2, 3) and all(others)
                has_room = are_charts and first > max(_TALL_IN, 1.35 * max(others))
                yield Part("row", (parts, has_room))


class SectionWriter:
    """Writes the sections of one page, and numbers its charts. Views draw in our style."""

    def __init__(self) -> None:
        self._chart_numbers = itertools.count()
        self.icons = Icons()

    @styled
    def of_match(self, analysis: Analysis) -> list[PageSection]:
        def of_view(bound: BoundView) -> list[PageSection] | None:
            sections = bound.view.report()
            return None if sections is None else self.written(sections, bound.caption)

        sections, rest = views_with_story(analysis).show("its part of the report", of_view)
        return _joined(sections) + self.written(Section(*each) for each in rest.items())

    @styled
    def of_summaries(
        self,
        reducers: Iterable[Foldable[Any]],
        tables: Collection[str],
        rows_of: Callable[[str], list[Row]],
    ) -> list[PageSection]:
        return show_summaries(
            reducers, tables, rows_of, lambda each, caption: self.written(each.report(), caption)
        )

    def written(self, sections: Iterable[Section], caption: str = "") -> list[PageSection]:
        written = []
        for section in sections:
            if not isinstance(section, Section):
                raise TypeError(
                    f"report() gives instances of gs.views.Section, not {section!r:.60}"
                )
            parts = [each for part in section.parts for each in self._parts(part)]
            joins = None if caption else section.joins
            title = captioned(_text(section.title), caption)
            written.append(PageSection(title, parts, joins, section.is_folded))
        return written

    def _parts(self, part: object) -> Iterator[Part]:
        match part:
            case str():
                yield from [Part("hint", _text(part))] if part else []
            case Figure():
                yield Part("chart", self._inline(part), part.get_figheight())
            case Gallery():
                yield Part("gallery", [(self._inline(c), _text(text)) for c, text in part.charts])
            case Grid():
                columns, rows = spelt_out(part)
                titles = [(_text(c.title.replace("\n", " ")), c.is_number) for c in columns]
                if cells := [list(map(self._phrase, row)) for row in rows]:
                    notes = [self._phrase(note) if note else None for note in part.notes]
                    yield Part("grid", (titles, cells, notes, part.sides))
            case Section():
                (inner,) = self.written([part])
                yield Part("fold", inner) if inner.is_folded else Part("panel", inner, 0)
            case Table():
                grid, remarks = grid_of_table(part)
                yield from (each for one in (grid, *remarks) for each in self._parts(one))
            case Key():
                colours = [(_text(k), list(map(to_hex, v))) for k, v in part.colours.items()]
                yield Part("key", (_text(part.title), colours))
            case Sides():
                yield Part("sides", list(map(_text, part)))
            case Lineup():
                heroes = (Pictured((p.hero, hero(p.hero, "No hero yet"))) for p in part.players)
                named = zip(part.players, map(self._phrase, heroes), strict=True)
                yield Part("lineup", [(p.team, own, p.name) for p, own in named], 0)
            case _:
                raise TypeError(f"the report cannot show a part of type {type(part).__name__}")

    def _phrase(self, text: object) -> tuple[str, list[tuple[str | None, str]]]:
        """Plain words, and then a list whose members may each have an icon's class."""
        if not isinstance(text, Pictured):
            return _text(text), []
        named = [(self.icons.class_of(name), _text(words)) for name, words in text.named]
        return _text(text.label), named

    def _inline(self, chart: Figure) -> Markup:
        """The chart as SVG with no size of its own, and with ids that no other chart has."""
        with warnings.catch_warnings():  # the browser draws the letters, in its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            svg, number = svg_of(chart), next(self._chart_numbers)
        view_box = re.findall(r'viewBox="[^"]*"', svg)[0]
        body = re.sub(r"(?s)<defs>\s*<style.*?</defs>", "", svg.partition(">")[2], count=1)
        pieces = re.split(r"(<[^>]*>)", re.sub(r">\s+<", "><", body).strip())
        pieces[1::2] = _shortened(pieces[1::2], number)
        body = printable("".join(pieces))
        label = Markup.escape(_text(getattr(chart, "title", None) or chart.get_suptitle()))
        return Markup(f'<svg class="chart" role="img" aria-label="{label}" {view_box}>{body}')


def _text(value: object) -> str:
    """A plain `str`, which the template escapes even if the view gave it as markup."""
    return printable("".join(str(value)))


def _joined(sections: list[PageSection]) -> list[PageSection]:
    """A section that joins another goes to its end: `Kills` and `Lead` make `Kills and lead`."""
    titles = [section.title for section in sections]
    joined, guests = dict(enumerate(sections)), defaultdict[int, list[str]](list)
    for at, (title, parts, joins, _) in enumerate(sections):
        if joins in titles and not sections[to := titles.index(joins)].joins:
            guests[to].append(title[:1].lower() + title[1:])
            *first, last = titles[to], *guests[to]
            whole = f"{', '.join(first)} and {last}"
            joined[to] = joined[to]._replace(title=whole, parts=joined[to].parts + parts)
            del joined[at]
    return list(joined.values())


def _shortened(tags: list[str], number: int) -> list[str]:
    """All of a chart's tags go through each pattern at once, as there are thousands."""
    text = re.sub(r'<g id="[^"]*"', "<g", "".join(tags))  # nothing refers to a group
    for start in ' id="', 'href="#', "url(#":
        text = text.replace(start, f"{start}c{number}-")
    text = re.sub(r"(?<=\.\d\d)\d+", "", " ".join(text.split()))
    return re.findall(r"<[^>]*>", text)

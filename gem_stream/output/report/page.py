"""Fills the page's template. Every value is escaped; only our own charts go in as markup."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from gem_stream import charts
from gem_stream.engine.analyze import Analysis
from gem_stream.engine.results import Table
from gem_stream.output.charts.chart import LANES, SIDES, Chart
from gem_stream.output.charts.dwell import SHADE_STEPS_S, shades
from gem_stream.output.charts.rows import hero_label, rows_of
from gem_stream.output.safe import printable
from gem_stream.output.text import words

MOST_DRAWN = 12  # matches with charts of their own; each adds seconds, and 200 kB


class Entry(NamedTuple):
    source: str  # as the page names it
    analysis: Analysis  # by the default reducers

    @property
    def title(self) -> str:
        match_id = self.analysis.match.match_id
        return f"Match {match_id}" if match_id else self.source

    @property
    def facts(self) -> Iterator[str]:
        match = self.analysis.match.summary()
        if match["game_mode"]:
            yield words.game_mode(match["game_mode"])
        if match["winner"]:
            yield f"{words.side(match['winner'])} won"
        time_s = match["time_s"]
        yield "no horn seen" if time_s is None else f"recorded to {words.clock(time_s)}"
        if match["build"]:
            yield f"build {match['build']}"


def render(entries: Sequence[Entry], gap_summary: Table, failures: Sequence[str] = ()) -> str:
    """`gap_summary` is shown if there are several matches. `failures` name what was left out."""
    numbers = itertools.count()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["svg"] = lambda chart: _inline(chart, next(numbers))
    environment.globals.update(
        charts=charts,
        hero_label=hero_label,
        rows_of=rows_of,
        shades=shades,
        LANES=LANES,
        MOST_DRAWN=MOST_DRAWN,
        SHADE_STEPS_S=SHADE_STEPS_S,
        SIDES=SIDES,
    )
    page = environment.get_template("page.html")
    return page.render(entries=entries, gap_summary=gap_summary, failures=failures)


def _visible(value: Any) -> Any:
    """Escaping leaves control codes, and marks that would turn the rest of a line around."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _inline(chart: Chart, number: int) -> Markup:
    """A page has one space of ids for all its charts, and sizes them itself."""
    svg = chart.to_svg()
    view_box = re.findall(r'viewBox="[^"]*"', svg)[0]
    body = re.sub(r"(?s)<defs>\s*<style.*?</defs>", "", svg.partition(">")[2], count=1)
    body = re.sub(r"<[^>]*>", lambda tag: _shorten(tag[0], number), body)
    body = re.sub(r">\s+<", "><", body)
    label = Markup.escape(chart.title)
    return Markup(f'<svg class="chart" role="img" aria-label="{label}" {view_box}>{body}')


def _shorten(tag: str, number: int) -> str:
    tag = re.sub(r'^<g id="[^"]*"', "<g", tag)  # nothing refers to a group
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\1c{number}-", tag)
    tag = re.sub(r"(\.\d\d)\d+", r"\1", tag)
    return re.sub(r"\s+", " ", tag)

"""Fills the templates of a report and of a digest. Only charts go in as markup, unescaped."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from gem_stream.drawing import SIDES
from gem_stream.drawing.style import styled
from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.output.headline import outcome, particulars, score_line
from gem_stream.output.report.sections import SectionWriter
from gem_stream.output.safe import printable
from gem_stream.output.shortcomings import shortcomings
from gem_stream.output.views import Row, Section

MOST_DRAWN = 12  # matches with charts of their own; each adds seconds, and 200 kB


class Entry(NamedTuple):
    source: str  # as the page names it
    analysis: Analysis

    @property
    def name(self) -> str:
        match_id = self.analysis.match.match_id
        return f"Match {match_id}" if match_id else self.source

    @property
    def title(self) -> str:
        return score_line(self.analysis.match) or self.name

    @property
    def outcome(self) -> str:
        return outcome(self.analysis.match)

    @property
    def shortcomings(self) -> list[str]:
        return shortcomings(self.analysis)

    @property
    def facts(self) -> list[str]:
        return [*particulars(self.analysis.match), self.source]


def render(
    entries: Sequence[Entry],
    reducers: Iterable[Foldable[Any]],
    rows_of: Callable[[str], list[Row]],
    failures: Sequence[str] = (),
) -> str:
    """`rows_of` gives a table's rows from all the entries. `failures` name what was left out."""
    writer = SectionWriter()
    tables = {name for entry in entries for name in entry.analysis.tables()}
    summaries = writer.of_summaries(reducers, tables, rows_of) if len(entries) > 1 else []
    drawn = [(entry, writer.of_match(entry.analysis)) for entry in entries[:MOST_DRAWN]]
    shown = {"entries": entries, "summaries": summaries, "drawn": drawn, "failures": failures}
    return _fill("page.html", icons=writer.icons.used, **shown)


@styled
def render_digest(
    title: str,
    facts: Iterable[str],
    caveats: Iterable[tuple[str, str]],
    sections: Iterable[Section],
) -> str:
    """A page on one subject over many matches. A caveat is a few words in bold, and the rest."""
    writer = SectionWriter()
    parts = {"title": title, "facts": facts, "caveats": caveats, "shown": writer.written(sections)}
    return _fill("digest.html", icons=writer.icons.used, **parts)


def _fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(SIDES=SIDES, icons={})
    return environment.get_template(template).render(values)


def _visible(value: Any) -> Any:
    """HTML escaping leaves control codes, and marks that reverse a line, so spell them out."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value

"""An analysis as text: a headline, what each view says, and then any other table as it is."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.events.match import Match
from gem_stream.output.headline import outcome, particulars, score_line
from gem_stream.output.safe import printable
from gem_stream.output.story import views_with_story
from gem_stream.output.text.grid import NULL, paragraph
from gem_stream.output.text.sections import body_lines, section_lines
from gem_stream.output.text.words import hero, side
from gem_stream.output.view_set import BoundView, captioned, show_summaries
from gem_stream.output.views import Grid, Row, Section, Summary

_WHERE = "Every row and column is in --format json, or in the files of -o DIR."


def analysis_lines(analysis: Analysis) -> list[str]:
    """The warnings are left out, as they belong on standard error."""
    views, tables = views_with_story(analysis), analysis.tables()
    shown, rest = views.show("its text", _blocks)
    long = [each.names.get(name) for each in views.views for name in each.view.long_tables]
    blocks = [_heading(analysis.match)]
    if not any(each.view.names_players for each in views.views):
        blocks.append(section_lines(_players(analysis.match)))
    blocks += shown
    blocks += [section_lines(Section(name, rest[name])) for name in rest if name not in long]
    hidden = [f"{name} ({len(t):,} rows)" for name, t in tables.items() if name in long and len(t)]
    blocks.append(paragraph(f"Not shown: {', '.join(hidden)}. {_WHERE}" if hidden else _WHERE))
    return [line for block in blocks for line in ("", *block)][1:]


def summary_lines(
    reducers: Iterable[Foldable[Any]], tables: Collection[str], rows_of: Callable[[str], list[Row]]
) -> list[str]:
    """What the reducers say over several matches, whose tables have these names and rows."""

    def lines(summary: Summary, caption: str) -> Iterable[str]:
        for section in summary.text():
            body = body_lines(section)
            yield from ("", printable(captioned(section.title, caption)), "", *body)

    return show_summaries(reducers, tables, rows_of, lines)


def _blocks(bound: BoundView) -> list[list[str]] | None:
    sections = bound.view.text()
    return None if sections is None else [section_lines(s, bound.caption) for s in sections]


def _players(match: Match) -> Section:
    rows = [(side(each.team), hero(each.hero), each.name or NULL) for each in match.players]
    return Section("Players", Grid(["Side", "Hero", "Player"], rows))


def _heading(match: Match) -> list[str]:
    lines = paragraph(score) if (score := score_line(match)) else []
    lines += paragraph(", ".join([*particulars(match), outcome(match)]))
    if match.header.simulated:
        lines.append("SIMULATED: no real game was played.")
    if match.losses:
        lines += paragraph("; ".join(match.losses) + ".", "PARTIAL: ")
    return lines

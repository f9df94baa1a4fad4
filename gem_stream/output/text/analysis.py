"""An analysis as text. Tables that we know have layouts, and any other is shown as it is."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gem_stream.engine.analyze import Analysis
from gem_stream.engine.results import Table
from gem_stream.events.match import Match
from gem_stream.output.safe import printable
from gem_stream.output.text import laning, ledger, lineup
from gem_stream.output.text.generic import table_lines
from gem_stream.output.text.grid import paragraph
from gem_stream.output.text.words import clock, game_mode, side


class Layout(NamedTuple):
    """It is used if the analysis has these tables with these columns, whichever reducer's."""

    lines: Callable[[Mapping[str, Table]], list[str]]
    needs: Mapping[str, str]


_LAYOUTS = (
    Layout(lineup.players, {"players": "side hero name"}),
    Layout(lineup.draft, {"draft": "tick is_pick team hero_id hero_name"}),
    Layout(lineup.roles, {"lane_roles": "slot hero zone_role lane lane_role is_roaming"}),
    Layout(ledger.by_minute, {"ledger": "slot hero minute net_worth"}),
    Layout(ledger.totals, {"totals": f"slot hero {' '.join(ledger.TOTALS)}"}),
    Layout(ledger.efficiency, {"lane_efficiency": "slot hero lane_efficiency_pct"}),
    Layout(
        laning.report,
        {
            "hero_lanes": "hero side lane share",
            "lane_table": f"lane reading_s side {' '.join(laning.FIGURES)}",
            "lane_events": "time_s end_s kind lane hero side by from_lane",
            "lane_gaps": "lane",
        },
    ),
)
_FOR_PROGRAMS = ("lane_grid", "positions")  # thousands of rows that nobody reads
_WHERE = "Every row and column is in --format json, or in the files of -o DIR."


def analysis_lines(analysis: Analysis) -> list[str]:
    """Without the warnings, which belong on standard error."""
    tables = analysis.tables()
    blocks, rest = [_heading(analysis.match)], dict(tables)
    for layout in _LAYOUTS:
        if all(_has(tables.get(name), columns) for name, columns in layout.needs.items()):
            blocks.append(layout.lines(tables))
            rest = {name: table for name, table in rest.items() if name not in layout.needs}
    blocks += [table_lines(name, each) for name, each in rest.items() if name not in _FOR_PROGRAMS]
    hidden = [f"{name} ({len(rest[name]):,} rows)" for name in _FOR_PROGRAMS if rest.get(name)]
    blocks.append(paragraph(f"Not shown: {', '.join(hidden)}. {_WHERE}" if hidden else _WHERE))
    return [line for block in blocks for line in ("", *block)][1:]


def _has(table: Table | None, columns: str) -> bool:
    return table is not None and set(columns.split()) <= table.columns.keys()


def _heading(match: Match) -> list[str]:
    facts = match.summary()
    parts = [f"Match {facts['match_id']}" if facts["match_id"] else "Match with no id"]
    parts += [game_mode(facts["game_mode"])] if facts["game_mode"] else []
    parts += [f"build {facts['build']}"] if facts["build"] else []
    parts += [f"{side(facts['winner'])} won"] if facts["winner"] else []
    parts += ["stops before the horn" if match.time_s is None else f"read to {clock(match.time_s)}"]
    lines = [printable(", ".join(parts))]
    if facts["simulated"]:
        lines.append("SIMULATED: no real game was played.")
    if match.losses:
        lines += paragraph("; ".join(match.losses) + ".", "PARTIAL: ")
    return lines

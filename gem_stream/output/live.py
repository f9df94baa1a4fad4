"""A match in progress as text: a page that is redrawn, or lines that follow one another."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gem_stream.events.match import Match
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import NULL, WIDTH, Column, grid, width_of
from gem_stream.output.text.words import cell, clock, hero, number, player_name, side
from gem_stream.output.view_set import BoundView, ViewSet
from gem_stream.output.views import LivePage, View
from gem_stream.tables.table import Table

if TYPE_CHECKING:
    from gem_stream.live.follow import Status
    from gem_stream.live.once import News
    from gem_stream.live.update import Update

_STAGES = {2: "Draft", 3: "Strategy time", 4: "Pre-game", 6: "Game over"}
_LAYOUTS = (2, 16), (1, 16), (1, 12), (1, 8)  # the gap and the names' width, roomiest first
_QUIET_S = 5  # a broadcast comes every 3 s
_OF_THE_DRAFT = "pick", "ban"  # kinds of moment that go by their turn, and not by the clock

_PlayerColumn = tuple[Column, dict[int, str]]  # the heading, and the cells by slot


class _PagePart(NamedTuple):
    """A view's `LivePage`, as safe text."""

    above: list[str]
    columns: list[_PlayerColumn]
    below: list[str]


def status_line(status: "Status") -> str:
    if status.match is None:
        return printable(f"Waiting for the source: {status.trouble or 'nothing has come yet'}")
    if status.behind_s is None:
        pace = "catching up"
    elif status.behind_s:
        pace = f"about {clock(status.behind_s)} behind the source"
    elif status.silent_s >= _QUIET_S:
        pace = f"silent for {status.silent_s:.0f} s"
    else:
        pace = "live, 0 s behind the source"
    match = status.match
    parts = [_when(match), f"match {match.match_id or NULL}", pace, status.trouble]
    return printable("  |  ".join(filter(None, [*parts, "SIMULATED" * match.header.simulated])))


def page_lines(update: "Update", news: Iterable[str] = ()) -> list[str]:
    """The screen below its status line. With the default reducers, both fit 80 by 24."""
    parts, rest = ViewSet(update.analysis).show("its live page", _page_part)
    blocks = [
        [line for part in parts for line in part.above],
        _players(update.match, [column for part in parts for column in part.columns]),
        [line for part in parts for line in part.below],
        list(news),
        [_last_row(name, table) for name, table in rest.items()],
        [printable(f"PARTIAL: {loss}") for loss in update.match.losses],
    ]
    return [line for block in blocks if block for line in ("", *block)]


class Narrator:
    """For output that is no terminal: the news, each loss, and the other tables' new rows."""

    def __init__(self) -> None:
        self._told_losses: set[str] = set()

    def lines(self, update: "Update") -> Iterator[str]:
        yield from map(_line, update.news)
        losses = [loss for loss in update.match.losses if loss not in self._told_losses]
        self._told_losses.update(losses)
        yield from (printable(f"PARTIAL: {loss}") for loss in losses)
        views = ViewSet(update.analysis)
        _, rest = views.show("its rows", lambda each: () if _spares_its_rows(each) else None)
        for name, table in update.changed.items():
            if name in rest:
                yield from (printable(f"{_when(update.match):>6}  {name}: {row}") for row in table)


def screen_news(update: "Update") -> list[str]:
    """The news of the views that have no page of their own."""
    return [_line(each) for each in update.news if each.view.live is View.live]


def _line(news: "News") -> str:
    moment, remark = news.moment, "Withdrawn: " * news.is_withdrawn
    when = "Draft" if moment.kind in _OF_THE_DRAFT else clock(moment.known_s)
    return printable(f"{when:>6}  {remark}{moment.text}")


def _spares_its_rows(bound: BoundView) -> bool:
    """Whether a tail leaves out the rows of this view's tables."""
    return bound.view.is_quiet or type(bound.view).moments is not View.moments


def _when(match: Match) -> str:
    if match.time_s is not None and not match.facts.over:
        return clock(match.time_s)
    return "Game over" if match.facts.over else _STAGES.get(match.facts.game_state or 0, "Loading")


def _safe(lines: Iterable[str]) -> list[str]:
    return [printable(line) for line in ([lines] if isinstance(lines, str) else lines)]


def _page_part(bound: BoundView) -> list[_PagePart] | None:
    page = bound.view.live()
    if page is None:
        return [] if _spares_its_rows(bound) else None
    if not isinstance(page, LivePage):
        raise TypeError(f"live() gives a gs.views.LivePage, not {page!r:.60}")
    caption = [printable(f"{bound.caption}:")] if bound.caption else []
    words = {title: {at: cell(v) for at, v in each.items()} for title, each in page.words.items()}
    figures = {t: {at: _figure(v) for at, v in each.items()} for t, each in page.figures.items()}
    columns = [
        (Column("\n".join([*caption, title]), is_number=given is figures), cells)
        for given in (words, figures)
        for title, cells in given.items()
    ]
    above, below = _safe(page.above), _safe(page.below)
    return [_PagePart(above and caption + above, columns, below and caption + below)]


def _figure(value: float | None) -> str:
    return cell(value) if isinstance(value, float) else number(value)


def _players(match: Match, columns: list[_PlayerColumn]) -> list[str]:
    """The table of players, in which the views' words come before their figures."""
    columns = sorted(columns, key=lambda column: column[0].is_number)
    headings = [*map(Column, ("Side", "Hero", "Player")), *(each for each, _ in columns)]
    for gap, name_width in _LAYOUTS:
        rows = [
            [side(player.team), hero(player.hero), player_name(player.name, name_width)]
            + [cells.get(player.slot, NULL) for _, cells in columns]
            for player in match.players
        ]
        lines = grid(headings, rows, gap)
        if all(width_of(line) <= WIDTH for line in lines):
            break
    return lines


def _last_row(name: str, table: Table) -> str:
    last = next(iter(table.take(slice(-1, None))), NULL)
    return printable(f"{name}: {len(table):,} rows, the last {last}")

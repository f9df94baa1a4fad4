"""The reference of the tables, as text. It is made from their declarations, with no match."""

import difflib
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from gem_stream.engine.analysis import PLAYERS, PLAYERS_DECLARED
from gem_stream.engine.loading import load_reducer
from gem_stream.engine.reducer import Foldable, declared_tables
from gem_stream.engine.registry import ALL_REDUCERS, OURS, RAW_EVENTS, registered, spelt_out
from gem_stream.engine.window import Window
from gem_stream.errors import UsageError
from gem_stream.many.contents import OUTCOMES, OUTCOMES_DECLARED
from gem_stream.many.copies import MATCHES, MATCHES_DECLARED
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import WIDTH, paragraph
from gem_stream.queries.game_names import CATALOG, CATALOG_DECLARED
from gem_stream.tables.column import type_name
from gem_stream.tables.meanings import meanings_of
from gem_stream.tables.rows import Rows

_NAME_WIDTH = 20
_wrap = partial(textwrap.wrap, width=WIDTH, break_on_hyphens=False)
_ITEM_START = re.compile(r"\n(?=- |\d+\. |\w+(?:, \w+)*: )")  # of a list inside a paragraph


class _Group(NamedTuple):
    """The tables that come together, from one reducer or from the core."""

    title: str
    about: str
    tables: dict[str, Rows]


_CORE = [
    _Group("Always", "", {PLAYERS: PLAYERS_DECLARED}),
    _Group("In folders and SQL", "", {MATCHES: MATCHES_DECLARED}),
    _Group("In batches and SQL", "", {OUTCOMES: OUTCOMES_DECLARED}),
    _Group("In SQL", "", {CATALOG: CATALOG_DECLARED}),
]


def overview_lines() -> Iterator[str]:
    """Each table with the first sentence of its `about`, under the reducer that gives it."""
    for group in [*map(_group_of, [*OURS, *RAW_EVENTS]), *_CORE]:
        yield group.title
        for name, rows in group.tables.items():
            first = " ".join(meanings_of(rows).paragraphs[0].split()).partition(". ")[0]
            yield from paragraph(f"{first.removesuffix('.')}.", f"  {name:<{_NAME_WIDTH}}")
    if others := [name for name in registered() if name not in OURS]:
        yield from paragraph(f"Other packages give the reducers {', '.join(others)}.")
    yield from ["", "For the columns: gem-stream tables NAME"]


def reference_lines(names: Sequence[str]) -> Iterator[str]:
    """All that is declared of these tables or reducers. A reducer's name wins over a table's."""
    blocks = [block for group in map(_find, spelt_out(names)) for block in _blocks(group)]
    for place, block in enumerate(blocks):
        yield from [""] * bool(place) + block


def _find(name: str) -> _Group:
    if ":" in name or name.endswith(".py") or name in registered() | RAW_EVENTS:
        return _group_of(name)
    groups = [*map(_group_of, OURS), *_CORE]
    for group in groups:
        if name in group.tables:
            return group._replace(tables={name: group.tables[name]})
    known = {*registered(), *RAW_EVENTS, *(table for group in groups for table in group.tables)}
    close = difflib.get_close_matches(name.lower(), sorted(known))
    hint = f"Did you mean {', '.join(close)}?" if close else "`gem-stream tables` lists them."
    raise UsageError(f"no table or reducer is called {name!r}. {hint}")


def _group_of(name: str) -> _Group:
    reducer: Foldable[Any] = load_reducer(name)
    while isinstance(reducer, Window):
        reducer = reducer.inner
    aside = " (not in -r all)" if name in OURS.keys() - ALL_REDUCERS or name in RAW_EVENTS else ""
    about = inspect.cleandoc(type(reducer).__doc__ or "")
    return _Group(f"-r {name}{aside}", about, dict(declared_tables(reducer) or {}))


def _blocks(group: _Group) -> Iterator[list[str]]:
    yield [printable(group.title), "=" * len(group.title)]
    yield from _wrapped(group.about.split("\n\n"))
    if not group.tables:
        yield ["It declares no tables, so only a match can tell their columns."]
    for name, rows in group.tables.items():
        paragraphs, columns = meanings_of(rows)
        title = printable(f"{name}  (key: {', '.join(rows.key)})" if rows.key else name)
        yield [title, "-" * len(title)]
        yield from _wrapped(paragraphs[:1])
        yield [line for each in columns.items() for line in _column_lines(rows, *each)]
        yield from _wrapped(paragraphs[1:])


def _wrapped(paragraphs: Iterable[str]) -> Iterator[list[str]]:
    for text in filter(None, paragraphs):
        items = [printable(" ".join(item.split())) for item in _ITEM_START.split(text)]
        indent = "  " * (len(items) > 1)
        yield [line for each in items for line in _wrap(each, subsequent_indent=indent)]


def _column_lines(rows: Rows, names: Sequence[str], meaning: str) -> list[str]:
    by_type = groupby(names, lambda name: type_name(rows.shown_columns[name]))
    text = ", ".join(f"{', '.join(alike)} ({kind})" for kind, alike in by_type)
    text += f": {meaning}" if meaning else ""
    return _wrap(printable(text), initial_indent="  ", subsequent_indent=" " * 6)

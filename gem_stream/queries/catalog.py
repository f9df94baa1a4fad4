"""Which tables there are, and which reducer gives each, found without reading a match."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from gem_stream.engine.analysis import PLAYERS, Analysis
from gem_stream.engine.loading import load_reducer
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Composition, Foldable, Reducer, declared_tables
from gem_stream.engine.registry import BUILT_IN, RAW_EVENTS, registered
from gem_stream.engine.window import Window
from gem_stream.errors import GemStreamError
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match
from gem_stream.events.schema import Schema
from gem_stream.many.contents import OUTCOMES
from gem_stream.many.copies import MATCHES, matches_table
from gem_stream.many.inputs import Outcome
from gem_stream.many.parquet import with_match_columns
from gem_stream.tables.table import Table

_UNREAD = Match(Header(Schema((), (), ())))


class Catalog:
    """Names are in lower case, as in SQL.

    A reducer that declares no tables is asked for its result before any event. If it makes its
    rows from dicts, it has no columns then, and may not have all its tables.
    """

    def __init__(self, own: Iterable[Foldable[Any] | str]) -> None:
        always = {MATCHES: matches_table(_UNREAD), **Analysis(_UNREAD, [], [], []).tables()}
        # Each table with no rows, in Arrow's form.
        self.empty = {name: _empty(table) for name, table in always.items()}
        self.empty[OUTCOMES] = Table.of(Outcome, ()).to_arrow()
        self.guessed: set[str] = set()  # the caller's tables whose columns only a match can tell
        self._givers: dict[str, Foldable[Any]] = {}
        own_nodes = Plan(own).roots
        given = [node.foldable for node in own_nodes]
        self._own = [each for each in given if not type(each).__module__.startswith(BUILT_IN)]
        for listing in *_listings(own_nodes), *_installed((*RAW_EVENTS, *registered())):
            if listing.name not in self.empty:
                self.empty[listing.name], self._givers[listing.name] = listing.empty, listing.giver
                if listing.is_guessed and any(listing.giver is each for each in given):
                    self.guessed.add(listing.name)

    def may_come(self, name: str) -> bool:
        """Whether a table that is not listed may yet be one of the caller's own reducers'."""
        return bool(self._own) and name not in self.empty

    def can_give(self, name: str) -> bool:
        return name in self.empty or self.may_come(name)

    def tables_of(self, label: str) -> list[str]:
        return [name for name, giver in self._givers.items() if giver.label() == label]

    def reducers_for(self, names: Iterable[str]) -> list[Foldable[Any]]:
        """The caller's own come first, as the first table to want a name gets it."""
        names = set(names)
        needed = [giver for name, giver in self._givers.items() if name in names]
        everyone = [*self._own, *needed] if any(map(self.may_come, names)) else needed
        return list({id(each): each for each in everyone}.values())


class _Listing(NamedTuple):
    name: str
    giver: Foldable[Any]
    empty: Any
    is_guessed: bool


@cache
def _installed(names: tuple[str, ...]) -> list[_Listing]:
    """Kept, as it takes longer than a query of one log."""
    reducers: list[Foldable[Any]] = []
    for name in names:
        with suppress(GemStreamError):  # a fault in one package's must not end every query
            reducers.append(load_reducer(name))
    return _listings(Plan(reducers).roots)


def _listings(nodes: Iterable[Node]) -> list[_Listing]:
    return [
        _Listing(name, node.foldable, _empty(table), bool(len(table)) or not table.columns)
        for node in nodes
        for name, table in _tables_before_any_event(node).items()
    ]


def _tables_before_any_event(node: Node) -> dict[str, Table]:
    try:
        labelled = [(node.foldable.label(), _declared(node) or _first_result(node))]
        tables = Analysis(_UNREAD, [], [], labelled).tables()
    except Exception:  # such as a mean of nothing. A real fault shows when a match is read
        return {}
    return {name.lower(): table for name, table in tables.items() if name != PLAYERS}


def _declared(node: Node) -> dict[str, Table]:
    """A reducer's one table of `columns` is named after the reducer, or the window around it."""
    if isinstance(node.foldable, Window):
        return _declared(node.parts[0])
    declared = (declared_tables(node.foldable) or {}).items()
    tables = {name: Table(rows.shown_columns, (), rows.key) for name, rows in declared}
    return tables if node.foldable.tables else {node.root.label(): t for t in tables.values()}


def _first_result(node: Node) -> Any:
    foldable = node.foldable
    if isinstance(foldable, Composition):
        return foldable.combine([_first_result(part) for part in node.parts], _UNREAD)
    assert isinstance(foldable, Reducer)
    return foldable.result(foldable.start(), _UNREAD)


def _empty(table: Table) -> Any:
    return with_match_columns(table, None, "").slice(0, 0)

"""Results, and the tables that they offer."""

import html
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import msgspec

from gem_stream.errors import UsageError
from gem_stream.events.facts import Player
from gem_stream.events.lacks import Lack, LackKind, Miss
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.game.entity import PlayerState
from gem_stream.tables.convert import tables_of
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

if TYPE_CHECKING:
    from gem_stream.output.views import View

Typed = TypeVar("Typed", bound="TableResult")


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """The base of a typed result. In a notebook, it shows as its tables.

    match: the `gs.Match` that it is of, with its id, its players and whether it is `complete`. What
        concerns the whole source, such as a gap, is in that one's `warnings`.
    warnings: texts that say why some of this result is null or absent.
    lacks: the `gs.Lack` values that those warnings tell of. The engine adds a warning for any
        other.
    misses: those of the warnings that have a cause, each as a `gs.Miss`.

    For a result of your own, subclass it with `frozen=True, kw_only=True`, add fields, and define
    `tables`.
    """

    match: Match
    warnings: tuple[str, ...] = ()
    lacks: tuple[Lack, ...] = ()
    misses: tuple[Miss, ...] = ()

    def tables(self) -> dict[str, Table]:
        """Its tables, by name."""
        return {}

    def views(self) -> "Sequence[View[Any]]":
        """The views that show it. A table that no view stands for is shown as it is."""
        return ()

    def to_arrow(self, name: str | None = None) -> Any:
        """The table of that name, or else the first, as a `pyarrow.Table`."""
        return self._table(name).to_arrow()

    def to_pandas(self, name: str | None = None) -> Any:
        """The table of that name, or else the first, as a `pandas.DataFrame`."""
        return self._table(name).to_pandas()

    def to_polars(self, name: str | None = None) -> Any:
        """The table of that name, or else the first, as a `polars.DataFrame`."""
        return self._table(name).to_polars()

    def _table(self, name: str | None) -> Table:
        tables = tables_of(self)
        if (table := tables.get(next(iter(tables), "") if name is None else name)) is not None:
            return table
        has = f"there is no table {name!r}, only {list(tables)}" if tables else "there is no table"
        causes = dict.fromkeys(each.cause for each in self.misses if each.is_total)
        raise UsageError(f"{has}: {'; '.join(causes)}" if causes else has)

    def _repr_html_(self) -> str:
        return as_html(self.match, [*self.match.warnings, *self.warnings], tables_of(self))


class TableResult(Result, frozen=True, kw_only=True):
    """The result of a reducer that declares `tables`. It leaves out those that the source lacks.

    by_name: the tables that stand.
    view: the class of the view that shows them, or its place as `module:Class`.

    `one | other` joins the tables and the warnings of two such results.
    """

    by_name: dict[str, Table] = {}
    view: Any = None

    @classmethod
    def of(
        cls,
        match: Match,
        *needs: Selection,
        warnings: Iterable[str | Miss] = (),
        **tables: Rows | Table,
    ) -> Self:
        """A result of tables that no reducer declares, each a `gs.Rows` or a `gs.Table`.

        If the source lacks one of the selections `needs`, it has a warning and no tables.
        """
        wanted = [Wanted(name, rows, needs) for name, rows in tables.items()]
        return sifted(cls, match, wanted, warnings)

    def __or__(self, other: "TableResult") -> Self:
        """The tables and warnings of both, for tables that need different things."""
        warnings = tuple(dict.fromkeys(self.warnings + other.warnings))
        by_name, lacks = self.by_name | other.by_name, self.lacks + other.lacks
        told = {"warnings": warnings, "lacks": lacks, "misses": self.misses + other.misses}
        return msgspec.structs.replace(self, by_name=by_name, **told)

    def without(self, *names: str, why: str) -> Self:
        """The result with a warning in place of these tables, for a cause that events show."""
        if not (gone := [name for name in names if name in self.by_name]):
            return self
        kept = {name: table for name, table in self.by_name.items() if name not in names}
        miss = _no_tables(gone, why, are_all=not kept)
        warnings, misses = (*self.warnings, miss.warning), (*self.misses, miss)
        return msgspec.structs.replace(self, warnings=warnings, misses=misses, by_name=kept)

    def tables(self) -> dict[str, Table]:
        return dict(self.by_name)

    def views(self) -> "Sequence[View[Any]]":
        kind = pkgutil.resolve_name(self.view) if isinstance(self.view, str) else self.view
        return [kind(self)] if kind and self.by_name else []


class Wanted(NamedTuple):
    """A table, and what it rests on."""

    name: str
    rows: Rows | Table
    needs: Sequence[Selection]
    without: Mapping[Selection, str] = {}
    needs_if_empty: Sequence[Selection] = ()


def sifted(
    kind: type[Typed],
    match: Match,
    wanted: Iterable[Wanted],
    own: Iterable[str | Miss],
    **fields: Any,
) -> Typed:
    """The one place that holds each table's needs against what the source lacks.

    `own` are the reducer's warnings of its rows, which count only if a table stands.
    """
    tables, told, warnings = {}, list[Lack](), list[Miss]()
    absent: dict[Lack, list[str]] = {}
    for name, rows, needs, without, needs_if_empty in wanted:
        lacks = match.lacks(*needs, *(() if len(rows) else needs_if_empty))
        if lack := next((each for each in lacks if each.is_total), None):
            absent.setdefault(lack, []).append(name)
            told += (each for each in lacks if each.is_total)
            continue
        tables[name] = rows.table(match) if isinstance(rows, Rows) else rows
        for selection, effect in without.items():
            missed = [each for each in match.lacks(selection) if each.kind is not LackKind.UNSEEN]
            warnings += [Miss(f"{effect}: {e}", e.cause, (name,)) for e in missed[:1] if effect]
            told += missed
    gone = (_no_tables(names, lack.cause, are_all=not tables) for lack, names in absent.items())
    fields |= warning_fields([*gone, *(own if tables else ()), *warnings])
    return kind(match=match, lacks=(*dict.fromkeys(told),), by_name=tables, **fields)


def warning_fields(warnings: Sequence[str | Miss]) -> dict[str, Any]:
    """A result's `warnings` and `misses`."""
    misses = tuple(each for each in warnings if isinstance(each, Miss))
    return {"warnings": tuple(dict.fromkeys(map(str, warnings))), "misses": misses}


def _no_tables(names: list[str], why: str, *, are_all: bool) -> Miss:
    """The warning for absent tables. A report names the one-word ones, as the rest are details."""
    warning = f"there is no table {' or '.join(', '.join(names).rsplit(', ', 1))}: {why}"
    main = tuple(name for name in names if "_" not in name)
    return Miss(warning, why, main, is_total=are_all or bool(main))


def who(player: PlayerState | Player | None) -> dict[str, Any]:
    """The columns `slot`, `hero` and `side`, for a row that is a dict. They are null for nobody."""
    return {name: getattr(player, name, None) for name in ("slot", "hero", "side")}


def as_html(match: Match, warnings: Iterable[str], tables: Mapping[str, Table]) -> str:
    """The warnings and the tables, as a notebook shows them."""
    notes = ["This match is simulated."] if match.header.simulated else []
    notes += [f"Warning: {warning}" for warning in dict.fromkeys(warnings)]
    parts = [f"<p><em>{html.escape(note)}</em></p>" for note in notes]
    parts += [f"<h4>{html.escape(name)}</h4>{each._repr_html_()}" for name, each in tables.items()]
    return "".join(parts)

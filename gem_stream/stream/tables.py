"""A stream's events as a table, whole or in pieces of a bounded size."""

import pickle
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from gem_stream.errors import UsageError
from gem_stream.events import entities
from gem_stream.events.batch import Batch, join
from gem_stream.events.event_types import CombatEntry, Created, EventRows, Gap
from gem_stream.events.kinds import KINDS, count_rows, count_rows_before
from gem_stream.game.entries import ROLES, slots_of
from gem_stream.limits import MAX_EVENT_CELLS
from gem_stream.stream.reading import Reading
from gem_stream.stream.shared_heroes import sharing_players
from gem_stream.tables.column import Column, floats, integers, null_column, objects, scattered
from gem_stream.tables.table import Table, joined

PIECE_ROWS = 1 << 16  # of events and their values, for a table that is written as it is read
_HELD_BYTES = 1 << 24  # of pieces that wait for the horn; more go to a temporary file
_COMMON = {"kind": str, "tick": int, "raw_s": float, "time_s": float}
_OF_GAPS = {"from_raw_s": float, "cause": str}


def columns_of(kinds: Collection[str]) -> dict[str, Any]:
    """The table's columns and their types. They depend on the kinds, and never on the match."""
    columns: dict[str, Any] = dict(_COMMON)
    for kind in KINDS:
        if any(name in kinds for name in kind.EVENT_KINDS):
            # An entity's `value` is a float, which holds a combat entry's too.
            columns |= {n: t for n, t in kind.TABLE_COLUMNS.items() if n not in columns}
    return columns | (_OF_GAPS if Gap.kind in kinds else {})


class TableMaker:
    """Gathers batches, and makes a piece of the table from many at once. `time_s` is left null."""

    def __init__(self, kinds: Collection[str], piece_rows: int = PIECE_ROWS) -> None:
        self.columns, self._kinds, self._piece_rows = columns_of(kinds), kinds, piece_rows
        self._waiting: list[Batch] = []
        self._rows = 0

    def take(self, batch: Batch) -> Iterator[Table]:
        """The pieces that this batch completes. Take them at once, while its game view holds."""
        for part in _cut(batch, self._piece_rows):
            if self._waiting and not self._can_join(self._waiting[-1], part):
                yield self._flush()
            self._waiting.append(part)
            self._rows += count_rows(part) + len(part)
            needs_game = CombatEntry.kind in self._kinds and sharing_players(part.facts)
            if needs_game or self._rows >= self._piece_rows:
                yield self._flush()

    def rest(self) -> Table:
        """The rows that no piece has had yet."""
        if not self._waiting:
            return Table(self.columns, ())
        batch = join(self._waiting)
        parts = [*self._notices(batch), *self._events(batch)]
        if not parts:
            return Table(self.columns, ())
        step, found = parts[0] if len(parts) == 1 else _interleaved(parts, self.columns)
        found["tick"] = integers(batch.steps.tick[step])
        found["raw_s"] = floats(batch.steps.raw_s[step])
        return _table(self.columns, found, len(step))

    def _flush(self) -> Table:
        piece, self._waiting, self._rows = self.rest(), [], 0
        return piece

    def _can_join(self, last: Batch, batch: Batch) -> bool:
        """A joined batch has the notices of its first part, and the names and facts of its last."""
        if any(notice.kind in self._kinds for notice in batch.notices):
            return False
        return CombatEntry.kind not in self._kinds or (
            _heroes(batch) == _heroes(last)
            and batch.combat_names[: len(last.combat_names)] == last.combat_names
        )

    def _notices(self, batch: Batch) -> Iterator[EventRows]:
        for notice in batch.notices:
            if notice.kind in self._kinds:
                columns = {"kind": objects([notice.kind])}
                if isinstance(notice, Gap):
                    columns["from_raw_s"] = floats(np.array([notice.from_raw_s], float))
                    columns["cause"] = objects([notice.cause])
                yield EventRows(np.zeros(1, np.int32), columns)

    def _events(self, batch: Batch) -> Iterator[EventRows]:
        for kind in KINDS:
            if len(kind.steps(batch)) and any(name in self._kinds for name in kind.EVENT_KINDS):
                rows = kind.tabulate(batch, self._kinds)
                for role in ROLES if CombatEntry.kind in kind.EVENT_KINDS else ():
                    rows.columns[f"{role}_slot"] = integers(slots_of(batch, role), absent=-1)
                yield rows


def with_times(table: Table, horn_s: float | None) -> Table:
    """With `time_s`, to the millisecond as in a reducer's table, so that the two can be joined."""
    if horn_s is None:
        return table
    data = dict(zip(table.columns, table.data, strict=True))
    raw_s, null = data["raw_s"]
    data["time_s"] = Column(np.round(raw_s - horn_s, 3) + 0.0, null)  # the sum ends any -0.0
    return Table.sharing(table.columns, list(data.values()), ())


def whole_table(reading: Reading, kinds: Collection[str]) -> Table:
    # Fewer pieces are quicker, but with entity events each would be large before it is refused.
    has_entities = any(name in kinds for name in entities.EVENT_KINDS)
    piece_rows = PIECE_ROWS if has_entities else 32 * PIECE_ROWS
    pieces, cells = [], 0
    with closing(_pieces(reading, kinds, piece_rows)) as made:
        for piece in made:
            pieces.append(piece)
            if (cells := cells + len(piece) * len(piece.columns)) > MAX_EVENT_CELLS:
                raise UsageError(
                    f"this table would have over {MAX_EVENT_CELLS:,} cells. Select fewer classes, "
                    "fields or minutes, or write it with `gem-stream events -o FILE.parquet`."
                )
    return with_times(joined([each for each in pieces if len(each)] or pieces), reading.horn_s)


def table_pieces(reading: Reading, kinds: Collection[str]) -> Iterator[Table]:
    """The table in one piece or more. Those before the horn wait until its time is known."""
    with closing(_pieces(reading, kinds, PIECE_ROWS)) as pieces:
        with SpooledTemporaryFile(_HELD_BYTES) as held:
            count = 0
            for count, piece in enumerate(pieces, 1):  # noqa: B007
                pickle.dump(_without_null_columns(piece), held)
                if reading.horn_s is not None:
                    break
            held.seek(0)
            for _ in range(count):
                yield with_times(_table(columns_of(kinds), *pickle.load(held)), reading.horn_s)
        yield from (with_times(piece, reading.horn_s) for piece in pieces)


def state_table(keyframe: Batch | None) -> Table:
    if keyframe is None:
        return Table(entities.TABLE_COLUMNS, ())
    step, found = entities.tabulate(keyframe, [Created.kind])
    return _table(entities.TABLE_COLUMNS, found, len(step))


def _pieces(reading: Reading, kinds: Collection[str], rows: int) -> Generator[Table, None, None]:
    maker = TableMaker(kinds, rows)
    with closing(reading.batches(tells_slots=CombatEntry.kind in kinds)) as batches:
        for batch in batches:
            yield from maker.take(batch)
    yield maker.rest()


def _heroes(batch: Batch) -> list[tuple[int, str | None]]:
    return [(player.slot, player.hero) for player in batch.facts.players if player.hero]


def _cut(batch: Batch, most_rows: int) -> Iterable[Batch]:
    if count_rows(batch) <= most_rows:
        return [batch]
    pieces = count_rows_before(batch, np.arange(len(batch), dtype=np.int32)) // most_rows
    starts = np.unique(pieces, return_index=True)[1].tolist()
    return (batch.cut(start, stop) for start, stop in pairwise([*starts, len(batch)]))


def _interleaved(parts: Sequence[EventRows], columns: dict[str, Any]) -> EventRows:
    """Several kinds' rows by step, and within a step in the order of `parts`."""
    step = np.concatenate([part.step for part in parts])
    order = np.argsort(step, kind="stable")
    places = np.split(np.argsort(order), np.cumsum([len(part.step) for part in parts[:-1]]))
    found: dict[str, Column] = {}
    for part, rows in zip(parts, places, strict=True):
        for name, column in part.columns.items():
            if name in found:
                found[name].values[rows], found[name].null[rows] = column
            else:
                found[name] = scattered(_as(columns[name], column), rows, len(step))
    return EventRows(step[order], found)


def _table(columns: dict[str, Any], found: dict[str, Column], count: int) -> Table:
    data = [_as(t, found[n]) if n in found else null_column(t, count) for n, t in columns.items()]
    return Table.sharing(columns, data, ())


def _without_null_columns(table: Table) -> tuple[dict[str, Column], int]:
    found = zip(table.columns, table.data, strict=True)
    return {name: column for name, column in found if not column.null.all()}, len(table)


def _as(kind: Any, column: Column) -> Column:
    return Column(column.values.astype(float, copy=False), column.null) if kind is float else column

"""Finds what shows a law to be broken, and puts it in words."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.folding import RunningReducer
from gem_stream.engine.reducer import Reducer
from gem_stream.events.batch import Batch, Record
from gem_stream.events.header_and_end import Header
from gem_stream.game.keeper import selector
from gem_stream.output.text.analysis import analysis_lines
from gem_stream.output.view_set import ViewSet
from gem_stream.tables.table import Table

Answer = tuple[dict[str, Table], list[str]]  # tables and warnings

# How NumPy, Numba, msgspec and our own dicts refuse a write.
_REFUSALS = "read-only", "readonly", "WRITEABLE", "immutable type", "cannot be changed"


def answer_of(analysis: Analysis) -> Answer:
    return analysis.tables(), analysis.warnings


def differences(how: str, expected: Answer, found: Answer) -> Iterator[str]:
    (tables, warnings), (found_tables, found_warnings) = expected, found
    if list(tables) != list(found_tables):
        yield f"{how}, the tables are {list(found_tables)} and not {list(tables)}"
    for (name, table), other in zip(tables.items(), found_tables.values(), strict=False):
        if table.columns != other.columns:
            yield f"{how}, table {name} has the columns {other.columns} and not {table.columns}"
        if table.rows != other.rows:
            pairs = enumerate(itertools.zip_longest(table, other))
            place, (row, found_row) = next(pair for pair in pairs if pair[1][0] != pair[1][1])
            yield f"{how}, row {place} of table {name} is {found_row} and not {row}"
    if warnings != found_warnings:
        yield f"{how}, the warnings are {found_warnings} and not {warnings}"


def repeated_keys(answer: Answer) -> Iterator[str]:
    """Each key that several rows have. A tail would tell only the first of them as added."""
    for name, table in answer[0].items():
        columns = dict(zip(table.columns, table.data, strict=True))
        keys = Counter(zip(*(columns[each].cells() for each in table.key), strict=True))
        for key, count in keys.items():
            if count > 1 and None not in key:  # times are null before the horn
                yield f"{count} rows of table {name} have the key {table.key} = {key}"


def shown_differently(
    how: str, expected: Analysis, found: Analysis, has_charts: bool
) -> Iterator[str]:
    """Compares their text, and the report's sections if the extra `charts` is installed."""
    for line, other in itertools.zip_longest(analysis_lines(expected), analysis_lines(found)):
        if line != other:
            yield f"{how}, the text says {other!r} and not {line!r}"
    if has_charts and ViewSet(expected).views and all(map(find_spec, ("matplotlib", "jinja2"))):
        from gem_stream.output.report.sections import SectionWriter

        pages = (SectionWriter().of_match(each) for each in (expected, found))
        for section, other in itertools.zip_longest(*pages):
            if section != other:
                yield f"{how}, the report's section {(section or other).title!r} differs"


def writes(reducer: Reducer[Any, Any], records: Iterable[Record]) -> Iterator[str]:
    """Each write to an event that the reducer tries, or that nothing would stop."""
    running = RunningReducer(reducer)
    state, who = running.state, running.name
    for record in records:
        if isinstance(record, Header):
            select = selector(running.selection, record.schema, [])
        elif isinstance(record, Batch) and not reducer.is_done(state):
            batch = select(record)
            if any(each.flags.writeable for each in _arrays(msgspec.structs.astuple(batch))):
                yield f"{batch} has a column that can be written"
            before = _contents(batch)
            try:
                reducer.fold(state, batch)
            except Exception as error:
                if not any(words in str(error) for words in _REFUSALS):
                    raise
                yield f"{who} tries to write to {batch}: {error}"
            if _contents(batch) != before:
                yield f"{who} changes {batch}"


def _arrays(values: tuple[Any, ...]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif hasattr(value, "_fields"):
            yield from _arrays(value)


def _contents(batch: Batch) -> list[bytes]:
    columns = [each.tobytes() for each in _arrays(msgspec.structs.astuple(batch))]
    return [*columns, msgspec.msgpack.encode((batch.facts, batch.notices))]

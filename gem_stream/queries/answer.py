"""`gs.sql`: a query's answer as a table."""

import warnings
from collections.abc import Iterable
from typing import Any

from gem_stream.engine.reducer import Foldable
from gem_stream.errors import ResultWarning
from gem_stream.extras import require
from gem_stream.stream.opening import Location
from gem_stream.tables.table import Table, joined


def sql(
    query: str,
    *sources: Location | Iterable[Location],
    reducers: Iterable[Foldable[Any] | str] = (),
    jobs: int | None = None,
) -> Table:
    """Answer a DuckDB query over the tables of one match or many.

    It does what `gem-stream sql` does, whose help has the rules, and needs the extra `sql`. Each
    column of the answer holds numbers, bools, texts or lists of those.

    sources: replays and logs, folders or patterns of them, and batches' folders.
    reducers: your own, whose tables the query can then name beside the built-in ones.
    jobs: the number of local workers. By default, one a core.

    A match that is partial or cannot be read gives a `ResultWarning`, and the others are answered.
    An error in the query raises `UsageError`. If no match can be read, it raises `SourceError`.
    """
    require_libraries()
    from gem_stream.queries.query import Query

    with Query(query, sources, reducers, jobs) as asked:
        asked.read()
        table = joined(list(asked.pieces()))
    for warning in *asked.report.problems, *asked.report.warnings:
        warnings.warn(warning, ResultWarning, stacklevel=2)
    return table


def require_libraries() -> None:
    for library in "duckdb", "pyarrow":
        require(library, "sql", "SQL")

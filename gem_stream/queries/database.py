"""All that is said to DuckDB. No text from a match is ever put into a statement.

DuckDB installs and loads no extension here, so a query reads no URL.
"""

import glob
import json
import os
import re
import shutil
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from gem_stream.errors import UsageError
from gem_stream.many.parquet import has_one_schema
from gem_stream.queries.game_names import display_names
from gem_stream.queries.results import plain_columns, table_of_arrow
from gem_stream.tables.table import Table

T = TypeVar("T")

_SETTINGS = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,  # it would grow with the number of matches
}
_PIECE_ROWS = 1 << 14
_POLL_S = 0.1
_QUOTED = re.compile(r"""(?<=['"$])[^'"$]+(?=['"$])""")
_QUERIES = {"SELECT", "MULTI"}  # the second is a PIVOT
# Table functions that take a table's name, or a query, as an argument.
_TAKE_NAMES = {
    *("query", "query_table", "json_execute_serialized_sql", "histogram", "histogram_values")
}
_ANY_TABLE = "*"


class QueryError(UsageError):
    """DuckDB's own message, which may have several lines."""


@contextmanager
def _errors_as_ours() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise QueryError(str(error)) from None


class Database:
    """One query, and the tables that it can see. What does not fit in memory goes to `scratch`."""

    def __init__(self, query: str, scratch: Path) -> None:
        self.words = set(re.findall(r"\w+", query.lower()))
        self._query = _with_pipes_saved(_without_ending(query), scratch)
        self._connection = duckdb.connect(config={**_SETTINGS, "temp_directory": str(scratch)})
        self._connection.execute("SET python_enable_replacements = false")  # our own variables
        self._connection.execute("SET enable_progress_bar = false")
        if "display_name" in self.words:
            self._connection.create_function(
                "display_name", display_names, [str], str, type="arrow"
            )
        self._thread = ThreadPoolExecutor(1)
        self._thread.submit(lambda: None)  # started now, as Ctrl-C in a start would lose the thread

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    def tables_read(self) -> set[str] | None:
        """In lower case. None if DuckDB does not give the query's parts, as for a PIVOT."""
        with _errors_as_ours():
            kinds = [each.type.name for each in self._connection.extract_statements(self._query)]
            if not kinds or kinds[-1] not in _QUERIES or not {*_QUERIES, "CREATE"} >= {*kinds}:
                raise UsageError("give a query, such as SELECT, SHOW TABLES or DESCRIBE")
            parse = self._connection.execute("SELECT json_serialize_sql(?)", [self._query])
            tree = json.loads(parse.fetchall()[0][0])
        names = set(_tables_in(tree, frozenset()))
        return None if tree["error"] or _ANY_TABLE in names else names

    def add_arrow(self, name: str, arrow: Any) -> None:
        self._connection.from_arrow(arrow).create_view(name)

    def add_files(self, name: str, files: Sequence[Path]) -> None:
        """DuckDB takes each path for a pattern, and a folder such as `a=b` for a column."""
        paths = [glob.escape(str(file)) for file in files]
        is_mixed = len({file.parent for file in files}) > 1 or not has_one_schema(files)
        with _errors_as_ours():
            rows = self._connection.read_parquet(
                paths, union_by_name=is_mixed, hive_partitioning=False
            )
            rows.create_view(name)

    def columns_of(self, name: str) -> list[str]:
        return list(self._connection.view(name).columns)

    def check(self) -> None:
        """Refuse a name that no table has. The query is not run."""
        with _errors_as_ours():
            self._interruptibly(lambda: self._connection.sql(self._query).columns)

    def pieces(self) -> Generator[Table, None, None]:
        """The answer, in one piece or more."""
        with _errors_as_ours(), closing(self._run()) as answer:
            try:
                while (piece := self._interruptibly(lambda: next(answer, None))) is not None:
                    yield piece
            except (OSError, pa.ArrowException) as error:  # DuckDB's, as Arrow passes it on
                raise QueryError(str(error)) from None

    def _run(self) -> Generator[Table, None, None]:
        plain, columns = plain_columns(self._connection.sql(self._query), self._keep)
        reader, is_empty = plain.to_arrow_reader(_PIECE_ROWS), True
        for piece in reader:
            is_empty = False
            yield table_of_arrow(columns, piece)
        if is_empty:
            yield table_of_arrow(columns, reader.schema.empty_table())

    def _keep(self, relation: Any) -> Any:
        relation.to_table("_kept")
        return self._connection.table("_kept")

    def _interruptibly(self, work: Callable[[], T]) -> T:
        """DuckDB often misses Ctrl-C, so it works on another thread while this one waits."""
        try:
            future = self._thread.submit(work)
            while not wait([future], _POLL_S).done:  # Windows has no Ctrl-C during a wait
                pass
        except BaseException:
            idle = self._thread.submit(lambda: None)
            while not idle.done():
                self._connection.interrupt()
                wait([idle], _POLL_S)
            raise
        return future.result()


def _without_ending(query: str) -> str:
    """DuckDB fails to build on a query that ends in a semicolon and a comment."""
    text = query.encode()  # the places of its tokens count bytes
    for at, kind in reversed(duckdb.tokenize(query)):
        if kind.name != "comment" and text[at] != ord(";"):
            break
        text = text[:at]
    return text.decode()


def _with_pipes_saved(query: str, scratch: Path) -> str:
    """The query with a copy in place of each pipe that it names, which DuckDB may open again."""

    @cache
    def copy_of(pipe: str) -> str:
        copy = Path(mkdtemp(dir=scratch), Path(pipe).name)  # its ending tells the format
        with Path(pipe).open("rb") as source, copy.open("wb") as file:
            shutil.copyfileobj(source, file)
        return glob.escape(str(copy))

    def saved(quoted: re.Match[str]) -> str:
        name, quote = quoted[0], query[quoted.start() - 1]
        is_there = os.path.exists(name)  # noqa: PTH110 (Path.exists raises if the text is long)
        if not is_there or not (name == "/dev/stdin" or Path(name).is_fifo()):
            return name
        return copy_of(name) if quote == "$" else copy_of(name).replace(quote, quote * 2)

    return _QUOTED.sub(saved, query)


def _tables_in(node: Any, defined: frozenset[str]) -> Iterator[str]:
    """Whose rows a part of the parsed query needs. `defined` are the names of a WITH around it."""
    if isinstance(node, list):
        for each in node:
            yield from _tables_in(each, defined)
    if not isinstance(node, dict):
        return
    if node.get("type") == "SHOW_REF" and node["show_type"] != "SUMMARY":
        return
    if node.get("type") == "BASE_TABLE":
        name = node["table_name"].lower()
        schema = node.get("schema_name", "").lower()
        if schema in ("main", "memory") or (not schema and name not in defined):
            yield name
    if node.get("type") == "TABLE_FUNCTION" and node["function"]["function_name"] in _TAKE_NAMES:
        yield _ANY_TABLE
    for entry in node.get("cte_map", {}).get("map", ()):
        yield from _tables_in(entry["value"], defined)
        defined |= {entry["key"].lower()}
    for name, part in node.items():
        if name != "cte_map":
            yield from _tables_in(part, defined)

"""Keeps all files of a table to one schema, which is what lets any reader take the folder whole."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gem_stream.atomic import make_folder, replacing
from gem_stream.errors import UsageError
from gem_stream.many.contents import Fingerprint, storable_id
from gem_stream.tables.table import Table


def to_parquet(table: Table, match_id: int | None, match_key: str) -> bytes:
    return encode(with_match_columns(table, match_id, match_key))


def with_match_columns(table: Table, match_id: int | None, match_key: str) -> Any:
    """The table in Arrow's form, behind the two columns that name its match."""
    arrow = table.to_arrow()
    columns = {
        "match_id": pa.repeat(pa.scalar(storable_id(match_id), pa.int64()), len(table)),
        "match_key": pa.repeat(match_key, len(table)),
    }
    columns |= {name: arrow[name] for name in arrow.column_names if name not in columns}
    return pa.table(columns)


def encode(arrow: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(arrow, sink, compression="zstd")
    return bytes(sink.getvalue())


def with_key(content: bytes, match_key: str) -> bytes:
    """The same rows, under the key that another copy gave their match."""
    arrow = _decode(content)
    return encode(_with_constant(arrow, "match_key", pa.scalar(match_key)))


def set_column(file: Path, name: str, value: float | None) -> None:
    arrow = _with_constant(_decode(_content(file)), name, pa.scalar(value, pa.float64()))
    with writing(file, encode(arrow)):
        pass


def _with_constant(arrow: Any, name: str, value: Any) -> Any:
    columns = dict(zip(arrow.column_names, arrow.columns, strict=True))
    return pa.table(columns | {name: pa.repeat(value, len(arrow))})


@contextmanager
def writing(file: Path, content: bytes, older: Path | None = None) -> Iterator[Fingerprint]:
    """Gives a file's fingerprint, to be recorded. The file appears, whole, as the block ends.

    Its draft lies above the table's folder, where no reader looks.

    older: where the file that it stands for has moved, to take the permissions from.
    """
    make_folder(file.parent)
    with replacing(file, drafts=file.parent.parent) as draft:
        with draft.open("wb") as opened:
            if older:
                with suppress(OSError):  # the file system has no permissions
                    shutil.copymode(older, draft)
            opened.write(content)
        yield Fingerprint.of(draft)


def has_one_schema(files: Sequence[Path]) -> bool:
    """Of one table's files, in order. They are widened in order, so only the ends need a look."""
    return bool(_schema(_content(files[0])) == _schema(_content(files[-1])))


def rows_in(files: Iterable[Path]) -> Iterator[dict[str, Any]]:
    for file in files:
        yield from _decode(_content(file)).to_pylist()


def _decode(content: bytes, columns: list[str] | None = None) -> Any:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)


def _schema(content: bytes) -> Any:
    return pq.read_schema(pa.BufferReader(content))


def _content(file: Path) -> bytes:
    content = file.read_bytes()
    try:
        _schema(content)
    except (pa.ArrowInvalid, OSError):
        raise UsageError(f"{file} is damaged. Remove it, and run the batch again.") from None
    return content


class TableFolder:
    """One table's files. When a match brings a new column, the older files get it as nulls."""

    def __init__(
        self, folder: Path, files: Callable[[], list[Path]], rewrite: Callable[[Path, bytes], None]
    ) -> None:
        """`files` gives those that are ours, in order. `rewrite` gives one of them new content."""
        self._folder, self._files, self._rewrite = folder, files, rewrite
        self._schema = None
        if ours := files():
            # Files are widened in order, so the ends differ if that was interrupted. The first is
            # the wider one then, but not if it was away from the folder meanwhile.
            ends = (_schema(_content(ours[end])) for end in (0, -1))
            wider, self._schema = sorted(ends, key=len, reverse=True)
            self._widen(wider)

    def fit(self, content: bytes) -> bytes:
        """Bring a new file and the folder to one schema."""
        schema = _schema(content)
        if self._schema is None or schema == self._schema:
            self._schema = schema
            return content
        arrow = _decode(content)
        types = {field.name: field.type for field in self._schema}
        for field in schema:
            old = types.setdefault(field.name, field.type)
            if old != field.type and not _fits(arrow[field.name], old):
                if not all(_fits(each, field.type) for each in self._columns(field.name)):
                    raise UsageError(
                        f"the column {field.name} is {field.type} here, but {old} in "
                        f"{self._folder}. Remove that folder, or write to another."
                    )
                types[field.name] = field.type
        self._widen(pa.schema(types))
        return encode(_conform(arrow, self._schema))

    def _columns(self, name: str) -> Iterator[Any]:
        return (_decode(_content(file), [name])[name] for file in self._files())

    def _widen(self, schema: Any) -> None:
        if schema != self._schema:
            for file in self._files():
                self._rewrite(file, encode(_conform(_decode(_content(file)), schema)))
            self._schema = schema


def _fits(column: Any, kind: Any) -> bool:
    """Nulls fit any type, as a column without values has only a guess for one."""
    if column.null_count == len(column):
        return True
    if pa.types.is_list(column.type) and pa.types.is_list(kind):
        return _fits(column.combine_chunks().flatten(), kind.value_type)
    if not pa.types.is_integer(column.type) or kind not in (pa.uint64(), pa.float64()):
        return False
    try:
        column.cast(kind)
    except pa.ArrowInvalid:
        return False
    return True


def _conform(arrow: Any, schema: Any) -> Any:
    def column(field: Any) -> Any:
        has_values = field.name in arrow.column_names and arrow[field.name].null_count < len(arrow)
        if has_values and pa.types.is_list(field.type):  # empty lists of any type fit
            return pa.array(arrow[field.name].to_pylist(), field.type)
        return (
            arrow[field.name].cast(field.type) if has_values else pa.nulls(len(arrow), field.type)
        )

    return pa.table([column(field) for field in schema], schema=schema)

"""String tables: rows of a key and a value, created once and then updated.

Only three are always read: the baselines and two tables of names are all that entities and the
combat log need. The two of modifiers are read only if they are selected.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import snappy

from gem_stream.decoder import lzss
from gem_stream.errors import DamageError
from gem_stream.jit import kernel
from gem_stream.limits import (
    MAX_FRAME_BYTES,
    MAX_STRING_BYTES,
    MAX_STRING_TABLES,
    MAX_TABLE_BYTES,
    MAX_TABLE_ROWS,
)
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import (
    Bytes,
    bytes_at,
    padded,
    read_bit_varint,
    read_bits,
    read_varint,
    string_size,
)
from gem_stream.wire.parse import leading_varint, text
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

_HISTORY = 32
_VALUES_MAY_BE_PACKED = 1  # a table flag
NOT_FIXED = -1

# Positions are in bits. An entry without a key has a `key_stop` of 0.
ENTRY = record_type("row recent prefix key_start key_stop is_packed value_start value_stop")


@kernel
def _read_key(data: Bytes, at: int, entry: ArrayRow) -> int:
    from_history, at = read_bits(data, at, 1)
    if from_history:
        entry.recent, at = read_bits(data, at, 5)
        entry.prefix, at = read_bits(data, at, 5)
    entry.key_start, entry.key_stop = at, at + 8 * string_size(data, at, MAX_STRING_BYTES)
    return int(entry.key_stop + 8)


@kernel
def read_entry(
    data: Bytes,
    at: int,
    stop: int,
    row_before: int,
    fixed_bits: int,
    may_be_packed: bool,
    varint_sizes: bool,
    entry: ArrayRow,
) -> tuple[bool, int]:
    """Whether it is sound, and where the next one starts."""
    is_next, at = read_bits(data, at, 1)
    skipped, at = (-1, at) if is_next else read_varint(data, at)
    if not (is_next or 0 <= skipped < MAX_TABLE_ROWS):
        return False, at
    entry.row = row_before + skipped + 2
    has_key, at = read_bits(data, at, 1)
    if has_key:
        at = _read_key(data, at, entry)
    has_value, at = read_bits(data, at, 1)
    bits = fixed_bits if has_value else 0
    if bits == NOT_FIXED:
        entry.is_packed, at = read_bits(data, at, 1 if may_be_packed else 0)
        size, at = read_bit_varint(data, at) if varint_sizes else read_bits(data, at, 17)
        bits = 8 * size
    entry.value_start, entry.value_stop = at, at + bits
    is_long = entry.key_stop - entry.key_start > 8 * MAX_STRING_BYTES
    return at + bits <= stop and entry.row < MAX_TABLE_ROWS and not is_long, at + bits


@kernel
def _read_entries(
    data: Bytes, fixed_bits: int, may_be_packed: bool, varint_sizes: bool, entries: RecordArray
) -> bool:
    at, row, stop = 0, -1, 8 * (len(data) - 8)
    for entry in entries:
        is_sound, at = read_entry(
            data, at, stop, row, fixed_bits, may_be_packed, varint_sizes, entry
        )
        if not is_sound:
            return False
        row = entry.row
    return True


def _unpack(data: bytes, table: str) -> bytes:
    is_lzss = data.startswith(lzss.MAGIC)
    size = lzss.declared_size(data) if is_lzss else leading_varint(data)[0]
    if size > MAX_FRAME_BYTES:
        raise DamageError(f"string table {table} inflates past {MAX_FRAME_BYTES >> 20} MiB")
    try:
        return lzss.decompress(data) if is_lzss else bytes(snappy.uncompress(data))
    except snappy.UncompressError:
        raise DamageError(f"string table {table} is not a valid Snappy block") from None


class _Shifted(dict[int, bytes]):
    """A message at each alignment, so that its many keys and values are plain slices."""

    def __init__(self, data: bytes) -> None:
        self._bits = padded(data)

    def __missing__(self, shift: int) -> bytes:
        return self.setdefault(shift, bytes_at(self._bits, shift, 8 * len(self._bits)))

    def between(self, start: int, stop: int) -> bytes:
        """A value of fixed size need not be whole bytes."""
        found = self[start % 8][start // 8 : start // 8 + (stop - start + 7) // 8]
        spare = (start - stop) % 8
        return found[:-1] + bytes([found[-1] & 0xFF >> spare]) if spare else found


@dataclass
class StringTable:
    name: str
    fixed_bits: int = NOT_FIXED
    may_be_packed: bool = False
    varint_sizes: bool = False
    keys: list[bytes] = field(default_factory=list)
    values: list[bytes] = field(default_factory=list)
    size: int = 0  # of all keys and values

    def read(self, data: bytes, count: int) -> dict[int, tuple[bytes, bytes]]:
        """The keys and values that a message sets, by row."""
        bits = padded(data)
        entries = np.zeros(count if 0 <= count <= MAX_TABLE_ROWS else 0, ENTRY)
        options = self.fixed_bits, self.may_be_packed, self.varint_sizes
        if len(entries) != count or not _read_entries(bits, *options, entries):
            raise DamageError(f"string table {self.name} is malformed or past a limit")
        rows: dict[int, tuple[bytes, bytes]] = {}
        history: deque[bytes] = deque(maxlen=_HISTORY)
        size, shifted = 0, _Shifted(data)
        for row, recent, prefix, key_start, key_stop, is_packed, start, stop in entries.tolist():
            key = self.keys[row] if row < len(self.keys) else b""
            if key_stop:
                known = history[recent][:prefix] if recent < len(history) else b""
                key = known + shifted.between(key_start, key_stop)
            history.append(key)
            value = shifted.between(start, stop) if stop > start else b""
            rows[row] = key, _unpack(value, self.name) if is_packed else value
            size = self._checked(size + sum(map(len, rows[row])))
        return rows

    def read_first(self, message: valve.CreateStringTable) -> dict[int, tuple[bytes, bytes]]:
        data = _unpack(message.data, self.name) if message.compressed else message.data
        return self.read(data, message.count)

    def write(self, rows: dict[int, tuple[bytes, bytes]]) -> None:
        missing = [b""] * (max(rows, default=-1) + 1 - len(self.keys))
        self.keys += missing
        self.values += missing
        for row, (key, value) in rows.items():
            growth = len(key) + len(value) - len(self.keys[row]) - len(self.values[row])
            self.size = self._checked(self.size + growth)
            self.keys[row], self.values[row] = key, value

    def copy(self) -> "StringTable":
        return replace(self, keys=self.keys.copy(), values=self.values.copy())

    def _checked(self, size: int) -> int:
        if size > MAX_TABLE_BYTES:
            raise DamageError(f"string table {self.name} is past {MAX_TABLE_BYTES >> 20} MiB")
        return size


TableChange = tuple[StringTable, dict[int, tuple[bytes, bytes]]]


def snapshot_rows(table: valve.StringTables.Table) -> dict[int, tuple[bytes, bytes]]:
    return {at: (row.key, row.value) for at, row in enumerate(table.rows[:MAX_TABLE_ROWS])}


class StringTables:
    """The tables of a match, by id. Only those named in `tracked` get rows; None means all.

    Each method that takes a message returns what it changes, for `StringTable.write`.
    """

    def __init__(self, tracked: Collection[str] | None = None) -> None:
        self.tracked = tracked
        self.tables: list[StringTable] = []

    def __getitem__(self, name: str) -> StringTable:
        return next((table for table in self.tables if table.name == name), StringTable(name))

    def id_of(self, name: str) -> int | None:
        return next((at for at, table in enumerate(self.tables) if table.name == name), None)

    def is_tracked(self, table: StringTable) -> bool:
        return self.tracked is None or table.name in self.tracked

    def create(self, message: valve.CreateStringTable) -> list[TableChange]:
        name = text(message.name)
        is_sized = 0 <= message.size_bits <= 8 * MAX_STRING_BYTES
        if len(self.tables) == MAX_STRING_TABLES or not is_sized:
            raise DamageError(f"string table {name} is malformed, or one too many")
        fixed_bits = message.size_bits if message.fixed_size else NOT_FIXED
        may_be_packed = bool(message.flags & _VALUES_MAY_BE_PACKED)
        table = StringTable(name, fixed_bits, may_be_packed, message.varint_bitcounts)
        self.tables.append(table)
        if not self.is_tracked(table):
            return []
        return [(table, table.read_first(message))]

    def update(self, message: valve.UpdateStringTable) -> list[TableChange]:
        known = 0 <= message.table_id < len(self.tables)
        if not known or not self.is_tracked(table := self.tables[message.table_id]):
            return []
        return [(table, table.read(message.data, message.count))]

    def snapshot(self, message: valve.StringTables) -> list[TableChange]:
        """Whole tables, as a StringTables frame or a full packet holds them."""
        sent = {text(table.name): table for table in message.tables}
        return [
            (table, snapshot_rows(sent[table.name]))
            for table in self.tables
            if table.name in sent and self.is_tracked(table)
        ]

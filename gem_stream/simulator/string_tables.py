"""A string table as the writer keeps it, and the messages that create and update it."""

from collections.abc import Iterable

import snappy

from gem_stream.simulator.values import as_bytes
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.table_writer import TableFormat, encode_entries

_COMPRESS_FROM_BYTES = 128


class StringTable:
    def __init__(self, name: str, flags: int = 0, fixed_bits: int = 0) -> None:
        self.name, self.flags, self.fixed_bits = name, flags, fixed_bits
        self.rows: list[tuple[bytes, bytes]] = []
        self.changed: set[int] = set()
        self.was_updated = False  # since its creation: a full packet holds only such tables
        self._indexes: dict[str | bytes, int] = {}
        self._rows_sent = 0  # these have their keys at the reader

    def index(self, key: str) -> int:
        """The row with this key, added if it is new."""
        if key not in self._indexes:
            self._indexes[key] = self._indexes.get(key.encode(), -1)
            if self._indexes[key] < 0:
                self._indexes[key] = self.append(key)
        return self._indexes[key]

    def append(self, key: str | bytes, value: bytes = b"") -> int:
        self._indexes.setdefault(as_bytes(key), len(self.rows))
        self.changed.add(len(self.rows))
        self.rows.append((as_bytes(key), value))
        return len(self.rows) - 1

    def set(self, key: str, value: bytes) -> None:
        """A row that the reader has is sent without its key."""
        index = self.index(key)
        self.rows[index] = (self.rows[index][0], value)
        self.changed.add(index)

    def create_message(self) -> valve.CreateStringTable:
        data = self._take(range(len(self.rows)))
        compressed = len(data) >= _COMPRESS_FROM_BYTES
        return valve.CreateStringTable(
            name=self.name.encode(),
            count=len(self.rows),
            fixed_size=self.fixed_bits > 0,
            size=(self.fixed_bits + 7) // 8,
            size_bits=self.fixed_bits,
            flags=self.flags,
            data=snappy.compress(data) if compressed else data,
            uncompressed_size=len(data) if compressed else None,
            compressed=compressed,
            varint_bitcounts=True,
        )

    def update_message(self, table_id: int) -> valve.UpdateStringTable:
        count, self.was_updated = len(self.changed), True
        data = self._take(sorted(self.changed))
        return valve.UpdateStringTable(table_id=table_id, count=count, data=data)

    def snapshot(self) -> valve.StringTables.Table:
        rows = [{"key": key, "value": value or None} for key, value in self.rows]
        return valve.StringTables.Table(name=self.name.encode(), rows=rows, flags=self.flags)

    def _take(self, indexes: Iterable[int]) -> bytes:
        entries = [
            (at, self.rows[at][0] if at >= self._rows_sent else None, self.rows[at][1])
            for at in indexes
        ]
        data = encode_entries(entries, TableFormat(self.flags, self.fixed_bits))
        self.changed.clear()
        self._rows_sent = len(self.rows)
        return data

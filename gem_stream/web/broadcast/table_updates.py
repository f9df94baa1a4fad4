"""Turns a replay's snapshots of string tables into updates, as a broadcast has no snapshots."""

from collections.abc import Iterable

from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bit_writer import Bits, join, net_message, octets, pack
from gem_stream.wire.ids import Message
from gem_stream.wire.parse import parse
from gem_stream.wire.table_writer import TableFormat, encode_entries

_NO_OPERATION = net_message(0, b"")


def put_before(messages: Iterable[Bits], packet: bytes) -> bytes:
    """No-operations fill the last byte: two paddings in a row could read as another message."""
    front = join(messages)
    while front[1] % 8:
        front = join([front, _NO_OPERATION])
    return pack([front, octets(packet)])


class TableUpdates:
    def __init__(self) -> None:
        self._tables: dict[bytes, tuple[int, TableFormat]] = {}  # by name: the id and the format
        self._count = 0
        self._late_creations: list[Bits] = []
        self._latest: dict[int, Bits] = {}  # by id, as a snapshot holds only tables that changed

    def take_message(self, kind: int, message: bytes) -> None:
        if kind == Message.CLEAR_STRING_TABLES:
            self._tables, self._count, self._latest = {}, 0, {}
        else:
            table = parse(valve.CreateStringTable, message)
            fixed_bits = max(table.size_bits, 0) if table.fixed_size else 0
            form = TableFormat(table.flags, fixed_bits, table.varint_bitcounts)
            self._tables.setdefault(table.name, (self._count, form))
            self._count += 1
        self._late_creations.append(net_message(kind, message))

    def take_snapshot(self, snapshot: valve.StringTables) -> list[Bits]:
        """The updates that say the same."""
        updates = {}
        for table in snapshot.tables:
            if table.name in self._tables:
                table_id, form = self._tables[table.name]
                rows = ((at, row.key, row.value) for at, row in enumerate(table.rows))
                data = encode_entries(rows, form, share_keys=False)
                update = valve.UpdateStringTable(
                    table_id=table_id, count=len(table.rows), data=data
                )
                message = net_message(Message.UPDATE_STRING_TABLE, update.SerializeToString())
                updates[table_id] = message
        self._latest |= updates
        return list(updates.values())

    def end_sign_on(self) -> None:
        self._late_creations, self._latest = [], {}

    def since_sign_on(self) -> list[Bits]:
        return [*self._late_creations, *self._latest.values()]

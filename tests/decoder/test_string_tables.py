import pytest
import snappy

from gem_stream.decoder import lzss
from gem_stream.decoder.string_tables import StringTables
from gem_stream.errors import DamageError
from gem_stream.wire import valve_pb2 as valve
from tests.decoder.support import string, to_bytes, u, ubit, varint

NO_VALUE = "0"


def key(text):
    return "1" + "0" + string(text)


def octets(data):
    return "".join(u(8, byte) for byte in data)


def rows_of(*messages, pack=None, **options):
    tables = StringTables()
    for place, entries in enumerate(messages):
        data, count = to_bytes("".join(entries)), len(entries)
        if place:
            changes = tables.update(valve.UpdateStringTable(count=count, data=data))
        else:
            packed = {"data": pack(data), "compressed": True} if pack else {"data": data}
            changes = tables.create(
                valve.CreateStringTable(name=b"T", count=count, **packed, **options)
            )
        for table, rows in changes:
            table.write(rows)
    return list(zip(tables["T"].keys, tables["T"].values, strict=True))


def test_a_skip_counts_from_the_last_index():
    entries = ["1" + key(b"a") + NO_VALUE] + [
        "0" + varint(0) + key(k) + NO_VALUE for k in (b"b", b"c")
    ]
    assert [name for name, _ in rows_of(entries)] == [b"a", b"", b"b", b"", b"c"]


def test_history_holds_the_last_32_keys_oldest_first():
    entries = ["1" + key(b"k%02d" % number) + NO_VALUE for number in range(40)]
    entries.append("1" + "11" + u(5, 0) + u(5, 3) + string(b"!") + NO_VALUE)
    assert rows_of(entries)[-1][0] == b"k08!"


def test_an_entry_without_a_key_keeps_it_adds_it_to_the_history_and_loses_its_value():
    first = ["1" + key(b"alpha") + "1" + u(17, 1) + octets(b"v")]
    second = ["1" + "0" + NO_VALUE, "1" + "11" + u(5, 0) + u(5, 2) + string(b"so") + NO_VALUE]
    assert rows_of(first) == [(b"alpha", b"v")]
    assert rows_of(first, second) == [(b"alpha", b""), (b"also", b"")]


def test_values_of_fixed_size_and_packed_values():
    after = "1" + key(b"z") + NO_VALUE
    fixed = rows_of(["1" + key(b"a") + "1" + u(10, 0x2AB), after], fixed_size=True, size_bits=10)
    assert fixed == [(b"a", b"\xab\x02"), (b"z", b"")]
    block = snappy.compress(b"x" * 99)
    entry = "1" + key(b"a") + "1" + "1" + ubit(len(block)) + octets(block)
    assert rows_of([entry, after], flags=1, varint_bitcounts=True) == [
        (b"a", b"x" * 99),
        (b"z", b""),
    ]


def lzss_block(size, body):
    return b"LZSS" + size.to_bytes(4, "little") + body


def test_lzss_copies_may_overlap_and_span_groups():
    # Seven literals and a copy of 5 from 2 back; then a literal, a copy of 3 from 13 back, the end.
    body = b"\x80abcdefg\x00\x14" + b"\x06h\x00\xc2\x00\x00"
    assert lzss.decompress(lzss_block(16, body)) == b"abcdefgfgfgfhabc"


@pytest.mark.parametrize(
    "pack", [snappy.compress, lambda data: lzss_block(len(data), b"\x08" + data + b"\0\0")]
)
def test_a_table_may_be_packed_whole(pack):
    assert rows_of(["1" + key(b"a") + NO_VALUE], pack=pack) == [(b"a", b"")]


@pytest.mark.parametrize(
    "block",
    [lzss_block(3, b"\x01\x00\x12\x00\x00"), lzss_block(9, b"\x02a\0\0"), lzss_block(1, b"\x00a")],
)
def test_bad_lzss_is_damage(block):
    with pytest.raises(DamageError, match="LZSS"):
        lzss.decompress(block)


@pytest.mark.parametrize(
    ("entries", "pack"),
    [
        (["0" + varint(2**40) + key(b"a") + NO_VALUE], None),
        (["1" + key(b"a") + "1" + u(17, 5000)], None),
        (["1" + key(b"a" * 70_000) + NO_VALUE], None),
        (["1" + key(b"a") + NO_VALUE], lambda _: b"\xff\xff\xff\xff\x0f" + bytes(20)),
        (["1" + key(b"a") + NO_VALUE], lambda _: lzss_block(2**31, b"")),
    ],
)
def test_tables_past_a_limit_are_refused(entries, pack):
    with pytest.raises(DamageError, match="string table T"):
        rows_of(entries, pack=pack)

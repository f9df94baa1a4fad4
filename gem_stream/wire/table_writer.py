"""Encodes the entries of a message that creates or updates a string table."""

from collections import deque
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

import snappy

from gem_stream.wire.bit_writer import Bits, bit_varint, flag, octets, pack, varint

_HISTORY = 32
_PREFIX_BYTES = range(3, 32)  # a shorter prefix saves nothing
_MAY_COMPRESS_VALUES = 1

Entry = tuple[int, bytes | None, bytes]  # a row, its key unless the reader has it, and its value


class TableFormat(NamedTuple):
    flags: int = 0
    fixed_bits: int = 0
    varint_sizes: bool = True


def encode_entries(entries: Iterable[Entry], form: TableFormat, share_keys: bool = True) -> bytes:
    """Rows ascend. `share_keys` looks for prefixes among earlier keys, which is slow."""
    return pack(_entries(entries, form, deque(maxlen=_HISTORY if share_keys else 0)))


def _entries(entries: Iterable[Entry], form: TableFormat, history: deque[bytes]) -> Iterator[Bits]:
    last = -1
    for row, key, value in entries:
        yield flag(row == last + 1)
        if row != last + 1:
            yield varint(row - last - 2)
        last = row
        yield flag(key is not None)
        if key is None:
            history = deque(maxlen=0)  # parsers disagree on whether this row enters it: use none
        else:
            yield from _key(key, history)
            history.append(key)
        yield flag(value)
        if value:
            yield from _value(value, form)


def _key(key: bytes, history: deque[bytes]) -> Iterator[Bits]:
    start = key[: _PREFIX_BYTES[-1]]
    shared = [len(commonprefix([start, earlier])) for earlier in history]  # noqa: RUF071
    size = max(shared, default=0)
    yield flag(size in _PREFIX_BYTES)
    if size in _PREFIX_BYTES:
        yield shared.index(size), 5
        yield size, 5
        key = key[size:]
    yield octets(key + b"\0")


def _value(value: bytes, form: TableFormat) -> Iterator[Bits]:
    if form.fixed_bits:
        yield octets(value)[0] & (1 << form.fixed_bits) - 1, form.fixed_bits
        return
    if form.flags & _MAY_COMPRESS_VALUES:
        packed = snappy.compress(value)
        yield flag(len(packed) < len(value))
        value = min(value, packed, key=len)
    yield bit_varint(len(value)) if form.varint_sizes else (len(value), 17)
    yield octets(value)

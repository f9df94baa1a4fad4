"""Valve's LZSS, which packs string tables up to build 962."""

from gem_stream.errors import DamageError

MAGIC = b"LZSS"
_HEADER_BYTES = 8


def declared_size(data: bytes) -> int:
    return int.from_bytes(data[len(MAGIC) : _HEADER_BYTES], "little")


def decompress(data: bytes) -> bytes:
    """Groups of a flag byte and eight items: 0 is a literal, 1 a copy of earlier output."""
    size, out = declared_size(data), bytearray()
    source = iter(data[_HEADER_BYTES:])
    try:
        for flags in source:
            for item in range(8):
                if not flags >> item & 1:
                    out.append(next(source))
                    continue
                high, low = next(source), next(source)
                count, distance = (low & 15) + 1, (high << 4 | low >> 4) + 1
                if count == 1:
                    return _checked(out, size)
                for _ in range(count):
                    out.append(out[-distance])
            if len(out) > size:
                break
    except (StopIteration, IndexError):
        pass
    raise DamageError("an LZSS block is malformed")


def _checked(out: bytearray, size: int) -> bytes:
    if len(out) != size:
        raise DamageError(f"an LZSS block holds {len(out)} bytes, not the {size} that it declares")
    return bytes(out)

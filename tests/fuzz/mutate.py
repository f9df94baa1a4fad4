"""Seeded damage to bytes."""

_TELLING = [b"\0", b"\x7f", b"\x80", b"\xff", b"\xff\xff\xff\xff\x0f", b"\xff" * 9 + b"\x01"]


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 4, 16))):
        at, size = rng.randrange(len(data) + 1), rng.choice((1, 1, 2, 4, 30))
        match rng.randrange(8):
            case 0 | 1 | 2 if at < len(data):
                data[at] ^= 1 << rng.randrange(8)
            case 3:
                data[at : at + size] = rng.randbytes(size)
            case 4:
                telling = rng.choice(_TELLING)
                data[at : at + len(telling)] = telling
            case 5:
                del data[at : at + size]
            case 6:
                data[at:at] = data[rng.randrange(len(data) + 1) :][:size]
            case _:
                del data[at:]
    return bytes(data)

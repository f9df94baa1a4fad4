"""Works out how a float with a declared range and bit count is sent."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

ROUND_DOWN = 1
ROUND_UP = 2
EXACT_ZERO = 4
INTEGERS = 8


class Quantizer(NamedTuple):
    """On the wire: a bit for each flag that is left (low, high, zero), then `bits` bits."""

    bits: int
    low: float
    high: float
    flags: int


def _settle_flags(flags: int, low: float, high: float) -> int:
    if (low == 0 and flags & ROUND_DOWN) or (high == 0 and flags & ROUND_UP):
        flags &= ~EXACT_ZERO
    if flags & EXACT_ZERO and low == 0:
        flags = flags & ~EXACT_ZERO | ROUND_DOWN
    if flags & EXACT_ZERO and high == 0:
        flags = flags & ~EXACT_ZERO | ROUND_UP
    if low > 0 or high < 0:
        flags &= ~EXACT_ZERO
    return INTEGERS if flags & INTEGERS else flags


def _survives_rounding(value: np.float32, bits: int, low: np.float32, high: np.float32) -> bool:
    top, span = np.float32((1 << bits) - 1), high - low
    exact_scale = scale = top / span
    for shrink in (0.9999, 0.99, 0.9, 0.8, 0.7):
        if scale * span <= top:
            break
        scale = exact_scale * np.float32(shrink)
    step = np.trunc((value - low) * scale)
    return bool(low + span * (step * (np.float32(1) / top)) == value)


@lru_cache(1024)
def quantizer(bits: int, declared_low: float, declared_high: float, flags: int) -> Quantizer:
    """Computes in float32, as the game does. In float64 some fields would lose a flag's bit."""
    flags = _settle_flags(flags & 15, declared_low, declared_high)
    with np.errstate(all="ignore"):
        low, high = np.float32(declared_low), np.float32(declared_high)
        if flags & ROUND_DOWN:
            high -= (high - low) / np.float32(1 << bits)
        elif flags & ROUND_UP:
            low += (high - low) / np.float32(1 << bits)
        if flags & INTEGERS:
            span = np.float32(2) ** np.ceil(np.log2(max(high - low, np.float32(1))))
            while (1 << bits) <= span and bits < 32:
                bits += 1
            high = low + span - span / np.float32(1 << bits)
        for flag, value in ((ROUND_DOWN, low), (ROUND_UP, high), (EXACT_ZERO, np.float32(0))):
            if flags & flag and _survives_rounding(value, bits, low, high):
                flags &= ~flag
    return Quantizer(bits, float(low), float(high), flags & ~INTEGERS)

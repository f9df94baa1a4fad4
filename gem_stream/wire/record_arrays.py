"""Arrays of records, whose fields have names both in kernels and in Python."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RecordArray = NDArray[Any]
ArrayRow = Any  # one element, by reference


def record_type(integers: str, floats: str = "") -> np.dtype[Any]:
    """A record of int64 and float32 fields, each given as names with spaces between them."""
    fields = [(name, "i8") for name in integers.split()] + [(name, "f4") for name in floats.split()]
    return np.dtype((np.record, np.dtype(fields, align=True)))

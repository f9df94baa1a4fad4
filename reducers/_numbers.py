"""Reads a write as a number, whichever way a build declares its field."""

import numpy as np

import gem_stream as gs


@gs.kernel
def number(writes: gs.Writes, write: int) -> float:
    """NaN for a value that is no number, such as text."""
    kind = writes.kind_of_field[writes.field[write]]
    if kind == gs.FieldKind.FLOAT:
        return writes.real[write]  # type: ignore[no-any-return]
    return float(writes.value[write]) if kind <= gs.FieldKind.UINT else np.nan

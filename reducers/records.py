"""For a result that offers its table's rows as structs too."""

from collections.abc import Sequence
from typing import Any

import gem_stream as gs


def rows_like(record: type, key: str | Sequence[str] = (), **rests_on: Any) -> gs.Rows:
    """Declares a table with a column for each of the struct's fields, and with its docstring."""
    return gs.Rows(gs.Table.of(record, ()).columns, key, about=record.__doc__ or "", **rests_on)

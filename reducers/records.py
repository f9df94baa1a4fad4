"""For a result that offers its table's rows as structs too."""

from collections.abc import Sequence
from typing import Any

import gem_stream as gs


def rows_like(record: type, key: str | Sequence[str] = (), **rests_on: Any) -> gs.Rows:
    """Declares a table that has a column for each of the struct's fields."""
    return gs.Rows(gs.Table.of(record, ()).columns, key, **rests_on)

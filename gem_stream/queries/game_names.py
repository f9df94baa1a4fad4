"""What a query knows of the game itself: the table `catalog` and the function `display_name`."""

from functools import cache
from typing import Any

import pyarrow as pa

from gem_stream.game_names import catalog, display_name
from gem_stream.tables.table import Table

CATALOG = "catalog"

_COLUMNS = {"name": str, "kind": str, "id": int, "price": int, "display_name": str}
_KINDS = {"item_": "item", "special_bonus_": "talent", "": "ability"}  # by a name's start


@cache
def catalog_table() -> Any:
    """In Arrow's form."""
    rows = (
        [name, _kind(name), entry.id, entry.price, display_name(name)]
        for name, entry in catalog().items()
    )
    return Table(_COLUMNS, rows).to_arrow()


def display_names(names: Any) -> Any:
    """Of an Arrow column. Python runs once for each distinct name."""
    coded = names.combine_chunks().dictionary_encode()
    shown = pa.array(map(display_name, coded.dictionary.to_pylist()), pa.string())
    return shown.take(coded.indices)


def _kind(name: str) -> str:
    return next(kind for start, kind in _KINDS.items() if name.startswith(start))

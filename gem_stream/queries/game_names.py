"""What a query knows of the game itself: the table `catalog` and the function `display_name`."""

from functools import cache
from typing import Any

from gem_stream.game_names import catalog, display_name
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

CATALOG = "catalog"
CATALOG_DECLARED = Rows(
    {"name": str, "kind": str, "id": int, "price": int, "display_name": str},
    "name",
    about="""A row for each item, ability and talent that gem-stream knows. It needs no source.

    name: the game's own, such as item_blink.
    kind: item, ability or talent.
    id: the game's number.
    price: an item's, in gold, in the newest patch that gem-stream knows.
    display_name: the name that players see. The SQL function of this name gives it too.
    """,
)

_KINDS = {"item_": "item", "special_bonus_": "talent", "": "ability"}  # by a name's start


@cache
def catalog_table() -> Any:
    """In Arrow's form."""
    rows = (
        [name, _kind(name), entry.id, entry.price, display_name(name)]
        for name, entry in catalog().items()
    )
    return Table(CATALOG_DECLARED.columns, rows).to_arrow()


def display_names(names: Any) -> Any:
    """Of an Arrow column. Python runs once for each distinct name."""
    import pyarrow as pa  # an extra, which `gem-stream tables` does without

    coded = names.combine_chunks().dictionary_encode()
    shown = pa.array(map(display_name, coded.dictionary.to_pylist()), pa.string())
    return shown.take(coded.indices)


def _kind(name: str) -> str:
    return next(kind for start, kind in _KINDS.items() if name.startswith(start))

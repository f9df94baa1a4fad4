"""What a result and a reducer bring, to be shown in their own way."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

R = TypeVar("R", covariant=True)
RowsOf = Callable[[str], list[dict[str, Any]]]


class View(Generic[R]):
    """How a result is shown."""

    def __init__(self, result: R) -> None:
        self.result = result


class Summary:
    """What a reducer's tables say over several matches."""

    def __init__(self, rows_of: RowsOf) -> None:
        self.rows_of = rows_of

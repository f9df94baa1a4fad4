"""A column of text as numbers into a list of names, so that no row needs a Python object."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Names:
    """A column of text as numbers into a list of names, which `rows.extend` takes as it is.

    Row `r` is `names[codes[r]]`. A code of -1 is a null, and so is a name that is None.
    """

    __slots__ = "codes", "names"

    def __init__(self, codes: NDArray[np.integer], names: Sequence[Any]) -> None:
        self.codes, self.names = codes, names

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Names":
        """The rows that a mask, a slice or an array of places picks."""
        return Names(self.codes[rows], self.names)

    def tolist(self) -> list[Any]:
        """Each row's name, or None."""
        return [None if code < 0 else self.names[code] for code in self.codes.tolist()]

    def fits(self, *patterns: str) -> NDArray[np.bool_]:
        """A mask of the rows whose name fits one of the glob patterns, such as `*_tower*`."""
        fitting = np.zeros(len(self.names) + 1, np.bool_)
        fitting[[code for code in self.used() if _fits(self.names[code], patterns)]] = True
        return fitting.take(self.codes)

    def used(self) -> list[int]:
        """The distinct codes that some row has, but for -1."""
        is_used = np.zeros(len(self.names) + 1, np.bool_)
        is_used[self.codes] = True
        codes: list[int] = is_used[:-1].nonzero()[0].tolist()
        return codes


@lru_cache(1 << 14)
def _fits(name: str | None, patterns: tuple[str, ...]) -> bool:
    return name is not None and any(fnmatchcase(name, pattern) for pattern in patterns)

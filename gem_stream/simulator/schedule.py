"""Calls that wait for their step."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any


class Schedule:
    def __init__(self) -> None:
        self._waiting: defaultdict[int, list[Callable[[], object]]] = defaultdict(list)

    def add(self, step: int, call: Callable[..., object], /, *args: Any, **kwargs: Any) -> None:
        self._waiting[step].append(partial(call, *args, **kwargs))

    def run(self, step: int) -> None:
        """In the order in which they were added, also those that are added meanwhile."""
        while step in self._waiting:
            for call in self._waiting.pop(step):
                call()

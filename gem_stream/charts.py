"""The built-in reducers' charts, as matplotlib figures that show in a notebook."""

from importlib import import_module
from typing import Any

from gem_stream.extras import require

_BUILT_IN = import_module("gem_stream.reducers.charts")
__all__ = _BUILT_IN.__all__


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"there is no chart {name!r}: choose from {', '.join(__all__)}")
    require("matplotlib", "charts", "a chart")
    return getattr(_BUILT_IN, name)


def __dir__() -> list[str]:
    return __all__

"""Imports the libraries of an optional feature, or says how to install them."""

import importlib
import re
import sys
from types import ModuleType

from gem_stream.errors import UsageError

_DISTRIBUTION = "gem-stream"


class MissingExtra(UsageError, ImportError):
    """A feature needs a library that is not installed."""


def require(module: str, extra: str, feature: str) -> ModuleType:
    """Import `module`, which `extra` brings, as in `require("pyarrow", "tables", "Parquet")`."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        # Naming the libraries works however gem-stream itself was installed.
        libraries = " ".join(f'"{each}"' for each in _libraries(extra) or [module])
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MissingExtra(
            f"{feature} needs {error.name}, from the extra '{extra}'. "
            f"Install it with: {python} -m pip install {libraries}"
        ) from None


def _libraries(extra: str) -> list[str]:
    from importlib import metadata

    try:
        requirements = metadata.requires(_DISTRIBUTION) or []
    except metadata.PackageNotFoundError:  # run from a checkout that is not installed
        return []
    found: list[str] = []
    for line in requirements:
        library, _, marker = line.partition(";")
        if re.search(rf"""extra == ["']{extra}["']""", marker):
            ours = re.fullmatch(rf"{_DISTRIBUTION}\[(.*)\]", library.strip())
            inner = [_libraries(name) for name in ours[1].split(",")] if ours else [[library]]
            found += [each.strip() for group in inner for each in group]
    return list(dict.fromkeys(found))

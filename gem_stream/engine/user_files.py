"""Imports a user's file of reducers, so that they can be pickled to a worker that lacks it."""

import atexit
import copyreg
import functools
import hashlib
import re
import shutil
import sys
import tempfile
import threading
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from gem_stream.engine.reducer import Foldable

_SOURCE = "__gem_stream_source__"
_lock = threading.RLock()  # a worker may unpickle on several threads


def import_file(path: Path, source: bytes) -> ModuleType:
    """Run a file as a module, named after its whole path so that equal names do not clash."""
    stem = re.sub(r"\W", "_", path.stem)
    name = f"{stem}_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    return _import(name, str(path), source)


def source_of(module: ModuleType | None, file: str | None) -> bytes | None:
    """The source that `import_file` ran, as the file may have changed; else the file's content."""
    if (source := getattr(module, _SOURCE, None)) is not None:
        return bytes(source)
    return (
        Path(file).read_bytes() if file and file.endswith(".py") and Path(file).is_file() else None
    )


def _import(name: str, path: str, source: bytes) -> ModuleType:
    with _lock:
        if getattr(sys.modules.get(name), _SOURCE, None) == source:
            return sys.modules[name]
        file = _on_disk(Path(path), name, source)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        sys.path.append(str(file.parent))  # last, so that files beside it cannot hide a library
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            sys.path.remove(str(file.parent))
        setattr(module, _SOURCE, source)
        for value in list(vars(module).values()):
            kind = value if isinstance(value, type) else type(value)
            if issubclass(kind, Foldable) and not kind.__module__.startswith("gem_stream."):
                copyreg.pickle(kind, functools.partial(_pickle, (name, path, source)))
        return module


def _on_disk(path: Path, name: str, source: bytes) -> Path:
    """A file with this source, for tracebacks and Numba's cache: the original, or else a copy."""
    try:
        if path.read_bytes() == source:
            return path
    except OSError:
        pass
    folder = tempfile.mkdtemp(prefix="gem-stream-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, f"{name}.py")
    copy.write_bytes(source)
    return copy


def _pickle(origin: tuple[str, str, bytes], reducer: Foldable[Any]) -> tuple[Any, ...]:
    kind = type(reducer)
    return _unpickle, (origin, kind.__module__, kind.__qualname__), reducer.__getstate__()


def _unpickle(origin: tuple[str, str, bytes], module: str, class_name: str) -> Any:
    _import(*origin)
    return object.__new__(attrgetter(class_name)(sys.modules[module]))

"""A disk cache for kernels with one file for each distinct piece of machine code.

Numba's own cache looks only at the kernel's file, so it runs stale code after an edit to a helper
elsewhere, and processes that start together race on its index. Here the file's name is a digest
of all that went into the code, and there is no index.
"""

import contextlib
import hashlib
import logging
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from gem_stream.atomic import replacing
from gem_stream.jit.fingerprint import describe_function, describe_type

# Gets a record before each compilation, so that a front end can explain the wait.
compile_log = logging.getLogger("gem_stream.compile")


class _KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._function = function
        self._codec = CompileResultCacheImpl(function)  # also finds a folder that is writable

    def _path(self, signature: Any, codegen: Any) -> Path:
        ingredients = (
            describe_function(self._function),
            [describe_type(argument) for argument in signature],
            (sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()),
        )
        digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:24]
        folder = Path(self._codec.locator.get_cache_path())
        return folder / f"{self._function.__name__}-{digest}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = pickle.loads(self._path(signature, context.codegen()).read_bytes())
            return self._codec.rebuild(context, stored)
        except (OSError, EOFError, ImportError, pickle.UnpicklingError):
            compile_log.info("compiling %s", self._function.__qualname__)
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._codec.check_cachable(result):
            return
        path = self._path(signature, result.codegen)
        with contextlib.suppress(OSError):  # a full disk costs only a later compilation
            self._codec.locator.ensure_cache_path()
            with replacing(path) as draft:
                draft.write_bytes(dumps(self._codec.reduce(result)))


def attach_cache(dispatcher: Any) -> None:
    """Cache the dispatcher's code on disk, if its function comes from a file."""
    with contextlib.suppress(RuntimeError):  # Numba's word for "no file, or no writable folder"
        dispatcher._cache = _KernelCache(dispatcher.py_func)

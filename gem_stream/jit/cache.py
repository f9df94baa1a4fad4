"""A disk cache for kernels with one file for each distinct piece of machine code.

Numba's own cache looks only at the kernel's file, so it runs stale code after an edit to a helper
elsewhere, and processes that start together race on its index. Here the file's name is a digest of
all that went into the code but `compiler.py`, and there is no index. A file that fails its checksum
is compiled again.

This rests on private parts of Numba, which is why pyproject.toml gives Numba an upper bound.
"""

import functools
import hashlib
import inspect
import logging
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from gem_stream.atomic import replacing
from gem_stream.jit.fingerprint import describe_function, describe_type

# Gets a record before each compilation, so that a front end can explain the wait, and one
# warning if compiled code cannot be kept.
compile_log = logging.getLogger("gem_stream.compile")

_FORMAT = 2  # raise it when `compiler.py` makes other code of the same kernel
_CHECKSUM_BYTES = hashlib.sha256().digest_size  # at the end of each file


class _NoCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        compile_log.info("compiling %s", self._function.__qualname__)
        return None


class _KernelCache(_NoCache):
    def __init__(self, function: Any, is_ours: bool) -> None:
        super().__init__(function)
        self._is_ours = is_ours
        self._codec = CompileResultCacheImpl(function)  # also finds a folder that is writable

    def _path(self, signature: Any, codegen: Any) -> Path:
        ingredients = (
            describe_function(self._function),
            [describe_type(argument) for argument in signature],
            (
                _FORMAT,
                sys.version,
                numba.__version__,
                numba.config.BOUNDSCHECK,
                codegen.magic_tuple(),
            ),
        )
        digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:24]
        folder = Path(self._codec.locator.get_cache_path())
        return folder / f"{self._function.__name__}-{digest}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not self._is_ours:  # ours need nothing of Numba's library, which takes 0.2 s to load
            context.refresh()
        path = self._path(signature, context.codegen())
        with suppress(OSError, ImportError, AttributeError):  # no file, or it names a lost class
            data = path.read_bytes()
            code, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):  # damaged machine code would crash the process
                return self._codec.rebuild(context, pickle.loads(code))
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._codec.check_cachable(result):
            return
        (name, form, (machine_code, _)), *others = self._codec.reduce(result)
        library = name, form, (machine_code, _entry_point_alone(result))
        path, code = self._path(signature, result.codegen), dumps((library, *others))
        try:
            self._codec.locator.ensure_cache_path()
            with replacing(path) as draft:
                draft.write_bytes(code + _checksum(path, code))
        except OSError as error:
            if not os.access(path, os.R_OK):  # else another process has just stored it
                _warn_once(error.strerror)


def _entry_point_alone(result: Any) -> bytes:
    """Bitcode that defines only the symbol which Python calls.

    Numba would store all the kernel's bitcode, to link it into callers, and parse it at each load.
    Other kernels call a copy of their own, so a load needs only to know that this symbol is there.
    """
    symbol = result.fndesc.llvm_cpython_wrapper_name
    bitcode: bytes = llvm.parse_assembly(f'@"{symbol}" = global i8 0').as_bitcode()
    return bitcode


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


@functools.cache
def _warn_once(cause: str) -> None:
    compile_log.warning(
        f"compiled code cannot be kept ({cause}), so each run compiles for up to half a minute. "
        "Set NUMBA_CACHE_DIR to a folder that can be written"
    )


def attach_cache(dispatcher: Any, is_ours: bool) -> None:
    """Cache the dispatcher's code on disk, if its function comes from a file."""
    function = dispatcher.py_func
    try:
        dispatcher._cache = _KernelCache(function, is_ours)
    except RuntimeError:  # Numba raises it if there is no source file, or no writable folder
        dispatcher._cache = _NoCache(function)
        if Path(inspect.getfile(function)).is_file():
            _warn_once("no folder for it can be written")

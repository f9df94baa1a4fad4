"""The one decorator that compiles a function with Numba."""

import faulthandler
import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from gem_stream.jit.cache import attach_cache
from gem_stream.jit.compiler import HelperCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Reference counting makes helpers that take arrays ten times slower, and a call that is not
# inlined costs another 2.5 times.
_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_CRASH_HINT = "kernel {} (if it crashes, set NUMBA_BOUNDSCHECK=1 to find the bad index)"
_STANDARD_ERROR = 2


def kernel(function: F) -> F:
    """Compiles `function` with Numba on first use, and keeps the machine code on disk.

    Python can call a kernel, which then releases the GIL. So can another kernel, which inlines it.
    The cache notices an edit to any helper or constant that the kernel reaches.

    A kernel cannot allocate, so make arrays in Python and pass them in. Call it with the same types
    each time, as read-only and writable arrays compile separately. Keep integers int64: Numba makes
    a float64 of a variable that may be signed or unsigned.

    Indexes are not checked. While you develop, set `NUMBA_BOUNDSCHECK=1` to check them, or
    `NUMBA_DISABLE_JIT=1` to run kernels as plain Python in a debugger.

    Compiled code is kept beside the source or, where that is read-only, in the user's cache folder.
    `NUMBA_CACHE_DIR` moves it. If no folder can be written, each run warns and compiles.
    """
    if numba.config.DISABLE_JIT:
        return function
    is_ours = (function.__module__ or "").startswith("gem_stream.")

    @functools.cache
    def compiled() -> Any:
        options = {**_OPTIONS, "pipeline_class": KernelCompiler} if is_ours else _OPTIONS
        dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
        attach_cache(dispatcher, is_ours)
        if not is_ours and not faulthandler.is_enabled():
            faulthandler.enable(_STANDARD_ERROR, all_threads=False)
        return dispatcher

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return compiled()(*args, **kwargs)

    if not is_ours:
        # A crash can print nothing but faulthandler's traceback, so the hint is a frame's name.
        wrapper = cast(FunctionType, call)
        wrapper.__code__ = wrapper.__code__.replace(co_name=_CRASH_HINT.format(function.__name__))
    # Other kernels get a copy with no Python wrapper, which compiles much sooner.
    options = {**_OPTIONS, "pipeline_class": HelperCompiler} if is_ours else dict(_OPTIONS)
    overload(call, jit_options=options, strict=False)(lambda *args, **kwargs: function)
    return cast(F, call)

"""Numba's compiler, adjusted for gem-stream's own kernels. Users' kernels get Numba's as it is.

So our kernels, the built-in reducers' too, must never index with a variable that is negative, and
their helpers cannot use Python objects. After a change here, raise `_FORMAT` in `cache.py`.

This rests on private parts of Numba, as the cache does.
"""

from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import InlineOverloads
from numba.core.types import Array, Integer, uint64
from numba.core.types.containers import BaseTuple


def _unsigned(index: Any) -> Any:
    if isinstance(index, BaseTuple):
        return BaseTuple.from_types([_unsigned(each) for each in index])
    return uint64 if isinstance(index, Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):  # type: ignore[misc]
    """A computed index never counts from the end, so no access has to ask whether it does."""

    _name = "gem_stream_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_access = isinstance(node, ir.SetItem) or getattr(node, "op", "") == "getitem"
            if is_access and isinstance(signature.args[0], Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class KernelCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndexes, InlineOverloads)
        passes.finalize()
        return [passes]


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The kernel that it ends up in is optimized whole."""

    def _finalize_final_module(self) -> None:
        self._finalized = True  # with no machine code

    @property
    def codegen(self) -> "_HelperLibrary":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """Stands in for the code generator's, which would write into the machine code."""


class HelperCompiler(KernelCompiler):
    """Compiles a kernel that another calls only as far as inlining needs.

    Numba would optimize it and make machine code of it, and do both again in each caller. Such a
    helper cannot use Python objects as it runs, as `print` does.
    """

    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)

"""Compiles a kernel that another kernel calls only as far as inlining needs.

Numba would optimize each helper and make machine code of it, and then do both again in each
caller, at every level. This rests on private parts of Numba, as the cache does.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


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


class HelperCompiler(Compiler):  # type: ignore[misc]
    """Not for code that needs Python objects as it runs, as `print` does."""

    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)

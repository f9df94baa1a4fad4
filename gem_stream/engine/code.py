"""Finds the code that a reducer runs: the user's modules, the installed libraries, and ours."""

import ast
import hashlib
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.user_files import source_of

_OUR_PACKAGES = "gem_stream", "gem_stream.reducers"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# A line of an installed library's RECORD. Its scripts and its metadata differ between installs.
_RECORDED_FILE = re.compile(r"^(?!\.\./|[^/]*\.dist-info/).*,sha256=.*$", re.MULTILINE)


class _Module(NamedTuple):
    source: bytes
    tree: ast.Module


class UsersCode:
    """The modules of some classes, and all that those import, found without importing any.

    modules: the user's own, by name. The package of an installed reducer counts as the user's.
    libraries: the names of the other installed packages among them.
    without_source: the modules of reducers that have no file, as in a notebook.
    """

    def __init__(self, classes: Collection[type]) -> None:
        self._classes = sorted(classes, key=repr)
        self.modules: dict[str, _Module] = {}
        self.libraries, self.without_source = set[str](), list[str]()
        of_reducers = {each.__module__ for each in classes if issubclass(each, Foldable)}
        own_packages = {name.partition(".")[0] for name in of_reducers}
        waiting, seen = sorted({each.__module__ for each in classes}), set[str]()
        for name in waiting:  # it grows by the imports of each
            package, module = name.partition(".")[0], sys.modules.get(name)
            is_standard = package in sys.stdlib_module_names and package not in of_reducers
            if name in seen or package == _OUR_PACKAGES[0] or is_standard:
                continue
            seen.add(name)
            file = getattr(module, "__file__", None) if module else _file_of(name)
            if package not in own_packages and _LIBRARY_FOLDERS & set(Path(file or "").parts):
                self.libraries.add(package)
            elif (source := source_of(module, file)) is not None:
                self.modules[name] = _Module(source, tree := ast.parse(source))
                is_package = Path(file or "").name == "__init__.py"
                parent = name if is_package else name.rpartition(".")[0]
                waiting += _imports(tree, getattr(module, "__package__", parent))
            elif name in of_reducers:
                self.without_source.append(name)

    def settings(self, module: str) -> list[tuple[str, Any]]:
        """A module's values that its file may not show, such as one from the environment.

        They are its reducers' class attributes, and the values that its classes read, at any
        remove. In a module with no reducer, any function may be used, and any value that a module
        reads as in `config.LIMIT`.
        """
        nodes, values = ast.walk(self.modules[module].tree), _values_of(module)
        bodies = {n.name: n for n in nodes if isinstance(n, ast.ClassDef | ast.FunctionDef)}
        classes = [each for each in self._classes if each.__module__ == module]
        reducers = [each for each in classes if issubclass(each, Foldable)]
        waiting = [each.__name__ for each in classes] if reducers else [*bodies, *self._dotted()]
        names = set[str]()
        for name in waiting:  # it grows by the names that each class or function reads
            if name not in names and name in bodies:
                waiting += (n.id for n in ast.walk(bodies[name]) if isinstance(n, ast.Name))
            names.add(name)
        read = [(name, values[name]) for name in sorted(names & values.keys())]
        read += (pair for each in reducers for pair in vars(each).items())
        return [pair for pair in read if not pair[0].startswith("__") and _is_data(pair[1])]

    def _dotted(self) -> set[str]:
        nodes = (node for each in self.modules.values() for node in ast.walk(each.tree))
        return {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def _values_of(module: str) -> Mapping[str, Any]:
    return vars(sys.modules[module]) if sys.modules.get(module) else {}


def _file_of(name: str) -> str | None:
    """The file of a module that has not been imported yet, as one that a function imports."""
    package, *inner = name.split(".")
    with suppress(ImportError, ValueError):
        spec = find_spec(package)
        for each in inner:
            folders = spec and spec.submodule_search_locations
            spec = PathFinder.find_spec(each, folders) if folders else None
        return spec.origin if spec and spec.has_location else None
    return None


def _imports(tree: ast.Module, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{each.name}" for each in node.names))


def _is_data(value: Any) -> bool:
    is_code = callable(value) or hasattr(value, "__get__") or isinstance(value, ModuleType)
    return not is_code and type(value).__module__ not in ("logging", "typing", "types")


@cache
def library_code(package: str) -> bytes:
    """The version and the files' hashes of an installed package, and of all that it requires."""
    from importlib import metadata  # slow to import

    waiting, found = list(_distributions().get(package, ())), dict[str, bytes]()
    for name in (each for each in waiting if each not in found):  # it grows by their requirements
        with suppress(metadata.PackageNotFoundError):  # one for another platform
            library = metadata.distribution(name)
            files = sorted(_RECORDED_FILE.findall(library.read_text("RECORD") or ""))
            found[name] = repr([library.version, *files]).encode()
            required = (each for each in library.requires or () if "extra ==" not in each)
            waiting += (re.split(r"[^\w.-]", each)[0] for each in required)
    return digest_of(sorted(found.values())).encode()


@cache
def _distributions() -> Mapping[str, list[str]]:
    from importlib import metadata

    return metadata.packages_distributions()


@cache
def our_code() -> bytes:
    """A digest of our files. Our version number would miss a correction between two releases."""
    specs = filter(None, map(find_spec, _OUR_PACKAGES))
    folders = (folder for spec in specs for folder in spec.submodule_search_locations or ())
    files = (file for folder in folders for file in Path(folder).rglob("[!.]*.*"))
    kept = {file for file in files if file.suffix in (".py", ".tsv", ".txt")}
    return digest_of(sorted(file.read_bytes() for file in kept)).encode()


def digest_of(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(hashlib.sha256(piece).digest())
    return digest.hexdigest()[:16]

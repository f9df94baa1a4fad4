"""The core names no built-in reducer or table, in an import or in a string."""

import ast
import re
from pathlib import Path

import pytest

import gem_stream as gs
from gem_stream.engine.registry import OURS
from tests.many.support import small_match

CORE = Path(__file__).parents[1] / "gem_stream"
# The simulator's truth is written in the reducers' terms, and `gs.charts` lists their charts.
# The game's client has sections such as `draft`, and Valve's icon server a folder `items`.
EXEMPT = "simulator", "gsi", "art.py", "charts.py", "charts.pyi"
EXEMPT += ("game_map.py",)  # its landmarks, lanes and camps are things on the map
MIGRATIONS = "old_match_folders.py", "version_1.py"  # they list what past releases stored
EXEMPT_FILES = ("queries/event_tables.py",)  # it explains columns, in words such as "damage"
COMMANDS = (
    "cli/opendota.py",
    "cli/verify.py",
    "cli/report.py",
)  # each imports its topic


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    """Of the reducers and their tables, and of the reducers' classes."""
    replay = small_match(tmp_path_factory.mktemp("names") / "a.dem")
    tables = gs.analyze(replay, [gs.load_reducer(name) for name in OURS]).tables()
    own = {"players", "kills"}  # the core's own table, and one of the game view's figures
    own |= {"opendota", "verify"}  # which are also the names of commands
    return {*OURS, *tables} - own, {at.partition(":")[2] for at in OURS.values()}


def namings(source, is_python, names, classes):
    """A name such as `draft` is also a word, so alone in a sentence it does not count."""
    texts = re.findall(r"""["']([^"'\n]*)["']""", source) + source.splitlines()
    if is_python:
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {n.value for n in nodes if isinstance(n, ast.Expr)}  # their examples may
        constants = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        texts = [n.value for n in constants if isinstance(n.value, str)]
        for node in (n for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)):
            line = ast.unparse(node)
            if re.search(r"\breducers\b", line):
                yield line
    for text in texts:
        found = names & set(re.findall(r"\w+", text))
        is_called = classes & set(re.findall(r"(\w+)\(", text))
        if text in names or len(found) > 1 or any("_" in name for name in found) or is_called:
            yield text


def test_the_core_names_no_built_in(names):
    files = [f for f in CORE.rglob("*") if f.suffix in (".py", ".pyi", ".html", ".css", ".js")]
    found = [
        (file.relative_to(CORE).as_posix(), text)
        for file in files
        if file.relative_to(CORE).parts[0] not in EXEMPT and file.name not in MIGRATIONS
        if file.relative_to(CORE).as_posix() not in (*COMMANDS, *EXEMPT_FILES)
        for text in namings(file.read_text(encoding="utf-8"), "py" in file.suffix, *names)
    ]
    assert len(files) > 100 and found == []


@pytest.mark.parametrize(
    ("source", "is_python"),
    [
        ('tables["draft"]', True),
        ('f"no {x} in lane_gaps"', True),
        ('help = "Default: draft, lanes"', True),
        ('hint = "such as Ledger()"', True),
        ("from gem_stream.reducers import summarize_gaps", True),
        ("from gem_stream import reducers", True),
        ("{{ rows_of(analysis, 'draft') }}", False),
    ],
)
def test_the_scan_finds_each_way_to_name_one(names, source, is_python):
    assert list(namings(source, is_python, *names))

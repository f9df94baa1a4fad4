"""When a reducer is the same as before."""

import importlib
import sys
from collections import defaultdict

import pytest
from gem_stream.reducers import Laning, Positions

import gem_stream as gs
from gem_stream.engine import code
from gem_stream.engine.identity import identity_of, key_of
from tests.engine.support import Total

MINE = """
import os
import gem_stream as gs
from rules import LEAST

FACTOR = int(os.environ.get("FACTOR", 1))

class Mine(gs.Reducer):
    def start(self):
        import late
        return [LEAST * FACTOR]
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes the user's files, and imports them anew."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(**changed):
        files = {"mine": MINE, "rules": "LEAST = 5", "late": "", "unused": ""} | changed
        for name, source in files.items():
            (tmp_path / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return identity_of(importlib.import_module("mine").Mine())

    yield load
    for name in "mine", "rules":
        sys.modules.pop(name, None)


def test_the_same_files_give_the_same_identity(load):
    assert load().is_certain and load() == load(unused="x = 1")


@pytest.mark.parametrize(
    "changed", [{"mine": MINE.replace("*", "+")}, {"rules": "LEAST = 6"}, {"late": "x = 1"}]
)
def test_an_edit_to_any_module_that_it_imports_shows(load, changed):
    assert load().digest != load(**changed).digest


def test_a_setting_of_its_module_shows(load, monkeypatch):
    before = load()
    monkeypatch.setenv("FACTOR", "2")
    assert load().digest != before.digest


def test_a_setting_that_it_reads_from_another_module_shows(load, monkeypatch):
    mine = MINE.replace("from rules import LEAST", "import rules").replace("[LE", "[rules.LE")
    rules = "import os; LEAST = os.environ.get('LEAST')"
    before = load(mine=mine, rules=rules)
    monkeypatch.setenv("LEAST", "2")
    assert before.is_certain and load(mine=mine, rules=rules).digest != before.digest


def test_an_edit_inside_a_package_that_is_not_imported_yet_shows(load, tmp_path):
    (tmp_path / "later").mkdir()
    mine, digests = MINE.replace("import late", "import later.rule"), set()
    for source in "x = 1", "x = 2":
        (tmp_path / "later" / "rule.py").write_text(source)
        digests.add(load(mine=mine).digest)
    assert len(digests) == 2


def test_a_change_to_an_installed_library_or_to_one_that_it_requires_shows(
    load, tmp_path, monkeypatch
):
    site, digests = tmp_path / "site-packages", []

    def install(name, file_hash, requires=""):
        (info := site / f"{name}-1.dist-info").mkdir(parents=True, exist_ok=True)
        (site / f"{name}.py").touch()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n{requires}")
        (info / "RECORD").write_text(f"{name}.py,sha256={file_hash},0\n")

    for outer, inner in "aa", "aa", "ba", "bb":
        install("outer", outer, "Requires-Dist: inner>=1\n")
        install("inner", inner)
        monkeypatch.syspath_prepend(site)
        code.library_code.cache_clear()
        code._distributions.cache_clear()
        digests.append(load(late="import outer").digest)
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_parameters_show_at_any_depth():
    reducers = Laning(), Laning(min_visit_s=9), Positions(), gs.Window(Positions(5), 0, 9)
    identities = [identity_of(each) for each in (*reducers, gs.Window(Positions(6), 0, 9))]
    assert len({each.digest for each in identities}) == 5
    assert all(each.is_certain for each in identities)
    assert identity_of(Laning(min_visit_s=20)) == identities[0]


def test_what_is_no_plain_data_is_never_certain():
    class Local(Total):
        pass

    doubtful = Total(lambda hit: 1), Total(defaultdict(list)), Total(object()), Local()
    assert identity_of(Total({"a": [1, 2.5]})).is_certain
    assert not any(identity_of(each).is_certain for each in doubtful)


def test_one_run_folds_equal_reducers_once_and_no_others():
    rule, others = (lambda: 1), [lambda: 1 for _ in range(2)]
    assert key_of(Total([1])) == key_of(Total([1])) != key_of(Total((1,)))
    assert key_of(Total(rule)) == key_of(Total(rule))
    assert key_of(Total(others[0])) != key_of(Total(others[1]))

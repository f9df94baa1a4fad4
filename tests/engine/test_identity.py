"""When a reducer is the same as before."""

import importlib
import sys
from collections import defaultdict

import pytest
from gem_stream.reducers import Laning, Positions

import gem_stream as gs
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

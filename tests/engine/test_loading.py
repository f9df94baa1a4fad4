import os
import pickle
import subprocess
import sys
import textwrap
import traceback

import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Scoreboard

import gem_stream as gs
from gem_stream.engine.registry import DEFAULT_REDUCERS
from tests.engine.support import Total, duel

MINE = """
import msgspec
import numpy as np
import gem_stream as gs

@gs.kernel
def add(values, total):
    for value in values:
        total[0] += {factor} * value

class Row(msgspec.Struct):
    damage: int

class Mine(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")
    def start(self): return np.zeros(1, np.int64)
    def fold(self, state, batch): add(batch.combat.value, state)
    def result(self, state, match): return Row(int(state[0]))

class Needy(Mine):
    def __init__(self, n): self.n = n

early = gs.Window(Needy(1), 0, 2)
"""


def write(folder, text=MINE, factor=1):
    folder.mkdir(exist_ok=True)
    (folder / "reducers.py").write_text(text.format(factor=factor))
    return folder / "reducers.py"


def python(program, *arguments, stdin=b""):
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr.decode()
    return done


def test_registered_names_and_modules():
    assert [type(gs.load_reducer(n)) for n in DEFAULT_REDUCERS] == [
        Scoreboard,
        Draft,
        Lanes,
        Ledger,
        Laning,
    ]
    assert type(gs.load_reducer("tests.engine.support:Total")) is Total


def test_another_packages_entry_point(tmp_path, monkeypatch):
    info = tmp_path / "theirs-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[gem_stream.reducers]\nsum = tests.engine.support:Total"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert type(gs.load_reducer("sum")) is Total


def test_two_files_of_one_name_and_an_edit(tmp_path):
    one, two = (gs.load_reducer(f"{write(tmp_path / str(n), factor=n)}:Mine") for n in (1, 2))
    edited = gs.load_reducer(f"{write(tmp_path / '1', factor=3)}:Mine")
    assert [row.damage for row in gs.fold(duel().stream(), one, two, edited)] == [260, 520, 780]
    assert "reducers" not in sys.modules


def test_a_files_kernel_is_compiled_once(tmp_path):
    spec = f"{write(tmp_path)}:Mine"
    gs.fold(duel().stream(), gs.load_reducer(spec))
    program = """
        import logging, sys, gem_stream as gs
        from tests.engine.support import duel
        logging.basicConfig(level=logging.INFO)
        print(gs.fold(duel().stream(), gs.load_reducer(sys.argv[1]))[0].damage)
    """
    done = python(program, spec)
    assert done.stdout.strip() == b"260"
    assert b"compiling add" not in done.stderr


def test_a_reducer_reaches_a_process_that_cannot_see_its_file(tmp_path):
    file = write(tmp_path)
    shipped = pickle.dumps([gs.load_reducer(f"{file}:{name}") for name in ("Mine", "early")])
    file.unlink()
    program = """
        import pickle, sys, gem_stream as gs
        from tests.engine.support import duel
        results = gs.fold(duel().stream(), *pickle.load(sys.stdin.buffer))
        pickle.dump(results, sys.stdout.buffer)
    """
    assert [row.damage for row in pickle.loads(python(program, stdin=shipped).stdout)] == [260, 20]


def test_a_file_imports_its_neighbour(tmp_path):
    (tmp_path / "my_neighbour.py").write_text("from tests.engine.support import Total")
    file = write(tmp_path, "import my_neighbour\nclass Mine(my_neighbour.Total): pass")
    assert gs.fold(duel().stream(), gs.load_reducer(f"{file}:Mine")) == ({"damage": 260},)
    assert str(tmp_path) not in sys.path


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("legder", "Did you mean ledger"),
        ("zzz", "The choices are .*draft, .*lanes, laning, ledger, .*positions"),
        ("{file}:mine", "has no reducer 'mine'. Did you mean Mine"),
        ("{file}", "name a class: .* The choices are Mine, Needy, early"),
        ("{file}:Row", "is not a gs.Reducer"),
        ("{file}:Needy", "needs arguments"),
        ("absent.py:Mine", "cannot read the reducer's file absent.py"),
        ("absent.module:Mine", "no module absent.module"),
        (":", "neither"),
    ],
)
def test_a_wrong_name_is_wrong_usage(tmp_path, spec, message):
    with pytest.raises(gs.UsageError, match=message):
        gs.load_reducer(spec.format(file=write(tmp_path)))


@pytest.mark.parametrize("text", ["import absent_library", "1 / 0", "def broken(:"])
def test_a_fault_in_the_file_is_the_reducers(tmp_path, text):
    with pytest.raises(gs.ReducerError, match="failed to load") as caught:
        gs.load_reducer(f"{write(tmp_path, text)}:Mine")
    shown = "".join(traceback.format_exception(caught.value.__cause__))
    assert 'reducers.py", line 1' in shown
    assert "user_files" not in shown


def test_a_tables_name_leads_to_its_reducer():
    with pytest.raises(
        gs.UsageError, match="purchases is a table, and its reducer is called items"
    ):
        gs.load_reducer("purchases")

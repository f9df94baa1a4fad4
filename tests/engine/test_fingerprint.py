"""Each holder makes a parameter from a number that the parameter's text does not show."""

import dataclasses
import enum
import functools
import json
import logging
import operator
import os
import re
import subprocess
import sys
import threading
from collections import defaultdict
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from gem_stream.reducers import Laning

import gem_stream as gs
from gem_stream.engine.fingerprint import fingerprint, fingerprint_with_code


class Holds(gs.Reducer):
    def __init__(self, held):
        self.held = held


class Over:
    def __init__(self, limit):
        self.limit, self.itself = limit, self

    def test(self, value):
        return value > self.limit


def run(code, **scope):
    exec(code, scope)
    return scope["f"]


def module(n):
    settings = ModuleType("settings")
    settings.LIMIT = n
    return run("f = lambda v: v > settings.LIMIT", settings=settings)


def middle(n):
    return [*range(500), n, *range(500)]


def callable_record(n):
    @dataclasses.dataclass
    class Test:
        side: enum.Enum = enum.Enum("Side", "RADIANT").RADIANT

        def __call__(self, value):
            return value > n

    return Test()


def local_reducer(n):
    class Local(gs.Reducer):
        def result(self, state, match):
            return n

    return Local()


def class_attribute(n):
    class Local(gs.Reducer):
        selection = gs.Selection(combat=["DEATH", "DAMAGE", "HEAL"][n])

    return Local()


HOLDERS = {
    "closure": lambda n: lambda v: v > n,
    "default": lambda n: lambda v, limit=n: v > limit,
    "keyword": lambda n: lambda v, *, limit=n: v > limit,
    "code": lambda n: run(f"f = lambda v: v > {n} and v in {{'a', 'b', 'c'}}"),
    "global": lambda n: run("f = lambda vs: [v for v in vs if v > LIMIT]", LIMIT=n),
    "helper": lambda n: run("def g(v): return f(v - N)\ndef f(v): return g(v)", N=n),
    "module": module,
    "partial": lambda n: functools.partial(operator.lt, n),
    "cached": lambda n: functools.cache(lambda v: v > n),
    "kernel": lambda n: gs.kernel(lambda v: v > n),
    "method": lambda n: Over(n).test,
    "built-in method": lambda n: {"a", "b", "c", n}.__contains__,
    "object": Over,
    "nested": lambda n: {"a": [gs.Window(Holds(SimpleNamespace(x={Over(n), Over(9), "b"})))]},
    "factory": lambda n: defaultdict(lambda: n),
    "pattern": lambda n: re.compile("a" * 300 + str(n)),
    "objects": lambda n: np.array([Over(n)]),
    "pandas": lambda n: pd.DataFrame({"n": middle(n), "s": list(map(str, middle(0)))}),
    "polars": lambda n: pl.DataFrame({"n": middle(n)}),
    "table": lambda n: gs.Table({"n": int}, zip(middle(n))),
    "library": lambda n: [logging.getLogger("a"), np.mean, np.add, [None, min, max][n]],
    "callable record": callable_record,
    "local reducer": local_reducer,
    "class attribute": class_attribute,
}


def fingerprints(n):
    return {name: fingerprint(Holds(make(n))) for name, make in HOLDERS.items()}


@pytest.mark.parametrize("digest", [fingerprint, fingerprint_with_code])
@pytest.mark.parametrize("name", HOLDERS)
def test_what_a_parameter_holds_is_seen(name, digest):
    one, again, two = (digest(Holds(HOLDERS[name](n))) for n in (1, 1, 2))
    assert one and two
    assert one == again != two


def test_another_process_agrees():
    code = f"import json, {__name__} as t; print(json.dumps(t.fingerprints(1)))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=root, env=environment)
    assert json.loads(printed) == fingerprints(1)


def test_plain_data_needs_no_digest():
    plain = {"a": (1, 2.0, None), "b": {"x"}, "c": np.arange(3), "d": gs.CombatType.DEATH}
    sample = gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", every_s=60)
    assert [fingerprint(r) for r in (Holds(plain), gs.Window(Laning(), 60), sample)] == [""] * 3


@pytest.mark.parametrize("held", [threading.Lock(), (n for n in [1]), lambda name: globals()[name]])
def test_what_cannot_be_compared_has_none(held):
    assert fingerprint(Holds(lambda: held)) is None


def test_only_the_digest_with_code_sees_the_class_of_the_reducer():
    code = "class f(Reducer):\n    def result(self, state, match): return LIMIT"
    one, two = (run(code, Reducer=gs.Reducer, LIMIT=n, __name__="cell")() for n in (1, 2))
    assert fingerprint(one) == fingerprint(two) == ""
    assert fingerprint_with_code(one) != fingerprint_with_code(two)

import os
from pathlib import Path

import pytest

PROGRAM = """
from typing import assert_type
import gem_stream as gs

class Count(gs.Reducer[list[int], int]): ...
class Name(gs.Composition[str]): ...

assert_type(gs.fold("match.dem", Count()), tuple[int])
assert_type(gs.fold("match.dem", Name(), gs.Window(Count(), 0, 60), until=90), tuple[str, int])
"""


@pytest.mark.slow
def test_a_type_checker_infers_the_results_of_fold(monkeypatch):
    from mypy import api

    monkeypatch.chdir(Path(__file__).parents[2])
    report, _, status = api.run(
        ["--config-file", os.devnull, "--follow-imports=silent", "-c", PROGRAM]
    )
    assert status == 0, report

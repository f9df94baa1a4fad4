"""The benchmarks run seldom. These check that they still fit the code, and that they can fail."""

import importlib
import pkgutil

import pytest

import benchmarks
from benchmarks import scoreboard as names
from benchmarks.test_stages import STAGES


def test_all_that_they_import_or_put_a_clock_around_exists():
    for module in pkgutil.iter_modules(benchmarks.__path__, "benchmarks."):
        importlib.import_module(module.name)
    assert all(callable(pkgutil.resolve_name(target)) for target in STAGES.values())


@pytest.mark.parametrize(
    ("ours", "against", "ratio", "fails"),
    [
        (names.BATCH_OF_TWO, names.BATCH_OF_ONE, 1.5, False),
        (names.BATCH_OF_TWO, names.BATCH_OF_ONE, 1.1, True),
        # Unselected messages are to add under 3%, so 15% must not pass for noise.
        (names.MAIN_JOB + names.BUSY, names.MAIN_JOB + names.PLAIN, 1 / 1.04, False),
        (names.MAIN_JOB + names.BUSY, names.MAIN_JOB + names.PLAIN, 1 / 1.15, True),
    ],
)
def test_a_ratio_fails_once_it_is_beyond_noise(ours, against, ratio, fails):
    board = names.Scoreboard()
    board.figures = {ours: 1.0, against: ratio}
    assert board.has_fallen_behind() == fails
    *_, row, last = board.lines()
    assert ("behind" in row) == fails and last.endswith("ratios were not measured.")

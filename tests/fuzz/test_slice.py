"""A slice of the fuzzing with no index checks. `python -m tests.fuzz`, in CI too, has them."""

from tests.fuzz.replays import run_case


def test_damaged_replays_raise_nothing_foreign():
    for seed in range(300):
        run_case(seed)

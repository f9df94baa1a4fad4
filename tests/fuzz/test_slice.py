"""A quick slice of the fuzzing. `python -m tests.fuzz` runs any amount, with indexes checked."""

from tests.fuzz.replays import run_case


def test_damaged_replays_raise_nothing_foreign():
    for seed in range(300):
        run_case(seed)

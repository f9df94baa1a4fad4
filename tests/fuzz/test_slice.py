"""A slice of the fuzzing with no index checks. The other targets' are with their topics' tests."""

from tests.fuzz import replays, values


def test_damaged_replays_raise_nothing_foreign():
    assert 150 < sum(map(replays.run_case, range(300))) < 300  # most are read, and some refused


def test_absurd_values_trip_no_reducer():
    for seed in range(10):
        values.run_case(seed)

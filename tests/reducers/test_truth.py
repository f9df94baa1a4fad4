"""Simulated matches, against the truth of the script that they were written from."""

import pytest

import gem_stream as gs
from tests.reducers.helpers import all_reducers
from tests.simulated import simulated


@pytest.mark.parametrize(("minutes", "seed"), [(11, 0), (11, 1), (7, 3), (3, 4)])
def test_every_table_equals_the_truth(minutes, seed):
    path, truth = simulated(minutes, seed)
    results = gs.fold(path, *all_reducers())
    tables = {name: table for result in results for name, table in result.tables().items()}
    assert set(tables) == set(truth["tables"]) - {"players"}
    for name, table in tables.items():
        expected = truth["tables"][name]
        columns = expected[0] if expected else table.columns
        assert [{column: row[column] for column in columns} for row in table] == expected, name
    assert [results[1].lane_pos(slot) for slot in range(10)] == truth["lane_pos"]
    assert any(result.warnings for result in results) == (minutes < 10)

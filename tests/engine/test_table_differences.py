import random
from collections import Counter

import pytest

import gem_stream as gs
from gem_stream.tables.differences import differences

COLUMNS = {"n": int, "x": float, "ok": bool, "name": str, "slots": list[int]}
CELLS = [0, -1, None], [0.0, -0.0, 1.5, None], [True, None], ["", "a", None], [(), (1,), None]


def counted(table):
    return Counter((*row[:-1], str(row[-1])) for row in table.rows)


@pytest.mark.parametrize("seed", range(20))
def test_they_are_what_counting_the_rows_gives(seed):
    rng = random.Random(seed)
    rows = [[*map(rng.choice, CELLS)] for _ in range(rng.choice((0, 5, 300)))]
    edited = [row if rng.random() < 0.9 else [*map(rng.choice, CELLS)] for row in rows]
    for _ in range(rng.randrange(3)):
        edited.insert(rng.randint(0, len(edited)), [*map(rng.choice, CELLS)])
    new, old = gs.Table(COLUMNS, edited), gs.Table(COLUMNS, rows)
    added, dropped = differences(new, old)
    assert counted(added) == counted(new) - counted(old)
    assert counted(dropped) == counted(old) - counted(new)


def test_they_keep_their_order_and_key():
    new, old = (gs.Table({"n": int}, zip(each), "n") for each in ([9, 1, 2, 7], [1, 5, 2, 4]))
    added, dropped = differences(new, old)
    assert (added.rows, dropped.rows, added.key) == ([(9,), (7,)], [(5,), (4,)], ("n",))

"""Version 1 is a promise. These checkpoints are of the simulated version-1 log, and never change.

Each is `REDUCERS` saved at the game time in its name. If a change to a built-in reducer's state
fails here, give the reducer an `upgrade`.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from pathlib import Path

import numpy as np
import pytest
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.testing import Script
from gem_stream.testing.listed import listed
from tests.engine.support import AXE, LINA, records_of
from tests.log.test_format import MATCH, TRUTH
from tests.reducers.helpers import without

FIXTURES = Path(__file__).with_name("fixtures")


class EveryTag(gs.Reducer):
    def start(self):
        return []

    def fold(self, state, batch):
        shared, table = [1.5, None, True, "é", b"\xff"], np.ones(2, [("a", "u1"), ("b", "f4", 2)])
        state[:] = [
            *(shared, shared, (2**70,), {1}, frozenset([2]), {(1, 2): 3}, Counter("aab")),
            *(OrderedDict(a=1), defaultdict(list, a=[]), deque([1], 3), bytearray(b"x")),
            *(np.eye(2, dtype=np.int16), table.view(np.recarray), np.float32(2), np.str_("s")),
            gs.Change.LEFT,
            gs.Deleted(1, 2.0, None, 3, 4, "Creep"),
        ]

    def is_done(self, state):
        return bool(state)

    def result(self, state, match):
        return list(map(repr, state))


REDUCERS = [
    *(Draft(), Lanes(), Ledger(), Positions(), Laning(), EveryTag()),
    *(gs.Window(Ledger(), 65), gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 20)),
]


@pytest.mark.parametrize("name", ["minus-125s", "minus-1s", "61s"])
def test_a_version_1_checkpoint_goes_on_to_the_right_result(name):
    run = gs.Run.resume(FIXTURES / f"version-1-at-{name}.checkpoint", REDUCERS)
    assert run.position.ordinal
    resumed = gs.analyze(MATCH, run)
    assert resumed.match.complete
    assert resumed.tables() == gs.analyze(MATCH, REDUCERS).tables()
    for table, expected in TRUTH["tables"].items():
        rows = resumed.tables()[table]
        assert [{column: row[column] for column in expected[0]} for row in rows] == expected


def three_aegises():
    """The fixture is `objectives`, saved by the second release at 0:04 of this script."""
    script = Script().hero(1, 0, "axe", {"m_lifeState": 0}).hero(2, 5, "lina", {"m_lifeState": 0})
    script.at(1).message("ChatEvent", type="CHAT_MESSAGE_AEGIS", playerid_1=0)
    script.at(2).message("ChatEvent", type="CHAT_MESSAGE_DENIED_AEGIS", playerid_1=5)
    script.at(3).combat("DEATH", attacker=LINA, target="npc_dota_roshan").at(4).at(5)
    script.at(6).message("ChatEvent", type="CHAT_MESSAGE_AEGIS", playerid_1=5)
    return script.at(7).update(2, {"m_lifeState": 1})


def test_the_aegis_table_is_made_from_the_objectives_of_a_version_1_checkpoint():
    run = gs.Run.resume(FIXTURES / "version-1-of-objectives.checkpoint", ["objectives"])
    late = listed(without(records_of(three_aegises().stream()), None, 1003))
    assert gs.analyze(late, run).tables()["aegis"].rows == [
        (1, 0, AXE, "radiant", None, None, 1),  # that release did not follow its holder
        (2, 5, LINA, "dire", "denied", 2, 2),
        (6, 5, LINA, "dire", "used", 7, 3),
    ]

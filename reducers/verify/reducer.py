"""Runs the reducers whose tables are checked, and then each check."""

from collections.abc import Mapping, Sequence
from typing import Any

import gem_stream as gs

from ..abilities.reducer import Abilities
from ..camps.reducer import Camps
from ..draft.reducer import Draft
from ..items.reducer import Items
from ..kills.reducer import Kills
from ..ledger.reducer import Ledger
from ..opendota.reducer import OpenDota
from ..wards.reducer import Wards
from . import against, counters, metadata, reading, summaries
from .evidence import Check, Evidence, run_check
from .records import EntityScoreboard, EveryClass, SecondRecords
from .tables import TABLES

_CHECKS = (
    *reading.CHECKS,
    *summaries.POST_GAME_CHECKS,
    *metadata.CHECKS,
    *summaries.CLOSING_CHECKS,
    *counters.CHECKS,
)


class Verify(gs.Composition[gs.Table]):
    """Whether gem-stream reads a replay right. A replay holds most facts twice, and so can tell.

    The result is a table with a row for each check, which `gem-stream tables verify` explains.
    `Verify(against=document)` also compares our OpenDota document with theirs, in every key that
    theirs has. Give it as a dict, from OpenDota's API or straight from its parser.
    """

    tables = TABLES

    def __init__(self, against: Mapping[str, Any] | None = None) -> None:
        if against is not None and not _is_document(against):
            raise gs.UsageError("it is not OpenDota's document of a match, as it lists no players")
        self.against = None if against is None else dict(against)

    def parts(self) -> Sequence[Any]:
        checked = EntityScoreboard, Abilities, Items, Draft, Kills, Wards, Camps, Ledger
        document = [OpenDota()] if self.against else []
        return EveryClass(), SecondRecords(), *(part() for part in checked), *document

    def combine(self, results: Sequence[Any], match: gs.Match) -> gs.Table:
        tables = {name: table for each in results[1:] for name, table in each.tables().items()}
        evidence = Evidence(match, tables, results[1].records)
        checks = [run_check(check, evidence) for check in _CHECKS]
        if self.against:
            checks += against.checks(results[-1].to_dict(), self.against, evidence)
        return gs.Table.of(Check, checks, key="name")


def _is_document(value: Any) -> bool:
    players = value.get("players") if isinstance(value, Mapping) else None
    return isinstance(players, list) and {type(player) for player in players} == {dict}

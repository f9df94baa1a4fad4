"""Each player's position, 1 to 5."""

from collections.abc import Sequence
from typing import Any

import gem_stream as gs

from ..items.reducer import Items
from ..lanes.reducer import Lanes, LanesResult
from ..ledger.reducer import Ledger, LedgerResult
from ..ledger.rows import LEDGER_FIGURES
from .rule import MINUTES, UNTIL_S, WARDS, EarlyGame, positions_of

_ABOUT = """A row for each player.

position: from 1 for the carry to 5 for the hard support. Null until 12:00, and with a warning where
    the source lacks the ledger, the lanes or the purchases of some of that time.

The game does not record a position. This is an estimate, by the rule of OpenDota's position_est:

- A side's players are ranked by gold earned and by last hits at minutes 10 to 12, and the two ranks
  are added. In a tie, the one who has bought fewer wards by 12:00 comes first.
- The first three are the cores. By their lane_role, each takes 1 in the safe lane, 2 in mid, or 3
  in the off lane.
- The other two take 5 in the safe lane, and 4 in mid or the off lane. So a roamer who spends most
  time in the safe lane may change places with the hard support.
- A player whose position is taken, or who was in the jungle, gets the first that is left.
"""


class Roles(gs.Composition[gs.TableResult]):
    """Each player's position, from 1 (the carry) to 5 (the hard support), by OpenDota's rule."""

    view = ".views:RolesView"
    tables = {
        "roles": gs.Rows(
            {"slot": gs.Slot, "position": int},
            "slot",
            needs=(),
            without=dict.fromkeys((gs.HEROES, LEDGER_FIGURES), ""),  # `_why_unknown` tells of them
            about=_ABOUT,
        )
    }

    def parts(self) -> tuple[Ledger, Lanes, Items]:
        return Ledger(), Lanes(), Items()

    def combine(self, results: Sequence[Any], match: gs.Match) -> gs.TableResult:
        ledger, lanes, items = results
        roles, why = self.tables["roles"].empty(), _why_unknown(ledger, lanes, items)
        is_ready = not why and ledger.at_minute(MINUTES[-1])
        early = _early_games(ledger, lanes, items) if is_ready else {}
        for side in "radiant", "dire":
            team = [player for player in match.players if player.side == side]
            positions = positions_of([early.get(player.slot) for player in team])
            for player, position in zip(team, positions, strict=True):
                roles.add(slot=player, position=position)
            if is_ready and None in positions:
                why = _unknown("a side does not have five players whose farm and lane are known")
        warnings = [why] if why else []
        return self.tabulate(match, {"roles": roles}, warnings)


def _unknown(why: str, cause: str | None = None) -> gs.Miss:
    what = "positions 1 to 5"
    return gs.Miss(f"{what} are unknown: {why}", cause or why, (what,), is_total=True)


def _why_unknown(ledger: LedgerResult, lanes: LanesResult, items: gs.TableResult) -> gs.Miss | None:
    """None if the rule has all its inputs, or may still get them."""
    for table, result in {"ledger": ledger, "lane_roles": lanes, "purchases": items}.items():
        if table not in result.by_name:
            return _unknown(next(lack.cause for lack in result.lacks if lack.is_total))
    if why := next(filter(None, map(ledger.why_missing, MINUTES)), None):
        return _unknown(f"they are read from 10:00 to 12:00, and {why}", why)
    match = ledger.match
    if any((gap.from_raw_s or 0) - (match.facts.horn_s or 0) < UNTIL_S for gap in match.gaps):
        return _unknown("a gap hides some of the time up to 12:00", gs.Causes.IN_PART)
    return next((_unknown(each.warning, each.cause) for each in lanes.misses), None)


def _early_games(
    ledger: LedgerResult, lanes: LanesResult, items: gs.TableResult
) -> dict[int, EarlyGame]:
    """By slot, for the players of whom all is known."""
    readings = [row for minute in MINUTES for row in ledger.at_minute(minute)]
    buyers = [
        row["slot"]
        for row in items.by_name["purchases"]
        if row["item"] in WARDS and gs.whole_second(row["time_s"] or 0) <= UNTIL_S
    ]
    found = {}
    for role in lanes.roles:
        own = [row for row in readings if row.slot == role.slot]
        gold = [row.earned_gold for row in own if row.earned_gold is not None]
        hits = [row.last_hits for row in own if row.last_hits is not None]
        if role.lane_role and len(gold) == len(hits) == len(MINUTES):
            wards = buyers.count(role.slot)
            found[role.slot] = EarlyGame(sum(gold), sum(hits), wards, role.lane_role)
    return found

"""The heroes' lanes and roles as text and in a tail, and their heat maps in the report."""

from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Gallery,
    Grid,
    LivePage,
    Section,
    View,
    hero,
    numbers,
    side_of_slot,
)

from .. import LanesResult, LaningResult, LedgerResult
from ..view_helpers import OPENDOTA_LANES, Row, opening, percent

_SHORT_LANES = {1: "bot", 2: "mid", 3: "top", 4: "jungle", 5: "jungle"}
_ROLES = {1: "safe lane", 2: "mid lane", 3: "off lane", 4: "jungle", 5: "roaming"}
_MAP_COLOURS = "Lanes are grey and jungles green."


class LanesView(View[LanesResult]):
    place = 30
    is_quiet = True
    for_tables = "lane_grid", "lane_roles"
    long_tables = ("lane_grid",)

    def text(self) -> Iterator[Section]:
        roles = self.rows("lane_roles")
        is_known = any(row["lane"] or row["zone_role"] for row in roles)
        titles: list[Any] = ["Side", "Hero", "Lane", "Role\n(OpenDota)", "Role\n(zones)"]
        rows = [_cells(row) for row in roles] if is_known else []
        ledger, scoreboard = self.find(LedgerResult), self.find("scoreboard")
        if ledger and scoreboard:  # the ledger then tells only the lead
            shares = {r["slot"]: r["lane_efficiency_pct"] for r in ledger.rows("lane_efficiency")}
            titles += numbers("Effi-\nciency")
            for cells, row in zip(rows, roles, strict=False):
                cells.append(percent(shares.get(row["slot"])))
        yield Section("Lane roles in the first ten minutes", Grid(titles, rows))

    def report(self) -> Iterator[Section]:
        from .charts import heat_map, shade_key

        if (self.match.time_s or 0) <= 0:
            return
        laning, cells = self.find(LaningResult), self.rows("lane_grid")
        maps: dict[str, list[Any]] = {"radiant": [], "dire": []}
        for player in self.match.players:
            own = [cell for cell in cells if cell["slot"] == player.slot]
            lanes = laning.rows("hero_lanes", slot=player.slot) if laning else None
            chart = heat_map(self.match, gs.Map.of(self), player.slot, own, lanes)
            maps[player.side].append((chart, player.name or ""))
        hint = _MAP_COLOURS
        if laning:
            rule = f"A hero's lane is where it spent most of {opening(laning.result.lanes_until_s)}"
            hint = f"{rule}, with its share of that time. {hint}"
        galleries = [Gallery(each) for each in maps.values()]
        yield Section(
            "Laning positions",
            f"Where each hero stood from 0:00 to 10:00. {hint}",
            galleries,
            shade_key(),
            is_folded=True,
        )

    def live(self) -> LivePage:
        """The screen has room for one lane a hero, and `Laning`'s is the one that is summed."""
        if self.find(LaningResult):
            return LivePage()
        lanes = {row["slot"]: _SHORT_LANES.get(row["lane"]) for row in self.rows("lane_roles")}
        return LivePage(words={"Lane": lanes})


def _cells(row: Row) -> list[str]:
    return [
        side_of_slot(row["slot"]),
        hero(row["hero"]),
        OPENDOTA_LANES.get(row["lane"], NULL),
        _ROLES.get(row["lane_role"], NULL) + (", roaming" if row["is_roaming"] else ""),
        _ROLES.get(row["zone_role"], NULL),
    ]

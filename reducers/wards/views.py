"""Who warded and dewarded, and the ward map."""

import math
from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Grid,
    Mark,
    Moment,
    Pictured,
    Section,
    View,
    hero,
    numbers,
    paragraph,
    side,
    unit,
)

from ..view_helpers import SIDE_KEYS, moment_of

_HEADINGS = "Observers", "Sentries", "Lost", "Dewards"


class WardsView(View):
    place = 25
    for_tables = ("wards",)

    def text(self) -> Iterator[Section]:
        lines = [
            line for key in SIDE_KEYS for line in paragraph(self._story(key), f"{side(key):9}")
        ]
        yield Section("Wards", lines if self.rows("wards") else "No ward was seen.")

    def report(self) -> Iterator[Section]:
        from .charts import ward_map

        if self.rows("wards"):
            panels = [
                Section("", ward_map(self, side=key), self._by_player(key)) for key in SIDE_KEYS
            ]
            legend = "Lost wards were killed before they ran out. Dewards are enemy wards killed."
            yield Section("Wards", legend, panels)

    def scene(self) -> Iterator[Mark]:
        """A ward that was placed in a gap shows from that gap's end, and likewise goes.

        Of several gaps, it is placed in the last that fits, so that it never shows too early.
        """
        gaps_s, next_placed_s = self.gaps_s().values(), math.inf
        for row in reversed(self.rows("wards")):
            start_s, end_s = row["time_s"], row["end_s"]
            if start_s is None:
                latest_s = min(next_placed_s, math.inf if end_s is None else end_s)
                start_s = max((each for each in gaps_s if each <= latest_s), default=None)
            else:
                next_placed_s = start_s
            if end_s is None and row["fate"]:
                later = (each for each in gaps_s if start_s is None or each > start_s)
                end_s = min(later, default=start_s)
            text = f"{hero(row['hero'], side(row['side']))}'s {row['kind']} ward"
            where = row["side"], row["x"], row["y"]
            yield Mark(row["kind"], text, *where, start_s, end_s, row["slot"])

    def moments(self) -> Iterator[Moment]:
        sides = {player.slot: player.side for player in self.match.players}
        for row in self.rows("wards"):
            area = gs.Map.of(self).area_at(row["x"], row["y"]) or "place unknown"
            ward = f"{side(row['side'])} {row['kind']} ({area})"
            text = f"{hero(row['hero'], 'Someone')} placed a {ward}"
            placed = moment_of(row, "ward", text, weight="minor", key=row["handle"])
            if row["time_s"] is not None:
                yield placed
            if row["fate"] == "killed" and row["end_s"] is not None:
                yield placed._replace(
                    kind="deward",
                    text=f"A {ward} was killed by {unit(row['killer'])}",
                    time_s=row["end_s"],
                    side=sides.get(row["killer_slot"]),
                    slot=row["killer_slot"],
                )

    def _knows_fates(self) -> bool:
        """False without a combat log, and for an event log that left the deaths out."""
        fates = {row["fate"] for row in self.rows("wards")} - {None}
        return self.match.facts.has_combat_log and fates != {"unknown"}

    def _story(self, key: str) -> str:
        wards = self.rows("wards", side=key)
        kinds = Counter(row["kind"] for row in wards)
        told = f"Observers {kinds['observer']}, sentries {kinds['sentry']}"
        if self._knows_fates():
            told += f", lost {sum(row['fate'] == 'killed' for row in wards)}"
        placers = Counter(hero(row["hero"]) for row in wards if row["hero"]).most_common(1)
        return told + "".join(f". {name} placed {count}" for name, count in placers) + "."

    def _by_player(self, key: str) -> Grid:
        wards, rows = self.rows("wards"), []
        for player in (each for each in self.match.players if each.side == key):
            kinds = [row["kind"] for row in wards if row["slot"] == player.slot]
            killed = [row for row in wards if row["fate"] == "killed"]
            lost = sum(row["slot"] == player.slot for row in killed)
            dewards = sum(
                r["killer_slot"] == player.slot and r["side"] != player.side for r in killed
            )
            fates = (lost, dewards) if self._knows_fates() else (NULL, NULL)
            if kinds or dewards:
                placed = kinds.count("observer"), kinds.count("sentry")
                rows.append((Pictured(player.hero), *placed, *fates))
        return Grid(["Hero", *numbers(*_HEADINGS)], rows)

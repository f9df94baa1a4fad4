"""Who warded and dewarded, and the ward map."""

from collections.abc import Iterator, Mapping

import gem_stream as gs
from gem_stream.views import NULL, Grid, Section, View, clock, hero, numbers, side, unit

from .. import area_at
from .reducer import WardsResult

_HEADINGS = "Observers", "Sentries", "Lost", "Dewards"


class WardsView(View[WardsResult]):
    place = 25
    for_tables = long_tables = ("wards",)

    def text(self) -> Iterator[Section]:
        yield Section("Wards", self._by_player() if self.rows("wards") else "No ward was seen.")

    def report(self) -> Iterator[Section]:
        from .charts import ward_map

        if self.rows("wards"):
            maps = [ward_map(self, side=each) for each in ("radiant", "dire")]
            legend = "Lost wards were killed before they ran out. Dewards are enemy wards killed."
            yield Section("Wards", maps, self._by_player(), legend)

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        known, news = {row["ward"] for row in dropped.get("wards", ())}, []
        for row in changed.get("wards", ()):
            ward = f"{side(row['side'])} {row['kind']} ({area_at(row['x'], row['y']) or 'edge'})"
            if row["ward"] not in known:
                news.append((row["time_s"], f"{hero(row['hero'], 'Someone')} placed a {ward}"))
            if row["fate"] == "killed":
                news.append((row["end_s"], f"A {ward} was killed by {unit(row['killer'])}"))
        for time_s, line in sorted(each for each in news if each[0] is not None):
            yield f"{clock(time_s):>6}  {line}"

    def _by_player(self) -> Grid:
        wards, rows = self.rows("wards"), []
        for player in self.match.players:
            kinds = [row["kind"] for row in wards if row["slot"] == player.slot]
            killed = [row for row in wards if row["fate"] == "killed"]
            lost = sum(row["slot"] == player.slot for row in killed)
            dewards = sum(
                r["killer_slot"] == player.slot and r["side"] != player.side for r in killed
            )
            fates = (lost, dewards) if self.match.facts.has_combat_log else (NULL, NULL)
            if kinds or dewards:
                placed = kinds.count("observer"), kinds.count("sentry")
                rows.append((side(player.side), hero(player.hero), *placed, *fates))
        return Grid(["Side", "Hero", *numbers(*_HEADINGS)], rows)

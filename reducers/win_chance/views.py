"""The win chance at a few moments of the match, and as a curve for `watch`."""

from collections.abc import Iterator

from gem_stream.views import Curve, Section, View, clock, listing

_EVERY_S = 600


class WinChanceView(View):
    place = 22
    is_quiet = True
    for_tables = long_tables = ("win_chance",)

    def text(self) -> Iterator[Section]:
        rows = [row for row in self.rows("win_chance") if row["time_s"] is not None]
        if rows:
            marks = [*range(0, int(rows[-1]["time_s"]), _EVERY_S), rows[-1]["time_s"]]
            known = {at: row["radiant"] for at in marks for row in rows if row["time_s"] <= at}
            chances = [f"{chance:.0%} at {clock(at)}" for at, chance in known.items()]
            yield Section("Radiant's chance to win, by Valve's estimate", listing(chances, ""))

    def report(self) -> Iterator[Section]:
        from .charts import win_chance

        if self.rows("win_chance") and (self.match.time_s or 0) > 0:
            yield Section("Win chance", win_chance(self), joins="Draft")

    def scene(self) -> Iterator[Curve]:
        table = self.tables()["win_chance"]
        times_s, chances = table.to_numpy("time_s"), table.to_numpy("radiant")
        is_timed = ~times_s.mask
        yield Curve("win_chance", "Win chance", times_s.data[is_timed], chances.data[is_timed])

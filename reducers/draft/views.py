"""The draft as text, in the report and in a tail."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gem_stream.views import (
    NULL,
    Line,
    Lineup,
    LivePage,
    Overlay,
    Section,
    View,
    hero,
    listing,
    side,
)

from .. import DraftResult
from ..scoreboard.reducer import ScoreboardResult
from ..view_helpers import Row, Tables

_NO_PLAY = "The recording shows no play after the horn, so it has no maps, lanes or leads."


class DraftView(View[DraftResult]):
    place = 20
    for_tables = ("draft",)

    def text(self) -> Iterator[Section]:
        """What was first seen in one tick has no known order, and so no number."""
        rows = self.rows("draft")
        seen_at = Counter(row["tick"] for row in rows)
        turns = [
            (row, f"{turn}. " * (seen_at[row["tick"]] == 1) + _hero(row))
            for turn, row in enumerate(rows, 1)
        ]
        yield Section("Draft", list(_by_side(turns, label_width=15)))

    def report(self) -> Iterator[Section]:
        from .charts import draft

        if (self.match.time_s or 0) > 0:
            yield Section("Draft", draft(self))
        elif self.find(ScoreboardResult):
            yield Section("Draft", _NO_PLAY, draft(self))
        else:
            yield Section("Draft and players", _NO_PLAY, draft(self), Lineup(self.match.players))

    def live(self) -> LivePage:
        """The picks are left to the table of players once each has its hero."""
        has_heroes = bool(self.match.players) and all(each.hero for each in self.match.players)
        rows = self.rows("draft", is_pick=False) if has_heroes else self.rows("draft")
        return LivePage(above=list(_by_side([(r, _hero(r)) for r in rows], label_width=14)))

    def scene(self) -> Iterator[Line | Overlay]:
        yield Overlay("draft", "Draft", "turns", "picks_bans")
        for row in self.rows("draft"):
            time_s = self._first_seen_s(row["tick"]) if row["time_s"] is None else row["time_s"]
            yield Line(
                "pick" if row["is_pick"] else "ban", _hero(row), row["side"], time_s, "picks_bans"
            )

    def _first_seen_s(self, tick: int) -> float | None:
        """What a gap hid is known from its end. None is from the start."""
        ends = (gap.raw_s for gap in self.match.gaps if gap.tick <= tick and gap.raw_s is not None)
        raw_s = max(ends, default=None)
        return None if raw_s is None else raw_s - (self.match.facts.horn_s or 0)

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        """A row also changes when it moves up, which is no news, or when its side becomes known."""
        now, before = _choices(changed.get("draft", ())), _choices(dropped.get("draft", ()))
        still_taken = {(what, name) for _, what, name in now - before}
        for team, what, name in (before - now).elements():
            if (what, name) not in still_taken:
                whose = "The" if team == NULL else f"{team}'s"
                yield f" Draft  {whose} {what} of {name} is withdrawn"
        for team, what, name in (now - before).elements():
            yield f" Draft  {team} {what}s {name}"


def _hero(row: Row) -> str:
    return hero(row["hero_name"], f"hero {row['hero_id']}")


def _choices(rows: Iterable[Row]) -> Counter[tuple[str, str, str]]:
    return Counter((side(r["team"]), "pick" if r["is_pick"] else "ban", _hero(r)) for r in rows)


def _by_side(named: list[tuple[Row, str]], label_width: int) -> Iterator[str]:
    """Each side's picks and then its bans, and those whose side is not known."""
    for is_pick, what in (True, "picks"), (False, "bans"):
        for team in "Radiant", "Dire", NULL:
            taken = [
                n for row, n in named if (row["is_pick"], side(row["team"])) == (is_pick, team)
            ]
            label = what.capitalize() if team == NULL else f"{team} {what}"
            yield from listing(taken, label.ljust(label_width)) if taken else ()

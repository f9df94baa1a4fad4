"""The draft as text, in the report and in a tail."""

from collections import Counter
from collections.abc import Iterator

from gem_stream.views import (
    NULL,
    Line,
    Lineup,
    LivePage,
    Moment,
    Overlay,
    Section,
    View,
    hero,
    listing,
    side,
)

from ..view_helpers import Row, moment_of

_NO_PLAY = "The recording shows no play after the horn, so it has no maps, lanes or leads."


class DraftView(View):
    place = 20
    for_tables = ("draft",)

    def text(self) -> Iterator[Section]:
        """Picks and bans that were first seen together have no known order, and so no number."""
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
        elif self.find("scoreboard"):
            yield Section("Draft", _NO_PLAY, draft(self))
        else:
            yield Section("Draft and players", _NO_PLAY, draft(self), Lineup(self.match.players))

    def live(self) -> LivePage:
        """The picks are left to the table of players once each has its hero."""
        has_heroes = bool(self.match.players) and all(each.hero for each in self.match.players)
        rows = self.rows("draft", is_pick=False) if has_heroes else self.rows("draft")
        return LivePage(above=list(_by_side([(r, _hero(r)) for r in rows], label_width=14)))

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("draft"):
            kind, name = _kind(row), _hero(row)
            by_nobody = f"{name} is {'picked' if row['is_pick'] else 'banned'}"
            text = f"{side(row['side'])} {kind}s {name}" if row["side"] else by_nobody
            yield moment_of(row, kind, text, weight="minor", key=row["hero_id"])

    def scene(self) -> Iterator[Line | Overlay]:
        """A turn with no time shows from the end of the gap that hid it, or else from the start."""
        yield Overlay("draft", "Draft", "turns", "picks_bans")
        for row in self.rows("draft"):
            gaps_s = (end_s for tick, end_s in self.gaps_s().items() if tick <= row["tick"])
            time_s = max(gaps_s, default=None) if row["time_s"] is None else row["time_s"]
            yield Line(_kind(row), _hero(row), row["side"], time_s, "picks_bans", row["hero_name"])


def _kind(row: Row) -> str:
    return "pick" if row["is_pick"] else "ban"


def _hero(row: Row) -> str:
    return hero(row["hero_name"], f"hero {row['hero_id']}")


def _by_side(named: list[tuple[Row, str]], label_width: int) -> Iterator[str]:
    """Each side's picks and then its bans, and those whose side is not known."""
    for is_pick, what in (True, "picks"), (False, "bans"):
        for team in "Radiant", "Dire", NULL:
            taken = [
                n for row, n in named if (row["is_pick"], side(row["team"])) == (is_pick, team)
            ]
            label = what.capitalize() if team == NULL else f"{team} {what}"
            yield from listing(taken, label.ljust(label_width)) if taken else ()

"""Who is scouted: finds a team or a player by name or id, and their part in each match."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from ..view_helpers import ENEMY, SIDE_KEYS, Row
from .words import basis

Tables = Mapping[str, Iterable[Row]]  # of one match, with its row of `matches`

_STEAM_ID_OF_ACCOUNT_0 = 76_561_197_960_265_728
_MOST_CHOICES = 20


@dataclass(eq=False)
class Game:
    """A match, as one side or one player took part in it."""

    tables: Tables
    side: str
    name: str | None  # under which they played
    id: int | None
    slot: int | None = None  # None for the whole side

    def __post_init__(self) -> None:
        (self.match,) = self.tables["matches"]
        self.enemy = ENEMY[self.side]
        self.opponent: str = self.match[f"{self.enemy}_team"] or "An unnamed team"
        winner = SIDE_OF_TEAM.get(self.match["winner"])
        self.has_won = winner == self.side if winner else None
        self.length_s: float | None = self.match["duration_s"]

    @property
    def flaw(self) -> str | None:
        """Why the recording is not of the whole match."""
        if first_s := self.match["first_s"]:
            return f"recorded from {gs.format_time(first_s)}"
        if not self.match["over"]:
            return "stops before the end"
        return None if self.match["complete"] else "cut or damaged"

    def rows(self, table: str, /, **equal: Any) -> list[Row]:
        """The rows whose columns hold the values in `equal`. An absent table has none."""
        return [row for row in self.tables.get(table, ()) if equal.items() <= row.items()]

    def own(self, table: str, /, **equal: Any) -> list[Row]:
        """Those of the rows that are the side's, or the player's."""
        whose = {"side": self.side} if self.slot is None else {"slot": self.slot}
        return self.rows(table, **whose, **equal)

    def value(self, table: str, column: str, /, **equal: Any) -> Any:
        """From the first of their own rows, or None."""
        return next((row[column] for row in self.own(table, **equal)), None)

    def players(self) -> list["Game"]:
        return [
            Game(self.tables, self.side, row["name"], row["account_id"], row["slot"])
            for row in self.own("players")
        ]


class Subject(NamedTuple):
    """A team or a player. An id stays when a name changes."""

    id: int | None
    games: list[Game]  # the newest first

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(game.name for game in self.games if game.name))

    @property
    def name(self) -> str:
        return next(iter(self.names), f"No name (id {self.id})")

    @property
    def is_player(self) -> bool:
        return self.games[0].slot is not None


def whole(games: Iterable[Game], *tables: str) -> list[Game]:
    """Those that are recorded from start to end, and have these tables."""
    return [g for g in games if not g.flaw and all(table in g.tables for table in tables)]


def subjects_of(games: Iterable[Game]) -> list[Subject]:
    """Who played these, the busiest first. A name without an id joins the one id that has it."""
    games = sorted(games, key=_age, reverse=True)
    ids: dict[str | None, set[int]] = defaultdict(set)
    for game in games:
        ids[game.name] |= {game.id} if game.id and game.name else set()
    groups: dict[int | str, list[Game]] = defaultdict(list)
    for game in games:
        if key := game.id or (min(ids[game.name]) if len(ids[game.name]) == 1 else game.name):
            groups[key].append(game)
    found = (Subject(key if isinstance(key, int) else None, own) for key, own in groups.items())
    return sorted(found, key=lambda each: (-len(each.games), each.name))


def find(matches: Sequence[Tables], wanted: str, is_player: bool) -> Subject:
    """The team or the player that the user means. If nobody fits, or several, it lists the choices.

    A number is a team's id, or a player's account id or Steam id. A name finds whoever has played
    under it, in any letter case and with or without accents. If no name is just that, whole words
    of a name will do. An id is followed through changes of name.
    """
    games = [
        Game(tables, side, row[f"{side}_team"], row[f"{side}_team_id"])
        for tables in matches
        for row in tables["matches"]
        for side in SIDE_KEYS
    ]
    everyone = subjects_of([p for game in games for p in game.players()] if is_player else games)
    text = _folded(wanted)
    words = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    ids = (int(text), int(text) - _STEAM_ID_OF_ACCOUNT_0) if re.fullmatch(r"\d{1,20}", text) else ()
    fitting = (
        [each for each in everyone if each.id in ids]
        or [each for each in everyone if text in map(_folded, each.names)]
        or [each for each in everyone if text and any(words.search(_folded(n)) for n in each.names)]
    )
    kind = "player" if is_player else "team"
    if len(fitting) > 1:
        raise gs.UsageError(f"{wanted!r} fits several {kind}s. Give the id: {_choices(fitting)}")
    if not fitting:
        problem = f"no {kind} is called {wanted!r} in {basis(matches)}"
        if not everyone:
            hint = "" if is_player else " Public matches have no teams: try --player."
            raise gs.UsageError(f"{problem}: none has a name or an id.{hint}")
        everyone.sort(key=lambda e: -difflib.SequenceMatcher(None, text, _folded(e.name)).ratio())
        raise gs.UsageError(f"{problem}. The choices are {_choices(everyone)}")
    if len({id(game.tables) for game in fitting[0].games}) < len(fitting[0].games):
        raise gs.UsageError(f"two {kind}s of one match go by {wanted!r}, and no id parts them")
    return fitting[0]


def _age(game: Game) -> tuple[int, int]:
    """Match ids rise with time, and a cut recording has no `end_time`."""
    return game.match["match_id"] or 0, game.match["end_time"] or 0


def _folded(name: str) -> str:
    """Without letter case, accents and spare spaces."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return " ".join("".join(each for each in letters if not unicodedata.combining(each)).split())


def _choices(subjects: Sequence[Subject]) -> str:
    named = [
        f"{each.name} (id {each.id or 'unknown'}, {basis(each.games)})"
        for each in subjects[:_MOST_CHOICES]
    ]
    more = len(subjects) - len(named)
    return ", ".join(named) + f" and {more:,} more" * bool(more)

"""Tells copies of one match from different matches, and which copy is the best.

A replay, its compressed copy, its log and a part of it are one match. Copies are ranked first by
their seconds of play, so a replay that lacks its last bytes beats the complete log of a tail that
joined late. `Coverage` and `Copy` have the whole order.
"""

import hashlib
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
import numpy as np

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.analyze import run_over
from gem_stream.engine.reducer import Foldable
from gem_stream.events.batch import Batch
from gem_stream.events.facts import TEAM_SIZE, Facts
from gem_stream.events.match import Match
from gem_stream.stream.stream import Source
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

KEY_PATTERN = r"\d+-[0-9a-f]{12}"  # of a match's key
MATCHES = "matches"  # the table that says which match the others are of

_MATCH_COLUMNS = {
    "build": int,
    "complete": bool,
    "simulated": bool,
    "game_mode": int,
    "winner": int,
    "over": bool,
    "first_s": float,
    "time_s": float,
    "duration_s": float,
    "radiant_score": int,
    "dire_score": int,
    "radiant_team": str,
    "dire_team": str,
    "radiant_team_id": int,
    "dire_team_id": int,
    "league_id": int,
    "end_time": int,
}
MATCHES_DECLARED = Rows(
    _MATCH_COLUMNS,
    about="""A row for each match. The `match` object of the JSON output has the same keys.

    build: from the replay's header. Null for a broadcast.
    complete: whether all that was asked for was read, with nothing lost on the way.
    simulated: whether gem-stream's simulation wrote the source.
    game_mode: the game's own number.
    winner: 2 for Radiant, 3 for Dire.
    over: whether the match has ended.
    first_s: the game time at which the source starts, if that is a second or more after the horn.
        Such a source can be complete, yet its tables lack what came before.
    time_s: the game time that was reached.
    duration_s: from the horn to the match's end. Null until then.
    radiant_score, dire_score: the game's own count, which includes the heroes that towers killed.
    radiant_team, dire_team, radiant_team_id, dire_team_id, league_id: null in a public match.
    end_time: Unix time, from the summary at the end of a finished replay.

    In a folder and in SQL, each table also has `match_id`, which is null for a match without one.
    In a batch and in SQL, join on `match_key`: it is never null, and it differs between matches
    that have the same id.
    """,
)


class MatchIdentity(msgspec.Struct):
    """What all copies of a match agree on, as some have no id. None is what a copy did not see."""

    match_id: int | None = None
    names: list[str | None] | None = None  # when all ten had first joined
    horn_s: float | None = None
    heroes: list[int | None] | None = None  # at the horn, when swaps are over
    over_s: float | None = None

    @property
    def key(self) -> str:
        """It names files, so it holds no text from the replay."""
        digest = hashlib.sha256(msgspec.json.encode(self)).hexdigest()
        return f"{self.match_id or 0}-{digest[:12]}"

    def is_same_match(self, other: "MatchIdentity") -> bool:
        """Whether the two agree in all that both saw. If that is nothing, they must be equal."""
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        agreements = [ours == theirs for ours, theirs in pairs if None not in (ours, theirs)]
        return all(agreements) if agreements else self == other


class Coverage(NamedTuple):
    """How much of its match a copy has. Greater is more, and the fields count in their order."""

    play_s: int  # between the horn and the end, less gaps
    is_readable: bool  # no class was set aside
    length_s: int  # with the draft and what follows the end, less gaps
    complete: bool


class Copy(msgspec.Struct, frozen=True):
    """One recording of a match."""

    identity: MatchIdentity
    coverage: Coverage
    first_s: float | None = None  # if it starts after the horn
    has_all_classes: bool = False
    has_messages: bool = False
    has_modifiers: bool = False

    def is_better_than(self, other: "Copy") -> bool:
        """The one rule for the best copy: what it covers, and then what it recorded."""
        return self._rank() > other._rank()

    def _rank(self) -> tuple[Coverage, bool, bool, bool]:
        return self.coverage, self.has_all_classes, self.has_messages, self.has_modifiers


class _CopyReader:
    def __init__(self) -> None:
        self.identity = MatchIdentity()
        self._before: Facts | None = None
        self._played_to_s = 0.0  # the last raw time before the match was over

    def read(self, batch: Batch) -> None:
        identity, facts = self.identity, batch.facts
        has_begun = facts.horn_s is not None and bool(facts.players)
        if identity.names is None and (has_begun or len(facts.players) == 2 * TEAM_SIZE):
            identity.names = [player.name for player in facts.players]
        if identity.heroes is None and has_begun:
            identity.horn_s = facts.horn_s
            identity.heroes = [player.hero_id for player in facts.players]
        if facts.over and self._before and not self._before.over and not batch.gap:
            raw_s = float(batch.steps.raw_s[0])
            identity.over_s = None if math.isnan(raw_s) else raw_s
        if not facts.over:
            self._played_to_s = float(np.nanmax(batch.steps.raw_s, initial=self._played_to_s))
        self._before = facts

    def copy(self, match: Match) -> Copy:
        identity = msgspec.structs.replace(self.identity, match_id=match.match_id)
        horn_s, header = match.facts.horn_s, match.header
        end_s = identity.over_s or self._played_to_s
        coverage = Coverage(
            0 if horn_s is None else _seconds_seen(match, horn_s, end_s),
            not match.facts.set_aside,
            _seconds_seen(match, -math.inf, math.inf),
            match.complete,
        )
        recorded = header.recorded_classes is None, header.has_messages, header.has_modifiers
        return Copy(identity, coverage, match.first_s, *recorded)


def _seconds_seen(match: Match, start_s: float, end_s: float) -> int:
    """How much of the stretch between two raw times the source has."""
    if match.first_raw_s is None or match.raw_s is None:
        return 0
    start_s, end_s = max(start_s, match.first_raw_s), min(end_s, match.raw_s)
    lost_s = sum(
        max(0, min(end_s, gap.raw_s) - max(start_s, gap.from_raw_s))
        for gap in match.gaps
        if gap.raw_s is not None and gap.from_raw_s is not None
    )
    return round(max(0, end_s - start_s - lost_s))


def matches_table(match: Match) -> Table:
    """The one row that says which match the tables are of, and whether it is whole."""
    summary = match.summary()
    return Table(_MATCH_COLUMNS, [[summary[name] for name in _MATCH_COLUMNS]])


def analyze_copy(
    source: Source, reducers: Iterable[Foldable[Any]], until: float | None = None
) -> tuple[Analysis, Copy]:
    """Analyze a source, and note on the way which match it is a copy of."""
    reader = _CopyReader()
    analysis = run_over(source, reducers, until, on_batch=reader.read)
    return analysis, reader.copy(analysis.match)

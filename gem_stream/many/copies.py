"""Tells copies of one match from different matches. The id alone cannot: some have none."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import msgspec

from gem_stream.engine.analyze import Analysis, run_over
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.table import Table
from gem_stream.events.batch import Batch
from gem_stream.events.facts import TEAM_SIZE, Facts
from gem_stream.events.match import Match
from gem_stream.stream.stream import Source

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


class MatchIdentity(msgspec.Struct):
    """What all copies of a match agree on. None is what a copy did not see."""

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


class Copy(msgspec.Struct, frozen=True):
    """One recording of a match."""

    identity: MatchIdentity
    complete: bool
    length_s: float
    has_all_classes: bool
    has_messages: bool = False  # a journal of version 0.1.0 lacks it, and that version read none

    def is_better_than(self, other: "Copy") -> bool:
        return self._rank() > other._rank()

    def _rank(self) -> tuple[bool, float, bool, bool]:
        return self.complete, self.length_s, self.has_all_classes, self.has_messages


class _IdentityReader:
    def __init__(self) -> None:
        self.identity = MatchIdentity()
        self._before: Facts | None = None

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
        self._before = facts


def matches_table(match: Match) -> Table:
    """The one row that says which match the tables are of, and whether it is whole."""
    summary = match.summary()
    return Table(_MATCH_COLUMNS, [[summary[name] for name in _MATCH_COLUMNS]])


def analyze_copy(
    source: Source, reducers: Iterable[Foldable[Any]], until: float | None = None
) -> tuple[Analysis, Copy]:
    """Analyze a source, and note on the way which match it is a copy of."""
    reader = _IdentityReader()
    analysis = run_over(source, reducers, until, on_batch=reader.read)
    match = analysis.match
    reader.identity.match_id = match.match_id
    length_s = (match.raw_s or 0) - (match.first_raw_s or 0)
    contents = match.header.recorded_classes is None, match.header.has_messages
    return analysis, Copy(reader.identity, match.complete, length_s, *contents)

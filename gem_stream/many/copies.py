"""Tells copies of one match from different matches. The id alone cannot: some have none."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import msgspec

from gem_stream.engine.analyze import Analysis, analyze
from gem_stream.engine.reducer import Foldable
from gem_stream.events.batch import Batch
from gem_stream.events.facts import TEAM_SIZE, Facts
from gem_stream.stream.stream import Source


class Identity(msgspec.Struct):
    """What all copies of a match agree on. None is what a copy did not see."""

    match_id: int | None = None
    names: list[str | None] | None = None  # when all were first seated
    horn_s: float | None = None
    heroes: list[int | None] | None = None  # at the horn, when swaps are over
    over_s: float | None = None

    @property
    def key(self) -> str:
        """It names files, so it holds no text from the replay."""
        digest = hashlib.sha256(msgspec.json.encode(self)).hexdigest()
        return f"{self.match_id or 0}-{digest[:12]}"

    def is_same_match(self, other: "Identity") -> bool:
        """Whether the two agree in all that both know. If they share nothing, both are blank."""
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        verdicts = [ours == theirs for ours, theirs in pairs if None not in (ours, theirs)]
        return all(verdicts) if verdicts else self == other


class Copy(msgspec.Struct, frozen=True):
    """One recording of a match."""

    identity: Identity
    complete: bool
    length_s: float
    has_all_classes: bool

    def is_better_than(self, other: "Copy") -> bool:
        return self._merit() > other._merit()

    def _merit(self) -> tuple[bool, float, bool]:
        return self.complete, self.length_s, self.has_all_classes


class _Witness:
    def __init__(self) -> None:
        self.identity = Identity()
        self._before: Facts | None = None

    def see(self, batch: Batch) -> None:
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


def analyze_copy(source: Source, reducers: Iterable[Foldable[Any]]) -> tuple[Analysis, Copy]:
    """Analyze a source, and note on the way which match it is a copy of."""
    witness = _Witness()
    analysis = analyze(source, reducers, on_batch=witness.see)
    match = analysis.match
    witness.identity.match_id = match.match_id
    length_s = (match.raw_s or 0) - (match.first_raw_s or 0)
    has_all_classes = match.header.recorded_classes is None
    return analysis, Copy(witness.identity, match.complete, length_s, has_all_classes)

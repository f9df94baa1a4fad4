"""Where in which match a run stands, and the way back to that place in a source."""

import hashlib
import math

import msgspec

from gem_stream.errors import AnotherMatchError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Gap
from gem_stream.events.facts import Facts
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.match import Match, MatchDetails
from gem_stream.events.position import START, Position, Skipper

_SAME_TIME_S = 0.5  # a source that joins late may take the horn from another message


class Bookmark(msgspec.Struct, frozen=True):
    """A run's place in its match, and what was known of the match there."""

    position: Position
    classes: str  # a digest of their names
    facts: Facts
    tick: int | None
    first_raw_s: float | None
    raw_s: float | None
    gaps: tuple[Gap, ...]
    details: MatchDetails = MatchDetails()
    problem: str | None = None  # of a window that closed in a gap

    @classmethod
    def of(cls, match: Match, position: Position) -> "Bookmark":
        so_far = match.tick, match.first_raw_s, match.raw_s, match.gaps, match.details
        problem = match.end.problem if match.end and match.is_window_closed else None
        return cls(position, _digest(match.header), match.facts, *so_far, problem)

    def match(self, header: Header) -> Match:
        times = self.tick, self.first_raw_s, self.raw_s
        return Match(header, self.facts, *times, self.gaps, details=self.details)

    def as_closed(self, header: Header) -> Match:
        end = End(self.problem)
        return msgspec.structs.replace(self.match(header), end=end, is_window_closed=True)


class CatchUp:
    """Passes over what was folded before, and refuses a source that is of another match."""

    def __init__(self, mark: Bookmark, header: Header) -> None:
        if _digest(header) != mark.classes:
            raise _another_match("it was played on another build of the game")
        self._mark, self._passed, self._seen = mark, START, Match(header)
        self._skip = Skipper(mark.position, mark.raw_s, mark.facts)

    @property
    def has_arrived(self) -> bool:
        return self._passed == self._mark.position

    @property
    def has_seen_all(self) -> bool:
        """Whether the steps passed over hold all that the earlier run folded."""
        mark, seen = self._mark, self._seen
        gaps = {(gap.from_raw_s, gap.raw_s) for gap in mark.gaps}
        return (
            self._passed.net_tick == mark.position.net_tick
            and (seen.first_raw_s or 0) <= (mark.first_raw_s or 0)
            and all((gap.from_raw_s, gap.raw_s) in gaps for gap in seen.gaps)
        )

    def split(self, batch: Batch) -> tuple[Batch | None, Batch | None]:
        """A batch's steps that were folded before, and those that are new."""
        then, now = self._mark.facts, batch.facts
        if then.match_id and now.match_id and then.match_id != now.match_id:
            raise _another_match(f"its id is {then.match_id}, and the source's is {now.match_id}")
        new = self._skip(batch)
        old = len(batch) - (len(new) if new else 0)
        if passed := batch.cut(0, old) if old else None:
            self._passed, self._seen = self._passed.after(passed), self._seen.after(passed)
        is_there = self._passed.net_tick == self._mark.position.net_tick
        if old and self.has_arrived:
            self._compare_clock(self._mark.raw_s, float(batch.steps.raw_s[old - 1]))
            if _lineup(then) != _lineup(now):
                raise _another_match("its players or heroes differ")
        elif new and not is_there and then.horn_s is not None:  # the source starts later
            self._compare_clock(then.horn_s, now.horn_s)
            if _heroes(then) - _heroes(now):
                raise _another_match("its heroes differ")
        return passed, new

    def check_end(self, end: End) -> None:
        """Refuse a whole source that ends before the place. A cut one leaves the run as it was."""
        if self._passed.net_tick < self._mark.position.net_tick and end.problem is None:
            raise AnotherMatchError(
                f"the checkpoint stands at tick {self._mark.tick}, after the end of what was read: "
                "it is of another match, or of a later moment than was asked for"
            )

    def _compare_clock(self, then: float | None, now: float | None) -> None:
        if then is not None and abs(then - (math.nan if now is None else now)) > _SAME_TIME_S:
            raise _another_match("its clock differs")


def _digest(header: Header) -> str:
    return hashlib.sha256("\n".join(header.schema.classes).encode()).hexdigest()[:16]


def _lineup(facts: Facts) -> list[tuple[str | None, int | None]]:
    return [(player.name, player.hero_id) for player in facts.players]


def _heroes(facts: Facts) -> set[int]:
    return {player.hero_id for player in facts.players if player.hero_id}


def _another_match(how: str) -> AnotherMatchError:
    return AnotherMatchError(
        f"the checkpoint is of another match: {how}. Use another checkpoint file."
    )

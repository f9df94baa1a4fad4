"""What is known of a match, from the part of its stream that has been read."""

from typing import Any

import msgspec
import numpy as np

from gem_stream.events.batch import Batch, Record
from gem_stream.events.event_types import Gap
from gem_stream.events.facts import SLOTS, Facts, Player
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.lacks import Lack, lacks_of
from gem_stream.events.selection import Selection

CLOCK_ERROR_S = 0.001  # the horn's time is a float32, so times this close are the same
_GAPS_NAMED = 3


class MatchDetails(msgspec.Struct, frozen=True):
    """Each is None where the match has none, or the source does not say."""

    duration_s: float | None = None  # from the horn to the end, once the match is over
    radiant_score: int | None = None
    dire_score: int | None = None
    radiant_team: str | None = None
    dire_team: str | None = None
    radiant_team_id: int | None = None
    dire_team_id: int | None = None
    league_id: int | None = None
    account_ids: tuple[int | None, ...] = (None,) * SLOTS  # by slot; a bot has none

    def __post_init__(self) -> None:
        if len(self.account_ids) != SLOTS:
            raise ValueError(f"a match has {SLOTS} slots")


_DETAILS = MatchDetails.__struct_fields__[:-1]


class Match(msgspec.Struct, frozen=True):
    """What is known of a match, from the part of its source that has been read.

    header: what the source says of itself, such as its `build` and whether it is `simulated`.
        `help(match.header)` lists it all.
    facts: the latest `gs.Facts`.
    details: the `duration_s`, `radiant_score`, `dire_score`, `radiant_team`, `dire_team`, their
        ids, the `league_id`, and `account_ids` by slot. Each is None where it is unknown.
    tick: the tick of the last step.
    first_raw_s, raw_s: the first and the latest raw time that were known.
    gaps: each `gs.Gap` so far.
    end: None while there may be more. Then its `problem` says why the source stopped early, if it
        did, and its `file_info` is the summary that ends a finished replay, with its own help.
    window: the game times at which a reducer's `gs.Window` opens and closes. None is an open end.
    is_window_closed: whether that window has closed. If so, this is the match as it stood then.
    has_raw_times: whether tables count from the raw clock's 0, and not from the horn.
    """

    header: Header
    facts: Facts = Facts()
    tick: int | None = None
    first_raw_s: float | None = None
    raw_s: float | None = None
    gaps: tuple[Gap, ...] = ()
    end: End | None = None
    window: tuple[float | None, float | None] = (None, None)
    details: MatchDetails = MatchDetails()
    is_window_closed: bool = False
    has_raw_times: bool = False

    def after(self, record: Record) -> "Match":
        """The match once it has had one more record of its stream."""
        if not isinstance(record, Batch):
            return msgspec.structs.replace(self, end=record) if isinstance(record, End) else self
        known = record.steps.raw_s[~np.isnan(record.steps.raw_s)]
        first, last = (float(known[0]), float(known[-1])) if len(known) else (None, self.raw_s)
        return Match(
            self.header,
            record.facts,
            int(record.steps.tick[-1]),
            first if self.first_raw_s is None else self.first_raw_s,
            last,
            (*self.gaps, record.gap) if record.gap else self.gaps,
        )

    @property
    def match_id(self) -> int | None:
        """Valve's id, or None if the source has not told it. A lobby's match may have none."""
        file_info = self.end and self.end.file_info
        return self.facts.match_id or (file_info.match_id if file_info else None)

    @property
    def players(self) -> tuple[Player, ...]:
        """Each `gs.Player` that is known, in the order of their slots."""
        return self.facts.players

    @property
    def zero_s(self) -> float | None:
        """The raw time that tables count from: the horn, once it has sounded."""
        return 0.0 if self.has_raw_times else self.facts.horn_s

    def lacks(self, *selections: Selection) -> list[Lack]:
        """A `gs.Lack` for each thing that the source does not give of these, or a late start."""
        return lacks_of(self, selections)

    @property
    def first_s(self) -> float | None:
        """The game time at which the source starts, if that is a second or more after the horn."""
        horn_s = self.facts.horn_s
        if horn_s is None or self.first_raw_s is None or self.first_raw_s < horn_s + 1:
            return None
        return self.first_raw_s - horn_s

    @property
    def time_s(self) -> float | None:
        """The game time that the stream has reached."""
        horn_s = self.facts.horn_s
        return None if horn_s is None or self.raw_s is None else self.raw_s - horn_s

    @property
    def losses(self) -> list[str]:
        """Each reason why results are partial."""
        losses = [f"some of the match is lost before tick {g.tick}: {g.cause}" for g in self.gaps]
        if len(losses) > _GAPS_NAMED:
            causes = "; ".join(dict.fromkeys(gap.cause for gap in self.gaps))
            span = f"before tick {self.gaps[0].tick} to before tick {self.gaps[-1].tick}"
            losses = [f"some of the match is lost in {len(losses)} gaps, from {span}: {causes}"]
        losses += [each.loss for each in self.facts.set_aside]
        return [*losses, self.end.problem] if self.end and self.end.problem else losses

    @property
    def complete(self) -> bool:
        """Whether all that was asked for has been read, with nothing lost."""
        return self.end is not None and not self.losses

    @property
    def warnings(self) -> list[str]:
        """Sentences on all that is amiss with the source, its `losses` included."""
        warnings = [*self.header.warnings, *dict.fromkeys(e.cause for e in self.facts.untold)]
        if (offset_s := self.facts.clock_offset_s) is not None:
            warnings.append(
                f"times may be wrong: the game's clock, as we read it, is {abs(offset_s):.0f} s "
                f"{'behind' if offset_s > 0 else 'ahead of'} the times that the combat log states"
            )
        return [*warnings, *self.losses]

    def summary(self) -> dict[str, Any]:
        """The match as plain values, which `gem-stream tables matches` describes."""
        file_info = self.end and self.end.file_info
        return {
            "match_id": self.match_id,
            "build": self.header.build,
            "complete": self.complete,
            "simulated": self.header.simulated,
            "game_mode": self.facts.game_mode or (file_info.game_mode if file_info else None),
            "winner": self.facts.winner or (file_info.winner if file_info else None),
            "over": self.facts.over,
            "first_s": self.first_s,
            "time_s": self.time_s,
            **{name: getattr(self.details, name) for name in _DETAILS},
            "end_time": file_info.end_time if file_info else None,
        }

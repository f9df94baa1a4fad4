"""Words for why a result lacks something, for a reducer's warnings."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from gem_stream.events.demand import wanted_messages, wants_modifiers
from gem_stream.events.facts import MESSAGES, MODIFIER_TABLE
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.selection import Selection
from gem_stream.game.seconds import Seconds, whole_second
from gem_stream.game_time import format_time
from gem_stream.wire.messages import name_of

_PLAYING, _OVER = 5, 6
NOT_RECORDED = "this log did not record it. Record it again without --class"
_RECORD_AGAIN = "did not record them. Record it again"
_TOO_OLD = f"this log is from a release that {_RECORD_AGAIN}"


def unrecorded(header: Header, patterns: Iterable[str]) -> dict[str, str]:
    """For each pattern, the first class that a narrowed log lacks, with that pattern."""
    schema, absent = header.schema, {}
    for pattern in patterns if header.recorded_classes is not None else ():
        lacking = schema.class_mask(pattern) & ~schema.class_mask(*header.recorded_classes or ())
        if lacking.any():
            absent[schema.classes[lacking.argmax()]] = pattern
    return absent


def unrecorded_events(header: Header, selections: Sequence[Selection]) -> str | None:
    """Which messages or modifiers that they select a log lacks, and what to do about it."""
    wanted = wanted_messages(selections)
    if wanted.any() and not header.has_messages:
        return f"messages are missing, as {_TOO_OLD}"
    if wants_modifiers(selections) and not header.has_modifiers:
        return f"modifiers are missing, as {_TOO_OLD}"
    if omitted := [name_of(each) for each in header.omitted_messages if wanted[each]]:
        return (
            f"{', '.join(omitted)} messages are missing, as this log {_RECORD_AGAIN} "
            f"with --message {omitted[0]}{' and so on' * (len(omitted) > 1)}"
        )
    return None


def is_unrecorded(warning: str) -> bool:
    """Whether it holds a cause that `unrecorded_events` gave."""
    return _RECORD_AGAIN in warning


class Causes:
    """Seconds are counted from the horn."""

    NO_PLAYERS = "no players are known"

    def __init__(self, match: Match) -> None:
        self._match = match

    def unreached(self, reached_s: float) -> str | None:
        """Why the seconds after `reached_s` are missing. None while they may still come."""
        match, facts = self._match, self._match.facts
        if match.end is None and not facts.over:
            return None
        if match.raw_s is None:
            return "the clock is unknown"
        if facts.horn_s is None:
            if facts.game_state in (_PLAYING, _OVER):
                return "the time of the horn is unknown"
            if facts.over:
                return "the match ends before the horn"
            return "the replay stops before the horn"
        start_s, stop_s = match.window
        if stop_s is not None and match.raw_s - facts.horn_s >= stop_s - CLOCK_ERROR_S:
            return f"the window stops at {format_time(stop_s)}"
        if start_s is not None and not math.isfinite(reached_s):
            return f"no play is seen in the window from {format_time(start_s)}"
        if not math.isfinite(reached_s):
            return "the replay starts after the match is over"
        if facts.over:
            return f"the match ends at {format_time(reached_s)}"
        return f"the replay is read only to {format_time(match.raw_s - facts.horn_s)}"

    def unsampled(self, second: float) -> str:
        """Why a second that the clock has passed has no sample."""
        match, horn_s = self._match, self._match.facts.horn_s
        if horn_s is not None and match.first_raw_s is not None:
            raw_second = second + whole_second(horn_s)
            if raw_second <= whole_second(match.first_raw_s):
                first_s, start_s = match.first_raw_s - horn_s, match.window[0]
                if start_s is not None and first_s <= start_s + CLOCK_ERROR_S:
                    return f"the window starts at {format_time(start_s)}"
                return f"the replay starts late, at {format_time(first_s)}"
            for gap in match.gaps:
                if (gap.from_raw_s or -math.inf) - 1 < raw_second < (gap.raw_s or math.inf) + 1:
                    return f"a gap hides it ({gap.cause})"
        return f"the replay's packets are over {Seconds.CLOSE_S:g} s apart there, or have no clock"

    def unreadable(self, *patterns: str) -> str | None:
        """Which of the classes that fit the patterns were set aside, if any was."""
        schema = self._match.header.schema
        fitting = dict(zip(schema.classes, schema.class_mask(*patterns), strict=True))
        names = (each.class_name for each in self._match.facts.set_aside)
        lost = [name for name in names if fitting.get(name)]
        return f"{', '.join(lost)} could not be read" if lost else None

    def lacking(self, *selections: Selection) -> str | None:
        """What the source lacks of these, if anything. A table that rests on it is unknown."""
        match = self._match
        parts = [part for selection in selections for part in selection.parts()]
        is_underway = match.end or match.facts.horn_s is not None
        if is_underway and not match.facts.has_combat_log and any(part.combat for part in parts):
            is_early = match.facts.horn_s is None  # the first entry may come just before the horn
            return "the source has no combat log" + " as far as it was read" * is_early
        if absent := unrecorded(match.header, (name for part in parts for name in part.classes)):
            return f"{next(iter(absent))} is missing, as {NOT_RECORDED}"
        for each in match.facts.set_aside:
            is_of_modifiers = each.class_name == MODIFIER_TABLE and wants_modifiers(parts)
            if is_of_modifiers or (each.class_name == MESSAGES and wanted_messages(parts).any()):
                return each.reason
        return unrecorded_events(match.header, parts)

    @staticmethod
    def spans(numbers: Iterable[int]) -> str:
        """Such as `0 to 3, 7`, of numbers in rising order."""
        runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
        spelt = ([str(number) for _, number in run] for _, run in runs)
        return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in spelt)

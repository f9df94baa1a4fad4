"""The rows of the laning report, and the sums that make its readings."""

from collections.abc import Sequence

import msgspec

from ..ledger.rows import LedgerRow

LANES = "top", "mid", "bot"  # in the order that breaks a tie


class HeroLane(msgspec.Struct, frozen=True):
    hero: str | None
    side: str
    lane: str | None  # None if the hero was in no lane, or if its position is unknown
    share: float | None  # None unless its position is known for each second
    top: int | None  # seconds
    mid: int | None
    bot: int | None
    jungle: int | None
    slot: int
    base: int | None = None


class LaneReading(msgspec.Struct, frozen=True):
    lane: str | None  # None in the sums of a whole side
    reading_s: int
    side: str
    heroes: str  # npc names, with ", " between them
    net_worth: int | None
    xp: int | None
    last_hits: int | None
    denies: int | None
    lane_creep_gold: int | None
    hero_kill_gold: int | None
    neutral_gold: int | None
    other_gold: int | None


class LaneEvent(msgspec.Struct, frozen=True):
    time_s: int
    end_s: int | None  # of a visit
    kind: str  # death, teleport or visit
    lane: str | None
    hero: str | None
    side: str | None  # None if nothing tells whose hero it was
    by: str | None  # the killer
    from_lane: str | None  # the killer's lane for a death, and otherwise the hero's own
    slot: int | None = None  # None if nothing tells whose hero it was


_SOURCES = "creep_kill_gold", "hero_kill_gold", "neutral_kill_gold"
SUMMED = "net_worth", "xp", "last_hits", "denies", *_SOURCES, "earned_gold"


def add_up(
    lane: str | None, reading_s: int, side: str, rows: Sequence[LedgerRow], is_known: bool = True
) -> LaneReading:
    """A sum that lacks one of its terms is None, and so is each if the heroes are not known."""
    terms = ([getattr(row, name) for row in rows] for name in SUMMED)
    *sums, other = [sum(each) if is_known and None not in each else None for each in terms]
    for gold in sums[-len(_SOURCES) :]:
        other = None if other is None or gold is None else other - gold
    heroes = ", ".join(row.hero for row in rows if row.hero)
    return LaneReading(lane, reading_s, side, heroes, *[*sums, other])

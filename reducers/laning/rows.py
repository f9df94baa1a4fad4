"""The rows of the laning report, and the sums that make its readings."""

from collections.abc import Sequence

import msgspec

from ..ledger.rows import LedgerRow

LANES = "top", "mid", "bot"  # in the order that breaks a tie


class HeroLane(msgspec.Struct, frozen=True):
    """A row for each player, with the lane in which their hero spent most of seconds 0 to 359.

    lane: top, mid or bot. Ties go to top, then mid. Null if the hero was in none, or if the source
        missed enough of that time for another lane to be possible.
    share: that lane's seconds over 360. Null unless the hero's position is known for all of them.
    top, mid, bot, jungle, base: its seconds there. Null if it was never seen.
    """

    hero: str | None
    side: str
    lane: str | None
    share: float | None
    top: int | None
    mid: int | None
    bot: int | None
    jungle: int | None
    slot: int
    base: int | None = None


class LaneReading(msgspec.Struct, frozen=True):
    """A row for each lane, reading and side, with the sums of its heroes' rows of the ledger.

    lane: top, mid or bot. It is None in the sums of a whole side, which `by_side` gives.
    reading_s: the time of the reading. One that the ledger lacks has no rows.
    heroes: the side's heroes whose lane this is, joined by ", ".
    net_worth, xp, last_hits, denies: their sums, wherever the heroes earned them.
    lane_creep_gold, hero_kill_gold, neutral_gold: the gold that they earned from these sources.
    other_gold: the rest of their earned gold. The ledger's other_gold is only one source.

    Where a side has nobody in a lane, its sums are 0. A player without a hero is in no lane. A hero
    whose lane is unknown may belong to any, so all its side's sums are null. So is a sum that lacks
    a figure, where gem-dota's recipe counts 0.
    """

    lane: str | None
    reading_s: int
    side: str
    heroes: str
    net_worth: int | None
    xp: int | None
    last_hits: int | None
    denies: int | None
    lane_creep_gold: int | None
    hero_kill_gold: int | None
    neutral_gold: int | None
    other_gold: int | None


class LaneEvent(msgspec.Struct, frozen=True):
    """A row for each death, teleport and visit up to 10:00.

    time_s: the second of the death, of the scroll's cast, or the first that was seen of the visit.
    end_s: for a visit, the second after its last, and 600 at most. Null if its end was not seen.
    kind: death, teleport or visit.
    lane: where the hero died, landed or stayed: top, mid, bot, jungle or base. Null if unknown.
    hero, side, slot: the victim, the caster or the visitor.
    by: for a death, the killer, or a summon's owner.
    from_lane: for a death, the killer's lane, if that is a hero. Otherwise the hero's own lane.

    A death is one that the scoreboard counts, before the horn too. So a suicide is one, though
    OpenDota's kills_log lacks it, and a reincarnation is none, though gem-dota's recipe keeps it.

    A teleport is a cast of a scroll, after which the hero jumps 1,500 units or more between two
    samples, within the 8 s of the longest channel. gem-dota's recipe takes a hero who has come that
    far by any means, and so counts one who cancels and walks away.

    A visit is an unbroken stay of 20 s or more in a lane that is not the hero's own, from 0:30 on.

    Of two players with one hero, the caster is the one who jumps. Where nothing tells the player of
    a death or a teleport, its lane and slot are null, with a warning.
    """

    time_s: int
    end_s: int | None
    kind: str
    lane: str | None
    hero: str | None
    side: str | None
    by: str | None
    from_lane: str | None
    slot: int | None = None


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

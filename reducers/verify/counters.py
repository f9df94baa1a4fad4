"""Checks of our rows of events against the running totals that the game keeps for each player."""

from collections import Counter
from collections.abc import Iterator, Mapping

import gem_stream as gs

from .evidence import Evidence, Pair, Row, Unchecked, Verdict, compare
from .records import CAMPS, OBSERVERS, SENTRIES, STACKED

_COUNTERS = "the game's counters"
_SAME_STEP_S = 0.002  # tables round their times
_UNPLACED_SHARE = 0.2  # of the stacks: where several come at once, a summon's has no hero near it
_GOLD_SOURCES = """
    creep_kill hero_kill neutral_kill income building roshan bounty ward_kill courier ability
    comeback creep_deny other
""".split()  # noqa: SIM905
_NEWER_GOLD_SOURCE = "summon_kill_gold"


def deaths(evidence: Evidence) -> Verdict:
    rows, counted = _both(evidence, "kills", "deaths", gs.Selection(combat="DEATH"))
    return compare(_by_slot("deaths", Counter(r["victim_slot"] for r in rows), counted), _COUNTERS)


def kills(evidence: Evidence) -> Verdict:
    """Where a creep or a tower strikes last, the game may still credit a hero."""
    rows, counted = _both(evidence, "kills", "kills", gs.Selection(combat="DEATH"))
    ours = Counter(row["killer_slot"] for row in rows if row["killer_side"] != row["victim_side"])
    unclaimed = Counter(row["victim_side"] for row in rows if row["killer_slot"] is None)
    for player in evidence.match.players:
        enemy = "dire" if player.side == "radiant" else "radiant"
        credited = min(max(counted.get(player.slot, 0) - ours[player.slot], 0), unclaimed[enemy])
        ours[player.slot] += credited
        unclaimed[enemy] -= credited
    return compare(_by_slot("kills", ours, counted), _COUNTERS)


def buybacks(evidence: Evidence) -> Verdict:
    """The log says when, and the counter how much: neither may come without the other."""
    rows, spent = _both(evidence, "buybacks", "gold_spent_on_buybacks", gs.Selection(combat="*"))
    costs: Counter[int] = Counter()
    for row in rows:
        costs[row["slot"]] += row["cost"] or 0
    paid = Pair("the number of buybacks", len(rows), sum(row["cost"] is not None for row in rows))
    return compare([paid, *_by_slot("gold spent on buybacks", costs, spent)], _COUNTERS)


def wards(evidence: Evidence) -> Verdict:
    """In real matches the counters of sentries agree with the wards only in their sum."""
    needs = gs.Selection("CDOTA_NPC_Observer_Ward*", looks_up=gs.HEROES)
    rows, observers = _both(evidence, "wards", OBSERVERS, needs)
    _, sentries = _both(evidence, "wards", SENTRIES, needs)
    ours = Counter(row["slot"] for row in rows if row["kind"] == "observer")
    in_all = Pair("the number of sentries", len(rows) - ours.total(), sum(sentries.values()))
    return compare([*_by_slot("observers placed", ours, observers), in_all], _COUNTERS)


def stacks(evidence: Evidence) -> Verdict:
    """A row comes from the counter itself, but its place only from creeps that were stacked."""
    rows, counted = _both(evidence, "stacks", STACKED, CAMPS)
    if not evidence.records.has_camps:
        raise Unchecked("the source shows no camps")
    ours, in_all = Counter(row["slot"] for row in rows), sum(counted.values())
    placed = sum(row["x"] is not None for row in rows)
    seen = Pair("the number of camps seen stacked", placed, in_all, in_all * _UNPLACED_SHARE)
    return compare([*_by_slot("stacks", ours, counted), seen], _COUNTERS)


def gold(evidence: Evidence) -> Verdict:
    pairs = []
    for row in evidence.rows("totals", gs.figures("earned_gold")):
        sources = [row[f"{name}_gold"] for name in _GOLD_SOURCES]
        total = None if None in sources else sum(sources) + (row.get(_NEWER_GOLD_SOURCE) or 0)
        pairs.append(
            Pair(f"slot {row['slot']}: the sum of the gold's sources", total, row["earned_gold"])
        )
    if not any(pair.ours or pair.theirs for pair in pairs):
        raise Unchecked("the source shows no earned gold")
    if all(pair.ours is None for pair in pairs):
        raise Unchecked("this build does not count every source of gold")
    return compare(pairs, "the game's totals")


def _both(
    evidence: Evidence, table: str, counter: str, needs: gs.Selection
) -> tuple[list[Row], dict[int, int]]:
    """A table's rows up to the end of the match, and a counter by slot at that time."""
    records = evidence.records
    evidence.need(needs, gs.figures(counter))
    evidence.need_no_gap()
    if not records.counters.get(counter):
        raise Unchecked(f"the source has no counter {counter}")
    rows = evidence.rows(table)
    if counter in records.counted_before:
        raise Unchecked("the source starts after the first of them")
    last_s = records.counted_s + _SAME_STEP_S
    rows = [row for row in rows if not (row["time_s"] or 0) > last_s]
    if not rows and not any(records.counters[counter].values()):
        raise Unchecked("the source has none, and the game counts none")
    return rows, records.counters[counter]


def _by_slot(what: str, ours: Counter[int], counted: Mapping[int, int]) -> Iterator[Pair]:
    return (Pair(f"slot {slot}: {what}", ours[slot], count) for slot, count in counted.items())


CHECKS = deaths, kills, buybacks, wards, stacks, gold

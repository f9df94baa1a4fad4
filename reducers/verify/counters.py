"""Checks of our rows of events against the running totals that the game keeps for each player."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from statistics import median

import gem_stream as gs

from ..states.buybacks import FORMULA, PRICES
from .evidence import Evidence, Pair, Row, Unchecked, Verdict, compare
from .records import CAMPS, OBSERVERS, SENTRIES, STACKED

_COUNTERS = "the game's counters"
_LIFE_S, _LIFE_SLACK_S = {"observer": 360, "sentry": 420}, 0.25
_ENOUGH_WARDS = 3
_UNPLACED_SHARE = 0.2  # of the stacks: where several come at once, a summon's has no hero near it
_GOLD_SOURCES = """
    creep_kill hero_kill neutral_kill income building roshan bounty ward_kill courier ability
    comeback creep_deny other
""".split()  # noqa: SIM905
_NO_SOURCES = {"earned_gold", "shared_gold"}  # the total, and a column that overlaps the sources
_MOST_NEWER = 8  # of the other columns, as each choice among them is tried
WARDS = gs.Selection("CDOTA_NPC_Observer_Ward*", must_match=False, looks_up=gs.PLAYERS)


def deaths(evidence: Evidence) -> Verdict:
    rows, counted = _both(evidence, "kills", "deaths", gs.Selection(combat="DEATH"))
    ours = Counter(row["victim_slot"] for row in rows)
    return compare(by_slot("deaths", ours, counted), _COUNTERS, _guess_of_clones(evidence))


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
    return compare(by_slot("kills", ours, counted), _COUNTERS, _guess_of_clones(evidence))


def buybacks(evidence: Evidence) -> Verdict:
    """The log says when, and the counter how much: neither may come without the other."""
    rows, spent = _both(evidence, "buybacks", "gold_spent_on_buybacks", gs.Selection(combat="*"))
    costs: Counter[int] = Counter()
    for row in rows:
        costs[row["slot"]] += row["cost"] or 0
    paid = Pair("the number of buybacks", len(rows), sum(row["cost"] is not None for row in rows))
    return compare([paid, *by_slot("gold spent on buybacks", costs, spent)], _COUNTERS)


def buyback_cost(evidence: Evidence) -> Verdict:
    evidence.need(PRICES)
    if not (payments := evidence.records.payments.made):
        raise Unchecked("the source shows no buyback with the buyer's net worth")
    pairs = (
        Pair(f"slot {p.slot}: a buyback's cost", p.expected, p.paid, p.slack) for p in payments
    )
    return compare(pairs, _COUNTERS, FORMULA)


def wards(evidence: Evidence) -> Verdict:
    """In real matches the counters of sentries agree with the wards only in their sum."""
    rows, observers = _both(evidence, "wards", OBSERVERS, WARDS)
    _, sentries = _both(evidence, "wards", SENTRIES, WARDS)
    return compare(ward_counts(rows, observers, sum(sentries.values())), _COUNTERS)


def ward_counts(
    rows: list[Row], observers: Mapping[int, int | None], sentries: int | None
) -> list[Pair]:
    ours = Counter(row["slot"] for row in rows if row["kind"] == "observer")
    in_all = Pair("the number of sentries", len(rows) - ours.total(), sentries)
    return [*by_slot("observers placed", ours, observers), in_all]


def ward_lives(evidence: Evidence) -> Verdict:
    """A ward that runs out has lived exactly its time, and no other has lived longer."""
    rows, pairs = evidence.rows("wards", WARDS, gs.Selection(combat="DEATH")), []
    for kind, todays_s in _LIFE_S.items():
        ended = [r for r in rows if r["kind"] == kind and None not in (r["time_s"], r["end_s"])]
        lives = [(row, round(row["end_s"] - row["time_s"], 2)) for row in ended]
        # Patches change a ward's time, so the match tells it if enough of them have run out.
        whole = [life_s for row, life_s in lives if row["fate"] == "expired"]
        full_s = round(median(whole) / 30) * 30 if len(whole) >= _ENOUGH_WARDS else todays_s
        for row, life_s in lives:
            what = f"the life of the {kind} of {gs.format_time(row['time_s'])}"
            allowed_s = full_s if row["fate"] == "expired" else min(life_s, full_s)
            pairs.append(Pair(what, life_s, allowed_s, _LIFE_SLACK_S))
    if not pairs:
        raise Unchecked("no ward is seen from its placing to its end")
    return compare(pairs, "the game's rules", "all wards of one kind last equally long")


def stacks(evidence: Evidence) -> Verdict:
    """A row comes from the counter itself, but its place only from creeps that were stacked."""
    rows, counted = _both(evidence, "stacks", STACKED, CAMPS)
    if not evidence.records.has_camps:
        raise Unchecked("the source shows no camps")
    ours, in_all = Counter(row["slot"] for row in rows), sum(counted.values())
    placed = sum(row["x"] is not None for row in rows)
    guess = "most stacks have their hero near the camp"
    seen = Pair("the number of camps seen stacked", placed, in_all, in_all * _UNPLACED_SHARE, guess)
    return compare([*by_slot("stacks", ours, counted), seen], _COUNTERS)


def gold(evidence: Evidence) -> Verdict:
    """A source that is newer than we are may overlap the others, so the best choice counts."""
    rows = evidence.rows("totals", gs.figures("earned_gold"))
    known = {*_NO_SOURCES, *(f"{name}_gold" for name in _GOLD_SOURCES)}
    newer = [n for n in evidence.tables["totals"].columns if n.endswith("_gold") and n not in known]
    newer = [name for name in newer if any(row[name] for row in rows)][:_MOST_NEWER]
    choices = (each for size in range(len(newer) + 1) for each in combinations(newer, size))
    sums = ([_gold_of(row, choice) for row in rows] for choice in choices)
    pairs = min(sums, key=lambda pairs: sum(pair.differs for pair in pairs))
    if not any(pair.ours or pair.theirs for pair in pairs):
        raise Unchecked("the source shows no earned gold")
    if all(pair.ours is None for pair in pairs):
        raise Unchecked("this build does not count every source of gold")
    return compare(pairs, "the game's totals", "each piece of gold has exactly one source")


def _gold_of(row: Row, newer: tuple[str, ...]) -> Pair:
    sources = [row[f"{name}_gold"] for name in _GOLD_SOURCES]
    total = None if None in sources else sum(sources) + sum(row[name] or 0 for name in newer)
    return Pair(f"slot {row['slot']}: the sum of the gold's sources", total, row["earned_gold"])


def _guess_of_clones(evidence: Evidence) -> str | None:
    return "the logged deaths that we left out are those of clones" if evidence.has_clones else None


def _both(
    evidence: Evidence, table: str, counter: str, needs: gs.Selection
) -> tuple[list[Row], dict[int, int]]:
    """A table's rows, and a counter by slot. Both stop at the end of the match."""
    records = evidence.records
    evidence.need(needs, gs.figures(counter))
    evidence.need_no_gap()
    if not records.counters.get(counter):
        raise Unchecked(f"the source has no counter {counter}")
    rows = evidence.rows(table)
    if counter in records.counted_before:
        raise Unchecked("the source starts after the first of them")
    if not rows and not any(records.counters[counter].values()):
        raise Unchecked("the source has none, and the game counts none")
    return rows, records.counters[counter]


def by_slot(what: str, ours: Counter[int], counted: Mapping[int, int | None]) -> Iterator[Pair]:
    return (Pair(f"slot {slot}: {what}", ours[slot], count) for slot, count in counted.items())


CHECKS = deaths, kills, buybacks, buyback_cost, wards, ward_lives, stacks, gold

"""Checks against the metadata of Valve's post-game summary, which has each player's history.

We have seen a real one, but never beside its replay, so each of these rests on a guess.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import gem_stream as gs

from .counters import WARDS, by_slot, ward_counts
from .evidence import Evidence, Pair, Row, Unchecked, Verdict, compare
from .records import CAMPS
from .summaries import POST_GAME, ids_of, players_by_slot, post_game

_BONUS, _BONUS_ID = "special_bonus_attributes", 730
_SLACK_S = 1.5  # the metadata has whole seconds
_NEWER = -1  # as the id of any item that is newer than the catalog


def skill_builds(evidence: Evidence) -> Verdict:
    """The attribute bonus is left out of both, as it also rises by itself."""
    listed = _listed(evidence, "ability_upgrades")
    rows = evidence.rows("ability_build", gs.Selection(("*DOTA_Ability*", "CDOTABaseAbility")))
    pairs: list[Pair] = []
    for slot, ids in listed.items():
        own = [row for row in rows if row["slot"] == slot and row["ability"] != _BONUS]
        pairs += _points(slot, own, [each for each in ids if each != _BONUS_ID])
    return compare(pairs, POST_GAME, "a point goes to the ability whose level rises as it is spent")


def _points(slot: int, rows: list[Row], theirs: list[int]) -> Iterator[Pair]:
    """The order of the points that come in one packet is not known. An id that is newer than the
    catalog stands for the ability with which it first comes."""
    yield Pair(f"slot {slot}: the number of points", len(rows), len(theirs))
    known_ids = {entry.id for name, entry in gs.catalog().items() if not name.startswith("item_")}
    done, newer = 0, dict[str, list[int]]()
    for _, group in groupby(rows, lambda row: row["time_s"]):
        names = [row["ability"] for row in group]
        listed = sorted(theirs[done : done + len(names)])
        ours = ids_of(names)
        if not known_ids.issuperset(listed):
            ours = newer.setdefault(names[0], listed) if len(names) == 1 else None
        yield Pair(f"slot {slot}, point {done + 1}: the ability's id", ours, listed or None)
        done += len(names)


def purchases(evidence: Evidence) -> Verdict:
    """Only from the horn on: the metadata lists the starting items as bought, and we as held."""
    listed = _listed(evidence, "items")
    rows = evidence.rows("purchases", gs.Selection(combat="PURCHASE"))
    if not evidence.records.has_purchases:
        raise Unchecked("the checkpoint that this run goes on from kept no purchases")
    ids = {name: each.id for name, each in gs.catalog().items() if name.startswith("item_")}
    known, pairs = set(ids.values()), []
    for slot, items in listed.items():
        theirs = [
            (each["item_id"] if each["item_id"] in known else _NEWER, each.get("purchase_time", 0))
            for each in items
        ]
        for row in (row for row in rows if row["slot"] == slot and row["time_s"] is not None):
            item, time_s = ids.get(row["item"], _NEWER), row["time_s"]
            same = next(
                (t for t in theirs if t[0] == item and abs(t[1] - time_s) <= _SLACK_S), None
            )
            if same:
                theirs.remove(same)
            if time_s > 0 and (same or not row["is_refunded"]):
                pairs.append(
                    _purchase(slot, item, time_s, "listed", "listed" if same else "absent")
                )
        pairs += (_purchase(slot, *each, "absent", "listed") for each in theirs if each[1] > 0)
    return compare(pairs, POST_GAME, "the summary lists the same purchases as the combat log")


def _purchase(slot: int, item: int | None, time_s: float, ours: str, theirs: str) -> Pair:
    what = "an item that is newer than the catalog" if item == _NEWER else f"item {item}"
    return Pair(f"slot {slot}: the purchase of {what} at {gs.format_time(time_s)}", ours, theirs)


def level_times(evidence: Evidence) -> Verdict:
    listed = _listed(evidence, "level_up_times")
    rows = [
        row for row in evidence.rows("levels", gs.figures("level")) if row["time_s"] is not None
    ]
    ours = {(row["slot"], row["level"]): max(round(row["time_s"], 1), 0) for row in rows}
    pairs = [
        Pair(f"slot {slot}: the second of level {level}", ours.get((slot, level)), second, _SLACK_S)
        for slot, seconds in listed.items()
        for level, second in enumerate(seconds, 2)
    ]
    return compare(pairs, POST_GAME, "the summary times each level by the game's clock")


def wards_placed(evidence: Evidence) -> Verdict:
    observers, sentries = (_listed(evidence, f"{k}_wards_placed") for k in ("observer", "sentry"))
    is_whole = len(sentries) == len(evidence.match.players)
    rows = evidence.rows("wards", WARDS)
    pairs = ward_counts(rows, observers, sum(sentries.values()) if is_whole else None)
    return compare(pairs, POST_GAME, "the summary counts wards as the game's counters do")


def camps_stacked(evidence: Evidence) -> Verdict:
    listed = _listed(evidence, "camps_stacked")
    ours = Counter(row["slot"] for row in evidence.rows("stacks", CAMPS))
    guess = "the summary counts stacks as the game's counter does"
    return compare(by_slot("stacks", ours, listed), POST_GAME, guess)


def _listed(evidence: Evidence, field: str) -> dict[int, Any]:
    """By slot: one field of the players' histories. They are of the whole match."""
    teams = post_game(evidence, evidence.records.metadata).get("teams", ())
    players = players_by_slot(player for team in teams for player in team.get("players", ()))
    listed = {slot: player[field] for slot, player in players.items() if field in player}
    if not listed:
        raise Unchecked(f"{POST_GAME} has no {field}")
    evidence.need_the_start()
    return listed


CHECKS = skill_builds, purchases, level_times, wards_placed, camps_stacked

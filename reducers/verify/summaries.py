"""Checks against the two summaries that a finished replay has: Valve's post-game one, which is
sent as messages, and the closing one at the end of the file."""

from collections.abc import Iterable
from typing import Any

import gem_stream as gs

from ..constants import SIDE_OF_TEAM, SLOT_OF_SUMMARY, WINNER_OF_OUTCOME
from .evidence import Evidence, Pair, Row, Unchecked, Verdict, compare
from .records import SUMMARY

POST_GAME, _CLOSING = "the post-game summary", "the closing summary"
_COUNTS = "level", "kills", "deaths", "assists", "last_hits", "denies"
_AMOUNTS = "net_worth", "gold_per_min", "xp_per_min", "hero_damage", "tower_damage", "hero_healing"
_SLACK = 0.01  # of an amount, and 1 more: Valve rounds, and may read it a moment later
_XP_CAP_LEVEL = 25  # from here on, Valve's xp_per_min can leave some of the experience out
_SCORE_GUESS = "a side's score is its count of hero kills"
_AMOUNTS_GUESS = "Valve takes net worth, rates, damage and healing from the same totals as we do"


def result(evidence: Evidence) -> Verdict:
    theirs, match = post_game(evidence, evidence.records.details), evidence.match
    winner = SIDE_OF_TEAM.get(WINNER_OF_OUTCOME.get(theirs.get("match_outcome", "")))
    pairs = [
        Pair("the winner", SIDE_OF_TEAM.get(match.facts.winner), winner),
        Pair("the duration", match.details.duration_s, theirs.get("duration"), slack=1.5),
    ]
    for side in SIDE_OF_TEAM.values():
        scores = getattr(match.details, f"{side}_score"), theirs.get(f"{side}_team_score")
        pairs.append(Pair(f"{side.title()}'s score", *scores, guess=_SCORE_GUESS))
    return compare(pairs, POST_GAME)


def scoreboard(evidence: Evidence) -> Verdict:
    players, pairs = _players(evidence), []
    heroes = {player.slot: player.hero_id for player in evidence.match.players}
    rows = {row["slot"]: row for row in evidence.rows("scoreboard")}
    pairs.append(Pair("the list of slots", sorted(rows), sorted(players)))
    for slot in sorted(rows.keys() & players.keys()):
        ours, theirs = rows[slot], players[slot]
        pairs.append(Pair(f"slot {slot}: hero_id", heroes[slot], theirs.get("hero_id")))
        for name in (*_COUNTS, *_AMOUNTS):
            slack = 1 + _SLACK * theirs.get(name, 0) if name in _AMOUNTS else 0
            if name == "xp_per_min" and theirs.get("level", 0) >= _XP_CAP_LEVEL:
                slack = max(slack, (ours[name] or 0) - theirs.get(name, 0))
            guess = _AMOUNTS_GUESS if name in _AMOUNTS else None
            pairs.append(Pair(f"slot {slot}: {name}", ours[name], theirs.get(name), slack, guess))
    return compare(pairs, POST_GAME)


def items(evidence: Evidence) -> Verdict:
    players, pairs = _players(evidence), []
    for row in evidence.rows("scoreboard", gs.ITEMS):
        ids = [players.get(row["slot"], {}).get(f"item_{position}", -1) for position in range(6)]
        ours = None if row["items"] is None else ids_of(row["items"])
        theirs = None if max(ids) < 0 else sorted(each for each in ids if each > 0)  # -1 is absent
        pairs.append(Pair(f"slot {row['slot']}: the list of item ids", ours, theirs))
    return compare(pairs, POST_GAME)


def draft(evidence: Evidence) -> Verdict:
    listed = _closing(evidence).picks_bans
    if not listed:
        raise Unchecked(f"{_CLOSING} has no picks or bans")
    ours = {(row["is_pick"], row["hero_id"]): row for row in evidence.rows("draft")}
    theirs = {(each.is_pick, each.hero_id): each.team for each in listed}
    pairs = []
    for key in ours | theirs:
        what = f"the {'pick' if key[0] else 'ban'} of hero {key[1]}"
        here, there = ("listed" if key in each else "absent" for each in (ours, theirs))
        pairs.append(Pair(what, here, there))
        if key in ours and ours[key]["side"]:
            pairs.append(
                Pair(f"{what}: its side", ours[key]["side"], SIDE_OF_TEAM.get(theirs.get(key)))
            )
    # Only Captains Mode has turns, and only a choice that was seen has its true place among them.
    seen = [key for key in theirs if key in ours and ours[key]["taken_s"] is not None]
    in_our_order = sorted(seen, key=lambda key: ours[key]["order"])
    for turn, (our, their) in enumerate(zip(in_our_order, seen, strict=True), 1):
        pairs.append(Pair(f"the hero of turn {turn}", our[1], their[1]))
    return compare(pairs, _CLOSING)


def winner(evidence: Evidence) -> Verdict:
    ours, theirs = map(SIDE_OF_TEAM.get, (evidence.match.facts.winner, _closing(evidence).winner))
    if not theirs:
        raise Unchecked(f"{_CLOSING} names no winner")
    return compare([Pair("the winner", ours, theirs)], _CLOSING)


def post_game(evidence: Evidence, message: Row) -> Row:
    if not message:
        evidence.need(SUMMARY)
        raise Unchecked("the source has no post-game summary")
    if not evidence.match.facts.over:
        raise Unchecked("the end of the match is not seen")
    return message


def _closing(evidence: Evidence) -> Any:
    if not (end := evidence.match.end) or not end.file_info:
        raise Unchecked("the source has no closing summary")
    return end.file_info


def _players(evidence: Evidence) -> dict[int, Row]:
    if players := players_by_slot(post_game(evidence, evidence.records.details).get("players", ())):
        return players
    raise Unchecked(f"{POST_GAME} has no players")


def players_by_slot(players: Iterable[Row]) -> dict[int, Row]:
    listed = (each for each in players if each.get("player_slot") in SLOT_OF_SUMMARY)
    return {SLOT_OF_SUMMARY[each["player_slot"]]: each for each in listed}


def ids_of(names: list[str]) -> list[int] | None:
    """The sorted ids of these items or abilities. None if one is newer than the catalog."""
    ids = [entry.id for entry in map(gs.catalog().get, names) if entry and entry.id]
    return sorted(ids) if len(ids) == len(names) else None


POST_GAME_CHECKS, CLOSING_CHECKS = (result, scoreboard, items), (draft, winner)

"""Tells which team made a pick or a ban that nobody was seen to make."""

from collections.abc import Mapping, Sequence

import gem_stream as gs

UNKNOWN_TEAM = 0
_BANS_A_SIDE = 7, 6, 5  # by patch


def team_of_hero(hero_id: int, players: Sequence[gs.Player]) -> int:
    return _agreed({player.team for player in players if player.hero_id == hero_id})


def team_of_ban_slot(slot: int, teams: Mapping[int, int]) -> int:
    """In Captains Mode, Radiant's slots come first. `teams` has each filled slot's, as seen.

    The replay does not say how many slots a side has, so every count that fits must agree.
    """
    possible = [
        size
        for size in _BANS_A_SIDE
        if all(
            at < 2 * size and team in (UNKNOWN_TEAM, _team(at, size)) for at, team in teams.items()
        )
    ]
    in_step = [size for size in possible if _is_in_step(set(teams), size)]
    return _agreed({_team(slot, size) for size in in_step or possible or _BANS_A_SIDE})


def _team(slot: int, size: int) -> int:
    return gs.RADIANT if slot < size else gs.DIRE


def _is_in_step(filled: set[int], size: int) -> bool:
    """Whether, with `size` slots a side, each filled its own in order, and is at most one ahead."""
    dire = sum(slot >= size for slot in filled)
    radiant = len(filled) - dire
    return filled == {*range(radiant), *range(size, size + dire)} and abs(radiant - dire) <= 1


def _agreed(teams: set[int]) -> int:
    return teams.pop() if len(teams) == 1 else UNKNOWN_TEAM

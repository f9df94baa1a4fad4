"""OpenDota's guess at each player's position, 1 to 5, from early farm and lanes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

MINUTES = 10, 11, 12  # at which farm is compared
UNTIL_S = 60 * MINUTES[-1]
WARDS = "item_ward_observer", "item_ward_sentry"
# By `lane_role`: safe lane, mid and off lane.
_CORES, _SUPPORTS = {1: 1, 2: 2, 3: 3}, {1: 5, 2: 4, 3: 4}


class EarlyGame(NamedTuple):
    gold: int  # earned, summed over MINUTES
    last_hits: int  # likewise
    wards: int  # bought by UNTIL_S
    lane_role: int


def positions_of(team: Sequence[EarlyGame | None]) -> Sequence[int | None]:
    """In the team's order. They rest on one another, so all are None unless five are known."""
    known = [each for each in team if each]
    if not len(known) == len(team) == 5:
        return [None] * len(team)
    by_gold = sorted(range(5), key=lambda n: -known[n].gold)
    by_hits = sorted(range(5), key=lambda n: -known[n].last_hits)
    order = sorted(range(5), key=lambda n: (by_gold.index(n) + by_hits.index(n), known[n].wards))
    found = dict([*_share_out(known, order[:3], _CORES), *_share_out(known, order[3:], _SUPPORTS)])
    return [found[n] for n in range(5)]


def _share_out(
    team: list[EarlyGame], players: list[int], by_role: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Each takes the position of their lane if it is free. The others take what is left."""
    free, waiting = sorted(set(by_role.values())), []
    for player in players:
        if (position := by_role.get(team[player].lane_role, 0)) in free:
            free.remove(position)
            yield player, position
        else:
            waiting.append(player)
    yield from zip(waiting, free, strict=True)

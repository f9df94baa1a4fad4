"""OpenDota's guess at each player's position, 1 to 5, from early farm and lanes."""

from collections.abc import Iterator

from ..inputs import Keys

_EARLY = slice(10, 13)  # minutes
_WARDS_UNTIL_S = 720
# By `lane_role`: safe lane, mid and off lane.
_CORES, _SUPPORTS = {1: 1, 2: 2, 3: 3}, {1: 5, 2: 4, 3: 4}


def estimate_positions(team: list[Keys]) -> list[tuple[Keys, int]]:
    """It is empty unless all five have played for twelve minutes."""
    if len(team) != 5 or not all(map(_has_early_game, team)):
        return []
    gold, last_hits = _ranks(team, "gold_t"), _ranks(team, "lh_t")
    order = sorted(range(5), key=lambda n: (gold[n] + last_hits[n], _early_wards(team[n])))
    by_farm = [team[n] for n in order]
    return [*_share_out(by_farm[:3], _CORES), *_share_out(by_farm[3:], _SUPPORTS)]


def _has_early_game(player: Keys) -> bool:
    is_long = all(len(player.get(key, ())) >= _EARLY.stop for key in ("gold_t", "lh_t"))
    return is_long and player.keys() >= {"lane_role", "purchase_log"}


def _ranks(team: list[Keys], key: str) -> list[int]:
    order = sorted(range(len(team)), key=lambda n: -sum(team[n][key][_EARLY]))
    return [order.index(n) for n in range(len(team))]


def _early_wards(player: Keys) -> int:
    early = (each["key"] for each in player["purchase_log"] if each["time"] <= _WARDS_UNTIL_S)
    return sum(item in ("ward_observer", "ward_sentry") for item in early)


def _share_out(players: list[Keys], by_role: dict[int, int]) -> Iterator[tuple[Keys, int]]:
    """Each takes the position of their lane if it is free. The others take what is left."""
    free, waiting = sorted(set(by_role.values())), []
    for player in players:
        if (position := by_role.get(player["lane_role"], 0)) in free:
            free.remove(position)
            yield player, position
        else:
            waiting.append(player)
    yield from zip(waiting, free, strict=True)

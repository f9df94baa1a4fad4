"""The made-up teams: their names, and the players and habits that they keep through a season.

A club keeps five named players, each with an account, a position and four heroes, of which one is
the favourite. It keeps its first bans, and where it puts its wards. Its strength sets its odds of
winning, and nothing else of a match.
"""

import random
from typing import NamedTuple

from gem_stream.heroes import npc_names
from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.terrain import Point

# The heroes of January 2024, so that a template of that age has their classes.
POOL = sorted(npc_names().keys() & set(range(139)) - {131})
_LIKING = 6, 3, 2, 1  # for a player's heroes, from the favourite down
_FEAR = 12, 6, 3, 2, 1, 1
_FIRST_ACCOUNT = 4_000_000_000  # far above any that Steam has given out


class Club(NamedTuple):
    team_id: int
    name: str
    tag: str
    players: str  # their names by role, with commas between them
    strength: int  # a match's odds are as the two clubs' strengths
    ward_offset: Point  # from a support to the wards that it places

    def likes(self, role: Role) -> dict[int, int]:
        """How much the player likes each of their heroes."""
        return dict(zip(self._heroes[len(_LIKING) * role :], _LIKING, strict=False))

    @property
    def fears(self) -> dict[int, int]:
        """The heroes that it bans first, and how gladly."""
        return dict(zip(reversed(self._heroes), _FEAR, strict=False))

    @property
    def _heroes(self) -> list[int]:
        """Its share of the pool, which no other club has."""
        return random.Random("clubs").sample(POOL, len(POOL))[CLUBS.index(self) :: len(CLUBS)]


CLUBS = [
    Club(99_000_001, "Tin Herons", "TIN", "Quill,Marsh,Old Reed,Wader,Eel", 3, (0, 800)),
    Club(99_000_002, "Night Ferry", "NF", "Oar,Lamp,Old Keel,Fog,Toll", 2, (800, 0)),
    Club(99_000_003, "Café Comets", "CC", "Crème,Halley,Bean,Tail,流星", 1, (-600, -600)),
]


def club_of(script: MatchScript, team: int) -> Club:
    """The side's club. Clubs take turns by seed, and in a season change sides each round."""
    swaps = script.is_in_season and script.seed // len(CLUBS) % 2
    return CLUBS[(script.seed + (team ^ swaps)) % len(CLUBS)]


def account_of(script: MatchScript, hero: Hero) -> int:
    return _FIRST_ACCOUNT + 10 * CLUBS.index(club_of(script, hero.team)) + hero.role


def name_of(script: MatchScript, hero: Hero) -> str:
    if not script.is_in_season:
        return f"Player {hero.slot}"
    return club_of(script, hero.team).players.split(",")[hero.role]

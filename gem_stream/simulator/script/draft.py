"""A Captains Mode draft."""

import random

from gem_stream.heroes import npc_names
from gem_stream.simulator.script.contents import TEAMS, DraftStep, at, enemy_of

_ORDER = "abbabbaABaabBAABBAabbaAB"  # patches 7.34 to 7.39; `a` acts first, and capitals pick
# The heroes of January 2024, so that a template of that age has their classes.
POOL = sorted(npc_names().keys() & set(range(139)) - {131})


def captains_mode(rng: random.Random) -> list[DraftStep]:
    first = rng.choice(TEAMS)
    draft, step = [], 0
    for turn, hero_id in zip(_ORDER, rng.sample(POOL, len(_ORDER)), strict=True):
        step += at(rng.uniform(1, 3))
        team = first if turn in "aA" else enemy_of(first)
        draft.append(DraftStep(step, turn.isupper(), team, hero_id))
    return draft

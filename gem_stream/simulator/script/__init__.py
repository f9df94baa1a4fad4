"""A seeded match as a script of what happens. Nothing here knows how a replay is encoded."""

import random

from gem_stream.simulator.script.contents import STEPS_PER_SECOND, TEAMS, Pause, Script, at
from gem_stream.simulator.script.creeps import Farm
from gem_stream.simulator.script.draft import captains_mode
from gem_stream.simulator.script.economy import settle_economy
from gem_stream.simulator.script.fights import auras, casts, deaths, illusions, strikes
from gem_stream.simulator.script.heroes import plan_heroes

_FIRST_MATCH_ID = 9_000_000_000


def make_script(minutes: int, seed: int) -> Script:
    rng = random.Random(f"match {seed}")  # as an int, a seed would equal its negative
    draft = captains_mode(rng)
    end = at(60 * minutes + rng.randint(2, 9))
    heroes = plan_heroes(rng, draft, end)
    kills = deaths(rng, heroes)
    farm = Farm(rng, heroes, end)
    script = Script(
        seed=seed,
        minutes=minutes,
        match_id=_FIRST_MATCH_ID + seed % _FIRST_MATCH_ID,
        coach_row=rng.randint(1, 9),
        # Late in a raw second, so that rounding the horn differs from cutting it off.
        horn_phase=rng.randrange(9, STEPS_PER_SECOND),
        end=end,
        winner=rng.choice(TEAMS),
        pause=Pause(at(rng.randint(30, 50)) + rng.randrange(STEPS_PER_SECOND), rng.randint(8, 20)),
        draft=draft,
        heroes=heroes,
        deaths=kills,
        illusions=illusions(rng, heroes, end),
        casts=casts(rng, heroes, end),
        strikes=strikes(rng, heroes, end),
        auras=auras(rng, heroes, end),
        creeps=farm.creeps,
        entries=[],
    )
    script.entries = settle_economy(rng, script, farm.entries)
    return script

"""Time and teams in a script. Time is in steps of two ticks from the horn, and pauses take none."""

STEPS_PER_SECOND = 15
SPAWN = -90 * STEPS_PER_SECOND
RADIANT, DIRE, NEUTRAL = 2, 3, 4
TEAMS = (RADIANT, DIRE)
SIDES = {RADIANT: "radiant", DIRE: "dire"}
GUYS = {RADIANT: "goodguys", DIRE: "badguys"}  # in the names of creeps and buildings
LANES = "top", "mid", "bot"
LANING_S = 600


def at(seconds: float) -> int:
    return round(seconds * STEPS_PER_SECOND)


def time_s(step: int) -> float:
    return step / STEPS_PER_SECOND


def enemy_of(team: int) -> int:
    return RADIANT + DIRE - team


def creep_name(team: int, kind: str = "melee") -> str:
    return f"npc_dota_creep_{GUYS[team]}_{kind}"

"""Where each hero goes, and when it teleports or dies."""

import math
import random
from typing import NamedTuple

from gem_stream.heroes import hero_name
from gem_stream.simulator.script.contents import (
    CHANNEL_STEPS,
    SPAWN,
    TEAMS,
    Downtime,
    DraftStep,
    Hero,
    Point,
    Teleport,
    at,
    enemy_of,
)
from gem_stream.simulator.script.terrain import FOUNTAINS, FRONTS, JUNGLES, SAFE_LANES, Walker, near

CARRY, MID, OFFLANER, SOFT_SUPPORT, HARD_SUPPORT = ROLES = range(5)
LANING_S = 600
_SPEED, _REACH, _REST_S = 300, 550, 0.15
_STUN_STEPS = at(2)  # before a death
_SHORTEST_TELEPORT = 4000


class Move(NamedTuple):
    second: int
    kind: str  # walk, teleport, cancel, die or reincarnate
    goal: Point | None = None


def plan_heroes(rng: random.Random, draft: list[DraftStep], end: int) -> list[Hero]:
    """Lanes of two, one and two. One side's soft support roams."""
    roaming_team = rng.choice(TEAMS)
    heroes: list[Hero] = []
    for team in TEAMS:
        picks = [step.hero_id for step in draft if step.is_pick and step.team == team]
        for hero_id, role in zip(rng.sample(picks, 5), rng.sample(ROLES, 5), strict=True):
            moves = _laning_moves(rng, team, role, team == roaming_team)
            moves += _later_moves(rng, team, role, end)
            heroes.append(_follow(rng, len(heroes), team, hero_id, role, moves, end))
    return heroes


def _lane_of(team: int, role: int) -> str:
    if role == MID:
        return "mid"
    return SAFE_LANES[team if role in (CARRY, HARD_SUPPORT) else enemy_of(team)]


def _laning_moves(rng: random.Random, team: int, role: int, has_roamer: bool) -> list[Move]:
    home, mid = FRONTS[_lane_of(team, role)], FRONTS["mid"]
    safe, off = FRONTS[SAFE_LANES[team]], FRONTS[SAFE_LANES[enemy_of(team)]]
    roamer = [Move(70, "walk", mid), Move(160, "walk", safe), Move(290, "teleport", off)]
    roamer += [Move(370, "walk", JUNGLES[team]), Move(440, "walk", safe), Move(540, "die")]
    plans = {
        CARRY: [Move(330, "die"), Move(370, "teleport", home), Move(520, "walk", JUNGLES[team])],
        MID: [Move(250, "die"), Move(420, "teleport", off), Move(480, "walk", home)],
        OFFLANER: [Move(200, "cancel"), Move(460, "reincarnate" if has_roamer else "die")],
        SOFT_SUPPORT: roamer if has_roamer else [Move(220, "walk", mid), Move(290, "walk", home)],
        HARD_SUPPORT: [Move(110, "die"), Move(400, "teleport", mid), Move(450, "walk", home)],
    }
    return [move._replace(second=move.second + rng.randint(-7, 7)) for move in plans[role]]


def _later_moves(rng: random.Random, team: int, role: int, end: int) -> list[Move]:
    goals = [*FRONTS.values(), *[JUNGLES[team]] * (3 if role <= OFFLANER else 1)]
    moves, second = [], LANING_S + rng.randint(15, 40)
    while at(second) < end:
        kind = rng.choices(["walk", "teleport", "die"], weights=[6, 2, 2])[0]
        moves.append(Move(second, kind, rng.choice(goals)))
        second += rng.randint(70, 110)  # longer than any wait to respawn
    return moves


def _follow(
    rng: random.Random, slot: int, team: int, hero_id: int, role: int, moves: list[Move], end: int
) -> Hero:
    walker = Walker(rng, SPAWN, near(rng, FOUNTAINS[team], 150), _SPEED)
    walker.stand(SPAWN + at(rng.uniform(3, 12)))
    lane = _lane_of(team, role)
    goal, downtimes, teleports = FRONTS[lane], [], []
    for move in moves:
        step = at(move.second)
        if step >= end:
            break
        goal_before, goal = goal, move.goal or goal
        walker.loiter(goal_before, _REACH, step - _STUN_STEPS * (move.kind != "walk"), _REST_S)
        if move.kind in ("die", "reincarnate"):
            downtimes.append(_downtime(step, move.kind == "reincarnate"))
            home = walker.place if downtimes[-1].reincarnates else near(rng, FOUNTAINS[team], 150)
            walker.jump(downtimes[-1].revival, home)
        elif move.kind == "cancel":
            teleports.append(Teleport(step, is_cancelled=True))
            walker.stand(step + at(6))
        elif move.kind == "teleport" and math.dist(walker.place, goal) > _SHORTEST_TELEPORT:
            teleports.append(Teleport(step, is_cancelled=False))
            walker.jump(step + CHANNEL_STEPS, near(rng, goal, _REACH))
    walker.loiter(goal, _REACH, end, _REST_S)
    name, is_core = hero_name(hero_id), role <= OFFLANER
    return Hero(slot, team, hero_id, name, is_core, lane, walker.track(), downtimes, teleports)


def _downtime(step: int, reincarnates: bool) -> Downtime:
    wait_s = 5 if reincarnates else min(10 + step // at(40), 60)
    return Downtime(step, step + at(wait_s), reincarnates)

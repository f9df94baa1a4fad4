"""The ten heroes, and where each goes unless another topic sends it elsewhere.

Each side has lanes of two, one and two, on the real map's coordinates. Heroes visit other lanes on
foot and by teleport, each side cancels one teleport, and one side's soft support roams.
"""

import math
from typing import NamedTuple

from gem_stream.simulator.hero import CHANNEL_STEPS, STILL_STEPS, Hero, Role, Teleport
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import LANING_S, SPAWN, TEAMS, at, enemy_of
from gem_stream.simulator.terrain import FOUNTAINS, FRONTS, JUNGLES, SAFE_LANES, Point, Walker, near
from gem_stream.simulator.topic import Topic, Truth, xy

HERO_HEALTH = 900
_SPEED, _REACH, _REST_S = 300, 550, 0.15
_SHORTEST_TELEPORT = 4000
_SPARE_STEPS = at(150)  # of track after the end, for an errand or a death that outlasts the match


class Move(NamedTuple):
    second: int
    kind: str  # walk, teleport or cancel
    goal: Point


class Heroes(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        roaming_team = rng.choice(TEAMS)
        for team in TEAMS:
            picks = [each.hero_id for each in script.draft if each.is_pick and each.team == team]
            for hero_id, role in zip(rng.sample(picks, 5), rng.sample(list(Role), 5), strict=True):
                role = script.roles.get(hero_id, role)
                lane = _lane_of(team, role)
                roams = (team, role) == (roaming_team, Role.SOFT_SUPPORT)
                moves = self._laning_moves(team, role, roams) + self._later_moves(team, role)
                walker, teleports = self._follow(team, FRONTS[lane], moves)
                hero = Hero(len(script.heroes), team, hero_id, role, lane, walker.track(), roams)
                hero.teleports = teleports
                hero.busy = [(step - STILL_STEPS, step + at(9)) for step, _ in teleports]
                script.heroes.append(hero)

    def _laning_moves(self, team: int, role: Role, roams: bool) -> list[Move]:
        home, mid = FRONTS[_lane_of(team, role)], FRONTS["mid"]
        safe, off = FRONTS[SAFE_LANES[team]], FRONTS[SAFE_LANES[enemy_of(team)]]
        roamer = [Move(70, "walk", mid), Move(160, "walk", safe), Move(290, "teleport", off)]
        roamer += [Move(370, "walk", JUNGLES[team]), Move(440, "walk", safe)]
        plans = {
            Role.CARRY: [Move(520, "walk", JUNGLES[team])],
            Role.MID: [Move(420, "teleport", off), Move(480, "walk", home)],
            Role.OFFLANER: [Move(200, "cancel", home)],
            Role.SOFT_SUPPORT: [Move(220, "walk", mid), Move(290, "walk", home)],
            Role.HARD_SUPPORT: [Move(400, "teleport", mid), Move(450, "walk", home)],
        }
        moves = roamer if roams else plans[role]
        return [move._replace(second=move.second + self.rng.randint(-7, 7)) for move in moves]

    def _later_moves(self, team: int, role: Role) -> list[Move]:
        goals = [*FRONTS.values(), *[JUNGLES[team]] * (3 if role <= Role.OFFLANER else 1)]
        moves, second = [], LANING_S + self.rng.randint(15, 40)
        while at(second) < self.script.end:
            moves.append(Move(second, "walk", self.rng.choice(goals)))
            second += self.rng.randint(70, 110)
        return moves

    def _follow(self, team: int, goal: Point, moves: list[Move]) -> tuple[Walker, list[Teleport]]:
        walker = Walker(self.rng, SPAWN, near(self.rng, FOUNTAINS[team], 150), _SPEED)
        walker.stand(SPAWN + at(self.rng.uniform(6, 12)))
        teleports = []
        for second, kind, next_goal in moves:
            step = at(second)
            if step >= self.script.end:
                break
            walker.loiter(goal, _REACH, step - STILL_STEPS * (kind != "walk"), _REST_S)
            goal = next_goal
            if kind == "cancel":
                teleports.append(Teleport(step, is_cancelled=True))
                walker.stand(step + at(6))
            elif kind == "teleport" and math.dist(walker.place, goal) > _SHORTEST_TELEPORT:
                teleports.append(Teleport(step, is_cancelled=False))
                walker.jump(step + CHANNEL_STEPS, near(self.rng, goal, _REACH))
        walker.loiter(goal, _REACH, self.script.end + _SPARE_STEPS, _REST_S)
        return walker, teleports

    def write(self, stage: Stage) -> None:
        stage.early(SPAWN, self._spawn, stage)

    def _spawn(self, stage: Stage) -> None:
        stage.match.pre_game()
        for hero in self.script.heroes:
            entity = stage.entity(hero)
            stage.background.add_unit(entity)
            stage.set(entity, {"m_iHealth": HERO_HEALTH, "m_iMaxHealth": HERO_HEALTH})
            stage.movement.add(entity, SPAWN, hero.track)

    def add_truth(self, truth: Truth) -> None:
        script = self.script
        truth["tables"]["positions"] = [
            {"slot": hero.slot, "time_s": second, **xy(hero.position(script.sample_step(second)))}
            for second in script.seconds()
            for hero in script.heroes
        ]


def _lane_of(team: int, role: Role) -> str:
    if role == Role.MID:
        return "mid"
    return SAFE_LANES[team if role in (Role.CARRY, Role.HARD_SUPPORT) else enemy_of(team)]

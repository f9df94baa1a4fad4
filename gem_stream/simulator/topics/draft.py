"""A Captains Mode draft of 24 steps, in which either side may start.

The active team moves on in the update that fills a slot, as in the game.
"""

from collections.abc import Iterator

from gem_stream.heroes import hero_name
from gem_stream.simulator.clubs import POOL, club_of
from gem_stream.simulator.hero import Role
from gem_stream.simulator.script import Choice
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import DIRE, SIDES, SPAWN, TEAMS, at, enemy_of, time_s
from gem_stream.simulator.topic import Row, Topic, Truth
from gem_stream.simulator.writer import TICKS_PER_PACKET

_ORDER = "abbabbaABaabBAABBAabbaAB"  # patches 7.34 to 7.39; `a` acts first, and capitals pick
_PHASES = "111111111222222222333333"  # each has a run of bans, and then one of picks
_FIRST_TURN_STEPS = 5  # into the recording


class Draft(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        first = rng.choice(TEAMS)
        choices, step = [], 0
        for turn, hero_id in zip(_ORDER, rng.sample(POOL, len(_ORDER)), strict=True):
            step += at(rng.uniform(1, 3))
            team = first if turn in "aA" else enemy_of(first)
            choices.append(Choice(step, turn.isupper(), team, hero_id))
        if script.is_in_season:
            choices = list(self._by_habit(choices))
        # A recording starts on a whole second of raw time, so its start sets the horn's phase.
        script.start = SPAWN - at(step // at(1) + 3) - script.horn_phase
        script.draft = [choice._replace(step=script.start + choice.step) for choice in choices]

    def _by_habit(self, choices: list[Choice]) -> Iterator[Choice]:
        """A club picks what its players like. It bans what it fears, then what the enemy likes."""
        rng, script, taken = self.rng, self.script, set[int]()
        open_roles = {team: rng.sample(list(Role), len(Role)) for team in TEAMS}
        for choice, phase in zip(choices, _PHASES, strict=True):
            club, enemy = club_of(script, choice.team), enemy_of(choice.team)
            if choice.is_pick:
                wanted = club.likes(role := open_roles[choice.team].pop())
            elif phase == "1":
                wanted = club.fears
            else:
                wanted = club_of(script, enemy).likes(rng.choice(open_roles[enemy]))
            free = {hero_id: odds for hero_id, odds in wanted.items() if hero_id not in taken}
            free = free or {hero_id: 1 for hero_id in POOL if hero_id not in taken}
            (hero_id,) = rng.choices(list(free), list(free.values()))
            taken.add(hero_id)
            if choice.is_pick:
                script.roles[hero_id] = role
            yield choice._replace(hero_id=hero_id)

    def write(self, stage: Stage) -> None:
        draft = self.script.draft
        first = {"m_iActiveTeam": draft[0].team, "m_iStartingTeam": draft[0].team}
        stage.at(self.script.start + _FIRST_TURN_STEPS, stage.match.set_rules, **first)
        next_teams = [choice.team for choice in draft[1:]] + [0]
        for (step, is_pick, team, hero_id), next_team in zip(draft, next_teams, strict=True):
            stage.at(step, stage.match.draft, is_pick, team, hero_id, next_team)

    def add_truth(self, truth: Truth) -> None:
        rows: list[Row] = []
        slots = {hero.hero_id: hero.slot for hero in self.script.heroes}
        start = self.script.start
        turn_began = start + _FIRST_TURN_STEPS
        for order, (step, is_pick, team, hero_id) in enumerate(self.script.draft):
            earlier = sum((row["is_pick"], row["team"]) == (is_pick, team) for row in rows)
            slot_index = earlier + (0 if team != DIRE else 5 if is_pick else 7)
            name, tick = hero_name(hero_id), (step - start) * TICKS_PER_PACKET
            rows.append(
                {"order": order, "tick": tick, "slot_index": slot_index, "is_pick": is_pick}
                | {"team": team, "hero_id": hero_id, "hero_name": name, "time_s": time_s(step)}
                | {"taken_s": time_s(step - turn_began), "slot": slots.get(hero_id)}
                | {"phase": int(_PHASES[order]), "hero": name, "side": SIDES[team]}
            )
            turn_began = step
        truth["tables"]["draft"] = rows

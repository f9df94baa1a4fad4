"""The small blows, heals, buffs and uses of items that fill a real match's combat log.

Only a heavy match has them. Each is a hero's, so that the reducers have to account for it.
"""

from collections.abc import Iterator

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import Blow, Purchase, Use
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import at, creep_name, enemy_of
from gem_stream.simulator.topic import Topic
from gem_stream.simulator.topics.abilities import spell_name

# How many there are in a minute. With the other topics' they make up a median real match's.
_BLOWS, _HEALS, _BUFFS, _USES, _PURCHASES, _STATISTICS = 250, 96, 178, 28, 9, 10
_ITEMS = ["item_magic_wand", "item_power_treads", "item_phase_boots", "item_arcane_boots"]
_BUFF_NAMES = [f"modifier_buff_{number}" for number in range(100)]
_PLAYER_STATISTICS = 14  # a type of combat entry
_RANGE = 1200


class Routine(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        for step, hero in self._moments(_BLOWS):
            self._strike(step, hero)
        for step, hero in self._moments(_HEALS):
            allies = [
                h for h in script.around(hero.position(step), step, _RANGE) if h.team == hero.team
            ]
            ally, amount = rng.choice(allies), rng.randint(5, 60)
            heal = Blow(step, hero, ally.name, ally.team, amount, spell_name(hero, 2), ally)
            script.blows.append(heal._replace(heals=True))
        script.uses += [Use(*moment, rng.choice(_ITEMS)) for moment in self._moments(_USES)]
        script.uses.sort(key=lambda use: use.step)
        script.purchases += [Purchase(*each, "item_branches") for each in self._moments(_PURCHASES)]
        script.purchases.sort(key=lambda purchase: purchase.step)
        self.buffs = [
            (step, rng.choice(_BUFF_NAMES), hero, at(rng.uniform(0.5, 6)))
            for step, hero in self._moments(_BUFFS)
        ]
        self.statistics = list(self._moments(_STATISTICS))

    def _moments(self, a_minute: int) -> Iterator[tuple[int, Hero]]:
        """Steps after the horn, each with a hero who is alive then."""
        script = self.script
        for _ in range(a_minute * script.minutes if script.is_heavy else 0):
            step = self.rng.randrange(1, script.end)
            yield step, self.rng.choice([hero for hero in script.heroes if hero.is_alive(step)])

    def _strike(self, step: int, hero: Hero) -> None:
        """A spell's damage over time, to the nearest enemy hero or else to a creep."""
        script, amount, spell = self.script, self.rng.randint(5, 40), spell_name(hero, 1)
        if enemies := script.enemies_near(hero, step, _RANGE):
            script.hurt(step, hero, enemies[0], amount, spell)
        else:
            team = enemy_of(hero.team)
            script.blows.append(Blow(step, hero, creep_name(team), team, amount, spell))

    def write(self, stage: Stage) -> None:
        for step, name, hero, lasts in self.buffs:
            stage.modify(step, name, hero, hero, lasts)
        for step, hero in self.statistics:
            stage.at(step, stage.writer.combat, _PLAYER_STATISTICS, target=hero.name)

"""Every four minutes, two copies of a mid hero push a side lane until an enemy ends them."""

from typing import NamedTuple

from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.script import Blow
from gem_stream.simulator.stage import Stage, by, on
from gem_stream.simulator.terms import at, time_s
from gem_stream.simulator.terrain import FRONTS, Track, Walker, near
from gem_stream.simulator.topic import Topic, Truth


class Illusion(NamedTuple):
    hero: Hero
    born: int
    track: Track  # it dies at the end of it
    killer: Hero


class Illusions(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        self.illusions: list[Illusion] = []
        for born in range(at(rng.randint(120, 150)), script.end - at(60), at(240)):
            hero = rng.choice([hero for hero in script.heroes if hero.role == Role.MID])
            front = FRONTS[rng.choice(["top", "bot"])]
            for _ in range(2):
                walker = Walker(rng, born, near(rng, front, 300), speed=300)
                walker.loiter(front, 500, born + at(rng.uniform(40, 55)), rest_s=0.5)
                dies = walker.step + 1
                killer = next(h for h in script.around(front, dies) if h.team != hero.team)
                self.illusions.append(Illusion(hero, born, walker.track(), killer))
                script.blows.append(Blow(dies, killer, hero.name, hero.team, 300, health=0))

    def write(self, stage: Stage) -> None:
        for illusion in self.illusions:
            stage.at(illusion.born, _appear, stage, illusion)

    def add_truth(self, truth: Truth) -> None:
        truth["illusions"] = [
            {"time_s": time_s(each.born), "hero": each.hero.name} for each in self.illusions
        ]


def _appear(stage: Stage, illusion: Illusion) -> None:
    hero, born, track, killer = illusion
    x, y = track[0].tolist()
    entity = stage.match.create_hero(hero.slot, x, y, copy_of=stage.entity(hero))
    stage.background.add_unit(entity)
    stage.movement.add(entity, born, track)
    stage.log(born + len(track), "DEATH", is_target_illusion=True, **by(killer), **on(hero))
    stage.at(born + len(track), stage.remove, entity)

"""Heroes' deaths, and who gains by each.

First blood comes before the horn. Heroes die to attacks, spells, a summon and a tower, with
assists. One death is a reincarnation, and one is logged a packet late.
"""

from collections.abc import Iterator
from typing import ClassVar

from gem_stream.simulator.game_schema import PLAYER_ROW
from gem_stream.simulator.hero import Downtime, Hero, Role
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Blow, HeroDeath, score_of
from gem_stream.simulator.stage import ALIVE, DEAD, DYING, Stage, by, by_unit, on
from gem_stream.simulator.terms import DIRE, GUYS, LANING_S, SIDES, at, enemy_of, time_s
from gem_stream.simulator.terrain import near
from gem_stream.simulator.topic import Row, Topic, Truth, sum_blows, xy
from gem_stream.simulator.topics.abilities import spell_name
from gem_stream.simulator.topics.economy import cost_minute
from gem_stream.simulator.topics.heroes import HERO_HEALTH

_FIRST_BLOOD_S = -15
# When each role dies in its lane. Dire's die half a minute later, so each death stands alone.
_LANE_DEATHS_S = {Role.HARD_SUPPORT: 110, Role.MID: 250, Role.CARRY: 320, Role.OFFLANER: 460}
_DIRE_DELAY_S, _ROAMER_DEATH_S = 30, 540
_DYING_S, _REINCARNATION_S = 2, 5
_CLEAR_OF_FIGHTS_S = 50
_LOGGED_LATE = 1  # the death whose combat entry comes a packet after the state that shows it
_ASSIST_RANGE, _RECAP = 1500, at(15)
_SUMMON = "npc_dota_necronomicon_warrior_1"


def respawn_steps(step: int) -> int:
    return at(min(10 + step // at(40), 60))


class Kills(Topic):
    fields: ClassVar = {PLAYER_ROW: [Field("m_iFirstBloodClaimed")]}

    def plan(self) -> None:
        self._lane_deaths()
        self._later_deaths()
        self.reincarnations: list[HeroDeath] = []
        heroes = self.script.heroes
        falls = sorted((downtime, hero.slot) for hero in heroes for downtime in hero.downtimes)
        for number, (downtime, slot) in enumerate(falls):
            death = self._death(number, heroes[slot], downtime)
            self._strike_down(death)
            if downtime.reincarnates:
                self.reincarnations.append(death)
            else:
                self.script.deaths.append(death)
                self._pay(death)

    def _lane_deaths(self) -> None:
        """Plan the deaths of the laning. The offlaner of the roamer's side reincarnates."""
        rng, heroes = self.rng, self.script.heroes
        roamer = next(hero for hero in heroes if hero.roams)
        first = rng.choice([hero for hero in heroes if hero.role == Role.MID])
        plans = [(first, _FIRST_BLOOD_S), (roamer, _ROAMER_DEATH_S)]
        for hero in heroes:
            if second := _LANE_DEATHS_S.get(hero.role):
                plans.append((hero, second + _DIRE_DELAY_S * (hero.team == DIRE)))
        for hero, second in plans:
            step = at(second + rng.randint(-4, 4))
            has_aegis = (hero.team, hero.role) == (roamer.team, Role.OFFLANER)
            wait = at(_REINCARNATION_S) if has_aegis else respawn_steps(step)
            if step < self.script.end:
                hero.die(step, step + wait, has_aegis)

    def _later_deaths(self) -> None:
        """Between the team fights, a hero is now and then hunted down."""
        rng, script = self.rng, self.script
        fights = [fight.death_steps[0] for fight in script.fights]
        for step in range(at(LANING_S + 80), script.end, at(40)):
            if any(abs(step - fight) < at(_CLEAR_OF_FIGHTS_S) for fight in fights):
                continue
            victim, revival = rng.choice(script.heroes), step + respawn_steps(step)
            place = near(rng, victim.position(step), 300)
            hunters = script.team(enemy_of(victim.team))
            if victim.is_free(step - at(3), revival + at(15)) and script.send(hunters, place, step):
                victim.die(step, revival)

    def _death(self, number: int, victim: Hero, downtime: Downtime) -> HeroDeath:
        """Decide who kills, and how: by an attack, a spell or a summon, and once by a tower."""
        step, revival, _ = downtime
        killer, *others = self.script.enemies_near(victim, step)
        assists = [h for h in others if h in self.script.enemies_near(victim, step, _ASSIST_RANGE)]
        assists.sort(key=lambda hero: hero.slot)
        logged = step + (number == _LOGGED_LATE)
        lost = 20 + 12 * cost_minute(step)
        death = HeroDeath(step, revival, victim, killer, killer.name, None, assists, lost, logged)
        if any(step == fight.death_steps[-1] for fight in self.script.fights[:1]):
            tower = f"npc_dota_{GUYS[killer.team]}_tower1_mid"
            return death._replace(killer=None, attacker=tower, assists=[])
        if number % 8 == 2:
            return death._replace(attacker=_SUMMON)
        return death._replace(inflictor=spell_name(killer, 0)) if number % 2 else death

    def _strike_down(self, death: HeroDeath) -> None:
        step, victim = death.step, death.victim
        for hero in death.assists:
            self.script.hurt(step - 1, hero, victim, self.rng.randint(60, 140))
        if death.killer:
            blow = Blow(step, death.killer, victim.name, victim.team, self.rng.randint(150, 300))
            last = blow._replace(inflictor=death.inflictor, attacker=death.attacker)
            self.script.blows.append(last._replace(victim=victim, health=0))

    def _pay(self, death: HeroDeath) -> None:
        rng, book, step = self.rng, self.script.book, death.step
        late = max(step // at(60), 0)
        gold = rng.randint(130, 200) + 9 * late
        book(step, death.victim, gold_lost_to_death=death.gold_lost)
        if death.killer:
            comeback, xp = rng.randrange(25), 110 + 25 * late
            book(step, death.killer, hero_kill_gold=gold, comeback_gold=comeback, xp=xp)
        for hero in death.assists:
            share, xp = gold // 2 // len(death.assists), (60 + 15 * late) // len(death.assists)
            book(step, hero, hero_kill_gold=share, shared_gold=share, xp=xp)

    def write(self, stage: Stage) -> None:
        for death in self.reincarnations:
            _write_fall(stage, death, will_reincarnate=True)
        for death in self.script.deaths:
            _write_fall(stage, death, assist_players=[stage.player_id(h) for h in death.assists])
            stage.at(death.step, _count, stage, death)
            ids = stage.player_id(death.victim), stage.player_id(death.killer)
            stage.announce(death.step, "HERO_KILL", *ids)
        step, _, victim, killer, *_ = self.script.deaths[0]
        stage.announce(step, "FIRSTBLOOD", stage.player_id(killer), stage.player_id(victim))
        stage.at(step, stage.score, killer, "m_iFirstBloodClaimed")

    def add_truth(self, truth: Truth) -> None:
        deaths = self.script.deaths
        truth["tables"]["kills"] = [self._row(death) for death in deaths]
        truth["tables"]["recaps"] = sum_blows(self._last_wounds())
        truth["deaths"] = [
            {"time_s": time_s(death.logged), "hero": death.victim.name, "by": _killer_name(death)}
            | {"reincarnates": death in self.reincarnations, "by_summon": death.attacker == _SUMMON}
            for death in sorted(deaths + self.reincarnations, key=lambda death: death.step)
        ]
        for team, side in SIDES.items():
            truth["match"][f"{side}_score"] = score_of(team, deaths)

    def _last_wounds(self) -> Iterator[tuple[Row, Blow]]:
        """The blows of each victim's last 15 seconds, but none from before its previous death."""
        wounds = {
            hero: [blow for blow in self.script.blows if blow.victim is hero and not blow.heals]
            for hero in self.script.heroes
        }
        for number, death in enumerate(self.script.deaths, 1):
            own = wounds[death.victim]
            wounds[death.victim] = [blow for blow in own if blow.step > death.logged]
            for blow in (each for each in own if 0 <= death.logged - each.step <= _RECAP):
                about: Row = {"kill": number, "victim_slot": death.victim.slot}
                about["inflictor"] = blow.inflictor
                about |= {"source_slot": blow.hero.slot, "source": blow.hero.name}
                about["damage_type"] = "magical" if blow.inflictor else "physical"
                yield about, blow

    def _row(self, death: HeroDeath) -> Row:
        step, revival, victim, killer, attacker, inflictor, assists, gold_lost, logged = death
        return {
            "time_s": time_s(logged),
            "victim_slot": victim.slot,
            "victim": victim.name,
            "killer_slot": killer.slot if killer else None,
            "killer": _killer_name(death),
            "attacker": attacker,
            "inflictor": inflictor,
            "assists": [hero.slot for hero in assists],
            **xy(victim.position(step)),
            "net_worth": self.script.net_worth(victim, before=step),
            "gold_lost": gold_lost,
            "dead_s": time_s(min(revival, self.script.end) - logged),
            "is_first_blood": death is self.script.deaths[0],
        }


def _killer_name(death: HeroDeath) -> str:
    return death.killer.name if death.killer else death.attacker


def _write_fall(stage: Stage, death: HeroDeath, **details: object) -> None:
    def set_life(state: int, health: int) -> None:
        stage.set(stage.entity(death.victim), {"m_lifeState": state, "m_iHealth": health})

    who = by(death.killer) if death.killer else by_unit(death.attacker, enemy_of(death.victim.team))
    who |= on(death.victim) | {"attacker": death.attacker, "inflictor": death.inflictor}
    stage.log(death.logged, "DEATH", **who, **details)
    stage.at(death.step, set_life, DYING, 0)
    stage.at(death.step + at(_DYING_S), set_life, DEAD, 0)
    stage.at(death.revival, set_life, ALIVE, HERO_HEALTH)


def _count(stage: Stage, death: HeroDeath) -> None:
    stage.score(death.victim, "m_iDeaths")
    stage.score_team(enemy_of(death.victim.team), "m_iHeroKills")
    if death.killer:
        stage.score(death.killer, "m_iKills")
    for hero in death.assists:
        stage.score(hero, "m_iAssists")

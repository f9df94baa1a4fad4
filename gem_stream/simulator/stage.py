"""Where the topics write: a match, a schedule of calls by step, and short ways to say things."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from gem_stream.simulator.background import Background
from gem_stream.simulator.clubs import name_of
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.layout import Fields
from gem_stream.simulator.match import Match
from gem_stream.simulator.movement import Movement
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.terms import SPAWN, at, time_s
from gem_stream.simulator.terrain import Point

ALIVE, DYING, DEAD = range(3)  # values of `m_lifeState`
_CORPSE_STEPS = at(2)


def by(hero: Hero) -> dict[str, Any]:
    """A combat entry's fields for who did it."""
    return by_unit(hero.name, hero.team)


def by_unit(name: str, team: int) -> dict[str, Any]:
    return {"attacker": name, "damage_source": name, "attacker_team": team}


def on(hero: Hero) -> dict[str, Any]:
    """A combat entry's fields for whom it happened to."""
    return on_unit(hero.name, hero.team)


def on_unit(name: str, team: int) -> dict[str, Any]:
    return {"target": name, "target_source": name, "target_team": team}


class Schedule:
    """Calls that wait for their step."""

    def __init__(self) -> None:
        self._waiting: defaultdict[int, list[Callable[[], object]]] = defaultdict(list)

    def add(self, step: int, call: Callable[..., object], /, *args: Any, **kwargs: Any) -> None:
        self._waiting[step].append(partial(call, *args, **kwargs))

    def run(self, step: int) -> None:
        """Make the step's calls in the order of their adding, also any that they add."""
        while step in self._waiting:
            for call in self._waiting.pop(step):
                call()


class Stage:
    """A step runs the calls of `early`, then those of `at`, moves the units, and runs `late`.

    After the match's end the units stand still, and the calls go on: wards and modifiers run out.
    """

    def __init__(self, script: MatchScript, background: Background) -> None:
        self.script, self.background, self.writer = script, background, background.writer
        self.match = Match(
            self.writer,
            [hero.hero_id for hero in script.heroes],
            names=[name_of(script, hero) for hero in script.heroes],
            drafting=True,
            coach_row=script.coach_row,
            match_id=script.match_id,
        )
        self.movement, self._modifiers = Movement(self.writer), background.modifiers
        self._early, self._usual, self._late = Schedule(), Schedule(), Schedule()
        self.early, self.at, self.late = self._early.add, self._usual.add, self._late.add
        self.controllers: list[WrittenEntity] = []  # by slot
        self.teams: dict[int, WrittenEntity] = {}
        self.spawners: dict[str, WrittenEntity] = {}  # by the camp's name
        self._counts: Counter[tuple[int, str]] = Counter()

    def play(self, progress: Callable[[float], None]) -> None:
        start, end = self.script.start, self.script.end
        for step in range(start, self.script.stop + 1):
            self._early.run(step)
            self._usual.run(step)
            if SPAWN <= step <= end:
                self.movement.move(step)
                self.background.animate()
            self._late.run(step)
            self.match.advance()
            if step % at(10) == 0:
                progress(min((step - start) / (end - start), 1))
        self.writer.finish()

    def entity(self, hero: Hero) -> WrittenEntity:
        return self.match.heroes[hero.slot]

    def player_id(self, hero: Hero | None) -> int:
        """The id by which messages and items name a player: its row, which a coach can shift."""
        return self.match.rows[hero.slot] if hero else -1

    def existing(self, class_name: str) -> list[WrittenEntity]:
        """The class's entities. At first these are the template's."""
        return self.writer.entities.of_class(class_name)

    def create(
        self, class_name: str, name: str, team: int, place: Point = (0, 0), **fields: Any
    ) -> WrittenEntity:
        if class_name not in self.writer.class_ids:
            raise self.background.lack(f"the class {class_name}")
        entity = self.match.create_unit(class_name, name, team, *place)
        self.set(entity, fields)
        return entity

    def set(self, entity: WrittenEntity, fields: Fields) -> None:
        for name in fields:
            self.field(entity, name)
        self.writer.update(entity, fields)

    def field(self, entity: WrittenEntity, *names: str) -> str:
        """The one of these names that this build gives a field."""
        for name in names:
            if entity.layout.find(name):
                return name
        raise self.background.lack(f"the field {names[0]} of {entity.layout.name}")

    def set_element(self, entity: WrittenEntity, arrays: list[str], index: int, value: int) -> None:
        """Set an element of whichever array this build has. A vector also needs its length."""
        element = self.field(entity, *(f"{array}.{index:04}" for array in arrays))
        array = element.partition(".")[0]
        if entity.layout.find(array) and entity.fields.get(array, 0) <= index:
            self.writer.update(entity, {array: index + 1})
        self.writer.update(entity, {element: value})

    def count(self, hero: Hero, *names: str, more: int = 1) -> None:
        """Raise a figure in the player's team data, under whichever name this build has."""
        data = self.match.team_data[hero.team]
        name = self.field(data, *(f"m_vecDataTeam.{hero.slot % 5:04}.{name}" for name in names))
        self._raise(data, name, more)

    def score(self, hero: Hero, name: str) -> None:
        """Raise a figure in the player's row of the scoreboard by one."""
        row = f"m_vecPlayerTeamData.{self.player_id(hero):04}"
        self._raise(self.match.resource, f"{row}.{name}", 1)

    def score_team(self, team: int, name: str) -> None:
        self._raise(self.teams[team], name, 1)

    def kill(self, step: int, entity: WrittenEntity) -> None:
        """The unit dies now, and its corpse goes a little later."""
        self.set(entity, {"m_lifeState": DYING, "m_iHealth": 0})
        self.at(step + _CORPSE_STEPS, self.remove, entity)

    def remove(self, entity: WrittenEntity) -> None:
        self.movement.remove(entity)
        self.background.remove(entity)
        self.writer.delete(entity)

    def log(self, step: int, kind: str, /, **fields: Any) -> None:
        self.at(step, self.writer.combat, kind, **fields)

    def announce(self, step: int, kind: str, *ids: int, value: int = 0) -> None:
        """Schedule one of the game's own chat lines. `ids` are of players, or in some of teams."""
        players = {f"playerid_{place}": each for place, each in enumerate(ids, 1)}
        event = {"type": f"CHAT_MESSAGE_{kind}", "value": value, **players}
        self.at(step, self.writer.message, "ChatEvent", **event)

    def modify(
        self,
        step: int,
        name: str,
        caster: Hero,
        bearer: Hero,
        lasts: int,
        cut_to: int = 0,
        details: dict[str, Any] | None = None,
    ) -> None:
        """Schedule a modifier that `lasts` so many steps, unless it is taken off after `cut_to`."""
        seconds, ends = time_s(lasts), step + (cut_to or lasts)
        entry = by(caster) | on(bearer) | {"inflictor": name, "modifier_duration": seconds}
        entry |= details or {}

        def add() -> None:
            row = self._modifiers.add(name, self.entity(bearer), self.entity(caster), seconds)
            self.writer.combat("MODIFIER_ADD", **entry)
            self.at(ends, self._modifiers.remove, row)
            self.log(ends, "MODIFIER_REMOVE", **entry)

        self.at(step, add)

    def _raise(self, entity: WrittenEntity, name: str, more: int) -> None:
        self._counts[entity.index, name] += more
        self.set(entity, {name: self._counts[entity.index, name]})

"""Tells the deaths of players' heroes from those of copies, and says who died and who killed.

The combat log has only names. A clone dies under its hero's name, and two players may have one
hero. So each entry is held against the teams, the signs of life and the scoreboard of its step.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from gem_stream.events.batch import Batch
from gem_stream.events.combat import CombatType, entries_at
from gem_stream.events.event_types import CombatEntry
from gem_stream.events.selection import LIFE_FIELD
from gem_stream.game.entity import PlayerState
from gem_stream.game.figures import Place
from gem_stream.game.scope import Scope, Timeline
from gem_stream.game.view import Game, cannot_tell, source_name

_SAME_DEATH_S = 1.0  # nobody dies twice in this time
_CLONES_DIE_ALONE = "npc_dota_hero_arc_warden", "npc_dota_hero_monkey_king"
_CLONES_DIE_TOGETHER = "npc_dota_hero_meepo"


class _Fall(NamedTuple):
    """A hero that fell in a step with no entry for it. The entry may come in a later batch."""

    raw_s: float
    figures: dict[Place, Any]  # the player's, just before


class Found(NamedTuple):
    """A death, with the slots that may be meant. Where there are several, nothing tells which."""

    step: int
    entry: CombatEntry
    victims: tuple[int, ...]
    killers: tuple[int, ...]
    fall: _Fall | None  # if the entry came late

    def seen_from(self, game: Game) -> "Death":
        return Death(self, game)


class Death:
    """A death of a player's hero that the scoreboard counts: the event of the hook `on_death`.

    entry: its `gs.CombatEntry`.
    game, raw_s: the `gs.Game` at its step, and the raw time.

    These rules follow the game's records as other parsers describe them. No real replay with a
    clone's death has tested them.

    - An illusion's end and a reincarnation are no deaths, and neither is one after the step in
      which the Ancient falls. A suicide is one.
    - A player dies at most once in a second, so Meepo's clones add none.
    - Lone Druid's bear is a hero in the combat log, but no player's.
    - If the real hero is seen to live on, the entry is a clone's where a copy of the hero died in
      that step, and always for Arc Warden and Monkey King.
    - Of two players with one hero, the victim is the one whose life state or count of deaths
      changed, and the killer is the one whose count of kills rose.
    - An entry may come a packet before or after the state that shows the death. Either way,
      `victim.before` has the figures from before the death's loss.
    """

    kind = "death"

    def __init__(self, found: Found, game: Game) -> None:
        self._found, self.entry, self.game = found, found.entry, game
        self.raw_s = game.raw_s

    def __repr__(self) -> str:
        return f"Death({self.entry.target} at tick {self.entry.tick})"

    @property
    def victim(self) -> PlayerState | None:
        """The player who died. None, with a warning, if nothing tells two of one hero apart."""
        victim, fall = self._only(self._found.victims, "a death"), self._found.fall
        return _LateVictim(victim, fall) if victim and fall else victim

    @property
    def killer(self) -> PlayerState | None:
        """The player who has the credit. None for a tower or a creep, and as for `victim`."""
        return self._only(self._found.killers, "a kill")

    @property
    def killer_name(self) -> str | None:
        """The killing unit's npc name, or its owner's for a summon or an illusion."""
        return source_name(self.entry)

    def _only(self, slots: tuple[int, ...], what: str) -> PlayerState | None:
        players = [player for player in self.game.players if player.slot in slots]
        if len(players) > 1:
            self.game.warn(cannot_tell(what, players))
        return players[0] if len(players) == 1 else None


class _LateVictim(PlayerState):
    """A player who fell before this step, so that the step before already shows the loss."""

    def __init__(self, player: PlayerState, fall: _Fall) -> None:
        super().__init__(player._game, player._player)
        self._fall = fall

    @property
    def before(self) -> PlayerState:
        return _BeforeTheFall(super().before, self._fall)


class _BeforeTheFall(_LateVictim):
    def _read(self, place: Place) -> Any:
        return self._fall.figures[place]


class _Counted(NamedTuple):
    """A player's latest death."""

    tick: int
    raw_s: float | None
    deaths: int | None  # the scoreboard's count with this death, which may rise a packet later


class DeathFinder:
    """Finds the deaths in each batch. It must see every batch of a stream, in order."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._latest: dict[int, _Counted] = {}  # by slot
        self._doubted: list[CombatEntry] = []  # the last step's entries that showed on no hero
        self._falls: dict[int, _Fall] = {}  # by slot
        self._is_over = False

    def find(self, timeline: Timeline) -> list[Found]:
        if self._is_over:
            return []
        batch, by_step = timeline.batch, defaultdict(list)
        if batch.facts.over:  # the scoreboard is final after the step in which the Ancient falls
            batch, self._is_over = batch.cut(0, 1), True
        for step, entry in _hero_deaths(batch):
            by_step[step].append(entry)
        game = Game(self._scope, timeline)
        fallen = _fallen(game)
        steps = {0, *fallen, *by_step, *(step + 1 for step in by_step)}
        if batch.gap:
            self._doubted, self._falls = [], {}
        found: list[Found] = []
        for step in sorted(each for each in steps if each < len(batch)):
            if by_step[step] or self._doubted:
                found += self._settle(game.at(step), by_step[step])
            for slot in fallen[step]:
                self._note_fall(game.at(step), slot)
        return found

    def _note_fall(self, game: Game, slot: int) -> None:
        """The view goes back only one step, so the figures are kept for an entry that is late."""
        counted = self._latest.get(slot)
        if game.raw_s is None or (counted and game.raw_s - (counted.raw_s or 0) < _SAME_DEATH_S):
            return
        if not self._recent_fall(game, slot) and (player := game.before.player(slot)):
            places = self._scope.places.by_field.values()
            self._falls[slot] = _Fall(game.raw_s, {each: player._read(each) for each in places})

    def _recent_fall(self, game: Game, slot: int) -> _Fall | None:
        fall = self._falls.get(slot)
        return fall if fall and (game.raw_s or 0) - fall.raw_s < _SAME_DEATH_S else None

    def _settle(self, game: Game, entries: list[CombatEntry]) -> list[Found]:
        """The deaths of one step. A doubted entry gets a second look, as it may have come early."""
        # Meepo's clones die by his own hand, and may be logged before the killing blow.
        entries = sorted(entries, key=lambda entry: entry.attacker == entry.target)
        early = [each for each in self._doubted if any(map(_dies_in_step, _named(game, each)))]
        found, self._doubted = [], []
        for entry in (*entries, *early):
            if victims := self._victims(game, entry, entries):
                slots = tuple(player.slot for player in victims)
                fall = self._recent_fall(game, slots[0])
                found.append(Found(game.step, entry, slots, _killers(game, entry), fall))
            elif entry in entries and not any(each.entry.target == entry.target for each in found):
                self._doubted.append(entry)
        return found

    def _victims(
        self, game: Game, entry: CombatEntry, of_step: list[CombatEntry]
    ) -> list[PlayerState]:
        """The players who may be meant: none if a copy died, or a hero that nobody plays."""
        named = _named(game, entry)
        players = [each for each in named if not self._is_just_counted(each, entry)]
        dying = [each for each in players if _dies_in_step(each)]
        dying = dying or [each for each in players if self._lies_dead_uncounted(each)]
        if not dying and (len(players) < len(named) or _may_be_a_copy(game, players)):
            return []
        players = dying or players
        # Two of one hero who die together to one killer have the same entry, so either will do.
        alike = [each for each in of_step if each.target == entry.target]
        if len(dying) == len(alike) and len(set(map(source_name, alike))) == 1:
            players = dying[:1]
        if len(players) == 1:
            self._count(players[0], entry)
        return players

    def _count(self, player: PlayerState, entry: CombatEntry) -> None:
        latest, deaths = self._latest.get(player.slot), player.get("deaths")
        if deaths is not None:
            deaths = max(deaths, ((latest and latest.deaths) or 0) + 1)
        self._latest[player.slot] = _Counted(entry.tick, entry.raw_s, deaths)

    def _is_just_counted(self, player: PlayerState, entry: CombatEntry) -> bool:
        if (latest := self._latest.get(player.slot)) is None:
            return False
        if latest.raw_s is None or entry.raw_s is None:
            return latest.tick == entry.tick
        return abs(entry.raw_s - latest.raw_s) < _SAME_DEATH_S

    def _lies_dead_uncounted(self, player: PlayerState) -> bool:
        """Whether the hero is dead and no entry has told so yet, as one may come a packet late."""
        latest = self._latest.get(player.slot)
        is_counted = latest and (latest.deaths or 0) >= (player.get("deaths") or 0)
        return player.is_alive is False and not is_counted


def _hero_deaths(batch: Batch) -> list[tuple[int, CombatEntry]]:
    """The step and entry of each hero's death, but for illusions and reincarnations."""
    combat = batch.combat
    if not len(combat.step):
        return []
    is_death = (combat.type == CombatType.DEATH.value) & (combat.is_target_hero != 0)
    is_death &= combat.is_target_illusion == 0
    for row in np.flatnonzero(is_death & (combat.will_reincarnate != 0)).tolist():
        name = combat.target[row]
        if name >= 0 and batch.combat_names[name] == _CLONES_DIE_TOGETHER:  # they come back too
            is_death &= (combat.step != combat.step[row]) | (combat.target != name)
        is_death[row] = False
    return entries_at(batch, is_death.nonzero()[0])


def _fallen(game: Game) -> defaultdict[int, set[int]]:
    """By step: the slots whose real hero stopped living, or whose count of deaths rose."""
    life, deaths, fallen = game.changes(LIFE_FIELD), game.figure_changes("deaths"), defaultdict(set)
    for sign, is_fall in (life, life.before == 0), (deaths, deaths.after > deaths.before):
        for row in np.flatnonzero(is_fall & (sign.slot >= 0)):
            fallen[int(sign.step[row])].add(int(sign.slot[row]))
    return fallen


def _named(game: Game, entry: CombatEntry) -> list[PlayerState]:
    return game.players_of_hero(entry.target, entry.details.get("target_team"))


def _has_risen(player: PlayerState, figure: str) -> bool:
    before, now = player.before.get(figure), player.get(figure)
    return before is not None and now is not None and now > before


def _dies_in_step(player: PlayerState) -> bool:
    has_fallen = player.is_alive is False and player.before.is_alive is True
    return has_fallen or _has_risen(player, "deaths")


def _may_be_a_copy(game: Game, players: list[PlayerState]) -> bool:
    """Whether a clone may have died, where the real hero shows no sign of a death."""
    heroes = [hero for player in players if (hero := player.entity)]
    if not heroes or heroes[0].is_alive is None or not all(h.is_in_view for h in heroes):
        return False  # no sign could show, so the log's word stands
    if players[0].hero in (*_CLONES_DIE_ALONE, _CLONES_DIE_TOGETHER):
        return players[0].hero != _CLONES_DIE_TOGETHER
    real = {player.entity for player in game.facts.players}
    copies = (each for each in game.before.entities(heroes[0].class_name) if each.index not in real)
    return any(
        copy.is_alive and not ((now := game.by_handle(copy.handle)) and now.is_alive)
        for copy in copies
    )


def _killers(game: Game, entry: CombatEntry) -> tuple[int, ...]:
    players = game.players_of_hero(source_name(entry), entry.details.get("attacker_team"))
    if len(players) > 1:
        players = [each for each in players if _has_risen(each, "kills")] or players
    return tuple(player.slot for player in players)

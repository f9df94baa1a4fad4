"""The game at one step: its entities and players, and who did what."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gem_stream.errors import UsageError
from gem_stream.events.event_types import CombatEntry, EntityEvent
from gem_stream.events.facts import DIRE, RADIANT, SLOTS, Facts
from gem_stream.events.lacks import Miss
from gem_stream.events.schema import Schema
from gem_stream.game import arrays, held_items
from gem_stream.game.arrays import Changes
from gem_stream.game.cells import IDENTITY, Integers
from gem_stream.game.entity import Entity, PlayerState
from gem_stream.game.scope import Roster, Scope, Timeline
from gem_stream.game.seconds import Seconds
from gem_stream.limits import MAX_ENTITIES
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, NULL_HANDLE

if TYPE_CHECKING:
    from gem_stream.game.deaths import Death

NOBODY = None, "", "dota_unknown"  # as a name in the combat log
_TEAMS = RADIANT, DIRE


class Game:
    """The game after all updates of one step: its entities, its players, and who did what.

    A hook gets it as its last parameter. `fold` finds it as `batch.game`, which is at the batch's
    last step, and so does a loop over `Stream.batches(selection)`. It can be asked until the next
    batch comes, and raises a UsageError after that. So keep plain values in your state, and not the
    game, its entities or its players.

    It answers for what the selection `looks_up`: constants such as `gs.HEROES`, which `help(gs)`
    lists, `gs.figures(...)` and any `gs.Selection(classes, fields)`. The selection's own classes
    and fields count too. Every entity comes with its name, team, position and life state, so
    `fields=()` is often enough. Asking for anything else is an error that says what to add.

    raw_s: the step's raw time, or None if the clock is unknown.

    The combat log has only names, but two players may have one hero, a clone has its hero's name,
    and a hero may be swapped. `attacker_of`, `source_of` and `target_of` settle an entry by the
    players at its step. Of two with one hero they take the one of the entry's team, and then the
    one who is alive. If that does not tell, they give None and a warning. The log does not tell a
    clone's deeds from its hero's.

    `positions`, `figures`, `items`, `read`, `places`, `changes` and `figure_changes` give arrays
    over the whole batch. Their `steps` are places in the batch, and NaN stands for what is unknown.
    A read costs the same at any step of a batch of any length.
    """

    __slots__ = "_is_before", "_scope", "_step", "_steps", "_timeline", "raw_s"

    def __init__(
        self, scope: Scope, timeline: Timeline, steps: range | None = None, step: int | None = None
    ) -> None:
        self._scope, self._timeline, self._is_before = scope, timeline, False
        self._steps = steps = steps or range(len(timeline.batch))  # those of the reader's batch
        self._step = step = steps[-1] if step is None else step  # -1 is just before the first
        raw_s = timeline.raw_s.item(step + 1)
        self.raw_s: float | None = raw_s if raw_s == raw_s else None

    def __repr__(self) -> str:
        return f"Game(at raw second {self.raw_s})"

    def at(self, step: int) -> "Game":
        """The game after another step of the batch, which is given by its place."""
        return Game(self._scope, self._timeline, self._steps, self._steps[step])

    def cut(self, start: int, stop: int) -> "Game":
        """The game for `batch.cut(start, stop)`, which calls this."""
        return Game(self._scope, self._timeline, self._steps[start:stop])

    @property
    def before(self) -> "Game":
        """The game just before this step. At the start and after a gap, it has no entities."""
        if self._is_before:
            raise UsageError("the game view goes back one step, and no further")
        game = Game(self._scope, self._timeline, self._steps, self._step - 1)
        game._is_before = True
        return game

    @property
    def step(self) -> int:
        """The place of this step in the batch."""
        return self._step - self._steps[0]

    @property
    def follows_long_wait(self) -> bool:
        """Whether the step before is over 2 s ago or unknown, so that events may be missing."""
        return (self.raw_s or 0) - (self.before.raw_s or 0) > Seconds.CLOSE_S

    @property
    def facts(self) -> Facts:
        """The `gs.Facts` at this step: the players, the horn, and whether the match is over."""
        return self._timeline.facts[self._step >= 0]

    @property
    def schema(self) -> Schema:
        """The classes and fields of this build."""
        return self._scope.schema

    def warn(self, warning: str | Miss) -> None:
        """Add a warning to the reducer's result.

        Equal ones are given once. After 20, one more says that the rest are left out.
        """
        self._scope.warn(warning)

    # Entities

    def entity(self, which: int | EntityEvent) -> Entity | None:
        """The `gs.Entity` at an index, or that of an event. None if its class is not looked up.

        An index with no entity gives None too. An event's entity that the step deleted is as it was
        last.
        """
        if isinstance(which, EntityEvent):
            history, stop = self._scope.history, self._moment
            start = int(self._timeline.moments[max(self._step, 0)])
            moment = history.last_moment_of(which.index, which.serial, start, stop)
            return None if moment is None else self._entity(which.index, moment)
        return self._entity(int(which), self._moment) if 0 <= which < MAX_ENTITIES else None

    def by_handle(self, handle: int | None) -> Entity | None:
        """The `gs.Entity` that a handle names, such as the value of `m_hOwnerEntity`.

        It is None if the handle is empty, or the entity is gone or of a class that is not looked
        up.
        """
        if handle is None or handle == NULL_HANDLE:
            return None
        serial, index = divmod(handle, 1 << HANDLE_INDEX_BITS)
        entity = self.entity(index)
        return (
            entity if entity and not (entity.serial - serial) % (1 << HANDLE_SERIAL_BITS) else None
        )

    def entities(self, *classes: str) -> list[Entity]:
        """The looked-up entities whose classes fit the patterns, or all of them, by index."""
        scope, moment = self._scope, self._moment
        for pattern in classes:
            fitting = scope.schema.class_mask(pattern)
            if fitting.any() and not (fitting & scope.classes).any():
                raise UsageError(f"{pattern} is not in the selection or in its looks_up")
        indexes, identities = arrays.identities(scope, np.array([moment]), classes or ("*",))
        pairs = zip(indexes.tolist(), identities[:, 0].tolist(), strict=True)
        return [Entity(self, index, identity, moment) for index, identity in pairs]

    def _entity(self, index: int, moment: int) -> Entity | None:
        identity = self._scope.history.read(index, IDENTITY, 0, moment)
        entity = None if identity is None else Entity(self, index, identity, moment)
        return entity if entity and self._scope.classes[entity._class_id] else None

    # Players

    @property
    def players(self) -> list[PlayerState]:
        """A `gs.PlayerState` for each player."""
        return [PlayerState(self, player) for player in self.facts.players]

    def player(self, slot: int) -> PlayerState | None:
        """The `gs.PlayerState` of a slot from 0 to 9, or None if nobody has it."""
        player = self._roster.by_slot.get(slot)
        return PlayerState(self, player) if player else None

    def player_with_id(self, player_id: int) -> PlayerState | None:
        """The player whom a message names by the game's own id. None for a coach or a spectator."""
        player = self._roster.by_id.get(player_id)
        return PlayerState(self, player) if player else None

    @property
    def figure_fields(self) -> list[str]:
        """The fields that this build keeps for each player, as `gs.figures` takes them."""
        return sorted(self._scope.places.by_field)

    def has_figure(self, name: str) -> bool:
        """Whether this build of the game keeps a figure of that name."""
        return self._scope.places.of(name) is not None

    # Who did it

    def players_of_hero(self, hero: str | None, team: int | None = None) -> list[PlayerState]:
        """The players who have this hero now, of one team or both. Some modes allow several."""
        found = self._roster.by_hero.get(hero, ())
        return [PlayerState(self, p) for p in found if p.team == team or team not in _TEAMS]

    def attacker_of(self, entry: CombatEntry) -> PlayerState | None:
        """The player whose real hero did it. None for a summon, an illusion or any other unit."""
        name = None if entry.is_attacker_illusion else entry.attacker
        return self._only(name, entry.details.get("attacker_team"))

    def source_of(self, entry: CombatEntry) -> PlayerState | None:
        """The player who has the credit, also for the deeds of a summon or an illusion."""
        return self._only(source_name(entry), entry.details.get("attacker_team"))

    def target_of(self, entry: CombatEntry) -> PlayerState | None:
        """The player whose real hero it happened to. None for an illusion or any other unit."""
        name = None if entry.is_target_illusion else entry.target
        return self._only(name, entry.details.get("target_team"))

    def _only(self, hero: str | None, team: int | None) -> PlayerState | None:
        """The player with this hero. Of several, it is the only one who was alive."""
        self._scope.require("PLAYERS", "telling who did it")
        named = self._timeline.rosters[self._step >= 0].by_hero.get(hero)
        if not named:
            return None
        if len(named) == 1:  # as nearly always, and a hook may ask at every entry
            is_of_team = named[0].team == team or team not in _TEAMS
            return PlayerState(self, named[0]) if is_of_team else None
        players = self.players_of_hero(hero, team)
        if len(players) < 2:
            return players[0] if players else None
        living = [each for each in players if not each._was_dead_throughout()]
        if len(living) != 1:
            self.warn(cannot_tell("some combat entries", players))
        return living[0] if len(living) == 1 else None

    def deaths(self) -> list["Death"]:
        """A `gs.Death` for each death of a player's hero, in all steps of the batch."""
        self._scope.require("DEATHS", "game.deaths()")
        found = (each for each in self._timeline.deaths if each.step in self._steps)
        return [each.seen_from(self.at(each.step - self._steps[0])) for each in found]

    # Columns

    def positions(self, steps: ArrayLike | None = None) -> NDArray[np.float32]:
        """Each real hero's x and y, by step, slot and axis.

        `steps` must rise, and are all of the batch's by default.
        """
        self._scope.require("HEROES", "game.positions()")
        heroes = arrays.hero_indexes(self.facts.players)[:-1]
        return arrays.positions(self._scope, heroes, self._moments(steps))

    def figures(self, names: Sequence[str], steps: ArrayLike | None = None) -> NDArray[np.float64]:
        """The players' figures, by step, slot and name. `steps` rise, and are all by default."""
        names = [names] if isinstance(names, str) else names
        return arrays.figures(self._scope, self.facts.players, names, self._moments(steps))

    def items(self, steps: ArrayLike | None = None) -> NDArray[np.object_]:
        """The names of the real heroes' items, by step, slot and position.

        An empty position has "", and an unknown one None. On every build, 0 to 5 are the inventory,
        6 to 8 the backpack, 9 to 14 the stash, 15 the scroll, and 16 and 17 the neutral item and
        its enhancement. `steps` rise, and are all by default.
        """
        self._scope.require("ITEMS", "game.items()")
        names = self._timeline.batch.entity_names
        return held_items.names(self._scope, self.facts.players, names, self._moments(steps))

    def hero_indexes(self, slots: ArrayLike = range(SLOTS)) -> Integers:
        """The entity index of each slot's real hero, or -1, as `read` and `places` take them."""
        return arrays.hero_indexes(self.facts.players)[np.asarray(slots, np.intp)]

    def slots_with_ids(self, player_ids: ArrayLike) -> Integers:
        """The slot for each of the game's own player ids, as messages give them, or -1."""
        ids, players = np.asarray(player_ids), self.facts.players
        by_id = np.full(max((player.row for player in players), default=0) + 2, -1)
        by_id[[player.row for player in players]] = [player.slot for player in players]
        return by_id.take(np.where((ids >= 0) & (ids < len(by_id)), ids, -1).astype(np.intp))

    def read(
        self, fields: Sequence[str], steps: ArrayLike, indexes: ArrayLike
    ) -> NDArray[np.float64]:
        """Many numbers at once: each field of each entity, after that entity's own step.

        `steps` and the entities' `indexes` come in any order, and are broadcast together. The
        answer has their shape, and a last axis by field.
        """
        fields = [fields] if isinstance(fields, str) else fields
        shape, pairs = self._pairs(steps, indexes)
        return arrays.read(self._scope, fields, *pairs).reshape(*shape, len(fields))

    def places(self, steps: ArrayLike, indexes: ArrayLike) -> NDArray[np.float32]:
        """Where each entity is after its own step, as in `read`. The last axis is x and y."""
        shape, pairs = self._pairs(steps, indexes)
        return arrays.places(self._scope, *pairs).reshape(*shape, 2)

    def changes(self, field: str) -> Changes:
        """The `gs.Changes` of a number, in all entities that are looked up with that field.

        An array's index may be `*`. Writes that leave a value as it was before the step are no
        change.
        """
        return arrays.changes(self._scope, self.facts.players, field, self._all_moments)

    def figure_changes(self, name: str) -> Changes:
        """The `gs.Changes` of a figure, for all players."""
        return arrays.figure_changes(self._scope, self.facts.players, name, self._all_moments)

    @property
    def _roster(self) -> Roster:
        return self._timeline.rosters[self._step >= 0]

    @property
    def _moment(self) -> int:
        self._timeline.check_current()
        moment: int = self._timeline.moments.item(self._step + 1)
        return moment

    @property
    def _all_moments(self) -> Integers:
        """The history's moment before the first step, and then after each."""
        self._timeline.check_current()
        return self._timeline.moments[self._steps.start : self._steps.stop + 1]

    def _moments(self, steps: ArrayLike | None) -> Integers:
        moments = self._all_moments[1:]
        moments = moments if steps is None else moments[np.asarray(steps, np.intp).ravel()]
        if steps is not None and (moments[1:] < moments[:-1]).any():
            raise UsageError("the steps must be in rising order")
        return moments

    def _pairs(
        self, steps: ArrayLike, indexes: ArrayLike
    ) -> tuple[tuple[int, ...], tuple[Integers, Integers]]:
        moments = self._all_moments[1:][np.asarray(steps, np.intp)]
        pairs = np.array(np.broadcast_arrays(np.asarray(indexes, np.int64), moments))
        return pairs.shape[1:], (pairs[0].ravel(), pairs[1].ravel())


def source_name(entry: CombatEntry) -> str | None:
    """The name that has the credit for an entry. A modifier's damage source means nothing."""
    if entry.damage_source not in NOBODY and not entry.type.startswith("MODIFIER"):
        return entry.damage_source
    return None if entry.attacker in NOBODY else entry.attacker


def cannot_tell(what: str, players: Sequence[PlayerState]) -> str:
    slots = " and ".join(str(player.slot) for player in players)
    return f"the player is unknown for {what}: slots {slots} play the same hero, {players[0].hero}"

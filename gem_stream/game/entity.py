"""One entity or one player, at one step of the game."""

from typing import TYPE_CHECKING, Any, NamedTuple

from gem_stream.errors import UsageError
from gem_stream.events.event_types import Modifier
from gem_stream.events.facts import Player
from gem_stream.events.modifiers import is_set_aside
from gem_stream.events.selection import (
    LIFE_FIELD,
    NAME_FIELDS,
    OWNER_FIELDS,
    POSITION_FIELDS,
    TEAM_FIELD,
)
from gem_stream.game.cells import (
    CLASS_INDEX,
    CLASS_MASK,
    CLASS_SHIFT,
    NEWEST_OF_CLASS,
    OUT_OF_VIEW,
    SERIAL_SHIFT,
)
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS

if TYPE_CHECKING:
    from gem_stream.game.view import Game

Point = tuple[float | None, float | None]

_LONGEST_OWNER_CHAIN = 4  # such as an item, an illusion, a hero and a controller


class Entity:
    """`entity[field]` gives a value, or None with a warning. `get` gives no warning."""

    __iter__ = None  # else Python would count through `entity[0]` and on

    def __init__(self, game: "Game", index: int, identity: int, moment: int) -> None:
        self._game, self._when = game, moment
        self._class_id = identity >> CLASS_SHIFT & CLASS_MASK
        self.index, self.serial = index, identity >> SERIAL_SHIFT
        self.class_name = game._scope.schema.classes[self._class_id]
        self.is_in_view = not identity & OUT_OF_VIEW

    def __repr__(self) -> str:
        return f"Entity({self.class_name} at index {self.index})"

    def __eq__(self, other: object) -> bool:
        """The same entity, at whichever step."""
        return isinstance(other, Entity) and self.handle == other.handle

    def __hash__(self) -> int:
        return self.handle

    @property
    def _moment(self) -> int:
        self._game._timeline.check_current()
        return self._when

    def __getitem__(self, field: str) -> Any:
        if (value := self.get(field)) is None:
            has_field = self._game._scope.key(self._class_id, field)[0]
            why = "some entities have no value for it" if has_field else "this build lacks it"
            self._game.warn(f"{field} is null: {why}")
        return value

    def get(self, field: str) -> Any:
        """A vector is a tuple, and the name of an array that can grow gives its length."""
        if "*" in field:
            raise UsageError(f"{field} is a whole array. Name an element, or use array({field!r}).")
        scope = self._game._scope
        names, element = scope.key(self._class_id, field)
        if len(names) == 1:
            return scope.history.read(self.index, names[0], element, self._moment)
        vector = tuple(scope.history.read(self.index, n, element, self._moment) for n in names)
        return vector if vector and None not in vector else None

    def array(self, field: str) -> list[Any]:
        """An array's elements: of `m_hItems`, or of `m_vecDataTeam.*.m_iNetWorth`."""
        field = field if "*" in field else f"{field}.*"
        scope = self._game._scope
        names, _ = scope.key(self._class_id, field)
        if field.count("*") > 1 or len(names) > 1:
            raise UsageError(f"{field} is no array of plain values. Ask for each element by name.")
        values = scope.history.elements(self.index, names[0], self._moment) if names else {}
        return [values.get(at) for at in range(max(values, default=-1) + 1)]

    @property
    def handle(self) -> int:
        return (self.serial % (1 << HANDLE_SERIAL_BITS)) << HANDLE_INDEX_BITS | self.index

    @property
    def name(self) -> str | None:
        """The game's own name for it, such as `item_blink`."""
        names = self._game._timeline.batch.entity_names
        rows = (row for row in map(self.get, NAME_FIELDS) if isinstance(row, int))
        return next((names[row] for row in rows if 0 <= row < len(names)), None)

    @property
    def team(self) -> int | None:
        team: int | None = self.get(TEAM_FIELD)
        return team

    @property
    def is_alive(self) -> bool | None:
        state = self.get(LIFE_FIELD)
        return None if state is None else not state

    @property
    def x(self) -> float | None:
        return self._locate()[0]

    @property
    def y(self) -> float | None:
        return self._locate()[1]

    def _locate(self) -> Point:
        self._game._scope.key(self._class_id, POSITION_FIELDS[0])  # it refuses an undeclared one
        return _point(self._game, self.index, self._moment)

    @property
    def before(self) -> "Entity | None":
        """As it was just before this step. None if it is new, or if a gap hides that."""
        earlier = self._game.before.entity(self.index)
        is_same = earlier and (earlier.serial, earlier._class_id) == (self.serial, self._class_id)
        return earlier if is_same else None

    @property
    def modifiers(self) -> tuple[Modifier, ...] | None:
        """Those that it has now, of the ones that are looked up. None if they are not known."""
        game, timeline = self._game, self._game._timeline
        if not (patterns := game._scope.modifier_patterns):
            raise UsageError("an entity's modifiers need gs.MODIFIERS in the selection's looks_up")
        timeline.check_current()
        if timeline.modifiers is None or is_set_aside(game.facts):
            game.warn("some modifiers are null: the source lacks them, or they could not be read")
            return None
        when = timeline.moment_of(game._step)
        return timeline.modifiers.borne_by(self.handle, game._step, when, patterns)

    @property
    def is_spawn(self) -> bool:
        """Whether it came to be in this step. False if a keyframe only lists it."""
        is_seen = self._game._step > 0 or self._game._timeline.is_start_known
        return is_seen and self.before is None

    @property
    def owner(self) -> "PlayerState | None":
        """The player whose hero, summon, ward, item or ability it is. None if it is nobody's."""
        self._game._scope.require("OWNERS", "an entity's owner")
        return self._owner(_LONGEST_OWNER_CHAIN)

    def _owner(self, hops: int) -> "PlayerState | None":
        game, roster = self._game, self._game._roster
        if player := roster.by_entity.get((self.index, self.serial)):
            return PlayerState(game, player)
        for field in OWNER_FIELDS:
            value = self.get(field)
            if field.startswith("m_h"):
                other = game.by_handle(value) if hops and isinstance(value, int) else None
                if other and (owner := other._owner(hops - 1)):
                    return owner
            elif value in roster.by_id:
                return PlayerState(game, roster.by_id[value])
        return None


class PlayerState:
    """`player[figure]` gives a figure, or None with a warning. `get` gives no warning."""

    __slots__ = "_game", "_player", "_point", "hero", "slot"
    __iter__ = None

    def __init__(self, game: "Game", player: Player) -> None:
        self._game, self._player, self.slot, self.hero = game, player, player.slot, player.hero
        self._point: Point | None = None

    @property
    def team(self) -> int:
        return self._player.team

    @property
    def side(self) -> str:
        return self._player.side

    @property
    def name(self) -> str | None:
        return self._player.name

    def __repr__(self) -> str:
        return f"PlayerState(slot {self.slot}, {self.hero})"

    def __eq__(self, other: object) -> bool:
        """The same player, at whichever step."""
        return isinstance(other, PlayerState) and self.slot == other.slot

    def __hash__(self) -> int:
        return self.slot

    def __getitem__(self, figure: str) -> Any:
        if (value := self.get(figure)) is None:
            has_figure = self._game.has_figure(figure)
            why = "at times the replay gives no value" if has_figure else "this build lacks it"
            self._game.warn(f"a player's {figure} is null: {why}")
        return value

    def get(self, figure: str) -> Any:
        scope, moment, player = self._game._scope, self._game._moment, self._player
        if (place := scope.place(figure)) is None:
            return None
        history, class_id = scope.history, scope.class_id(place.class_of(player))
        if (index := history.read(CLASS_INDEX, NEWEST_OF_CLASS, class_id, moment)) is None:
            return None
        return history.read(index, history.name_of(place.field), place.element_of(player), moment)

    @property
    def entity(self) -> Entity | None:
        """The real hero, never an illusion or a clone. None while there is none."""
        self._game._scope.require("PLAYERS", "a player's hero")
        return None if self._player.entity is None else self._game.entity(self._player.entity)

    @property
    def x(self) -> float | None:
        return (self._point or self._locate())[0]

    @property
    def y(self) -> float | None:
        return (self._point or self._locate())[1]

    def _locate(self) -> Point:
        game, index = self._game, self._player.entity
        game._scope.require("HEROES", "a player's position")
        if index is None:
            game.warn("some positions are null: the player's hero is not in the replay then")
            return None, None
        self._point = _point(game, index, game._moment)
        return self._point

    @property
    def is_alive(self) -> bool | None:
        return entity.is_alive if (entity := self.entity) else None

    @property
    def before(self) -> "PlayerState":
        """As the player was just before this step."""
        game = self._game.before
        return game.player(self.slot) or PlayerState(game, self._player)

    def _was_dead_throughout(self) -> bool:
        return self.is_alive is False and self.before.is_alive is False


def _point(game: "Game", index: int, moment: int) -> Point:
    point = game._scope.history.point(index, moment)
    if point[0] == point[0]:  # it is not NaN
        return point
    game.warn("some positions are null: the entity is out of view, or has none")
    return None, None


class FigureChange(NamedTuple):
    """One of a player's figures became another number. `before` is None if it was unknown."""

    name: str
    player: PlayerState
    before: float | None
    after: float
    raw_s: float | None

    @property
    def kind(self) -> str:
        return "figure"

    @property
    def rise(self) -> Any:
        """By how much it rose: an int if that is whole. It is 0 if the figure was unknown."""
        rise = 0.0 if self.before is None else self.after - self.before
        return int(rise) if rise.is_integer() else rise

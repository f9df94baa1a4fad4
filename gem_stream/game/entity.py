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
from gem_stream.game.figures import Place
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS

if TYPE_CHECKING:
    from gem_stream.game.view import Game

Point = tuple[float | None, float | None]

_LONGEST_OWNER_CHAIN = 4  # such as an item, an illusion, a hero and a controller


class Entity:
    """One entity at one step of the `gs.Game`, such as a hero, a creep, an item or a ward.

    `entity[field]` gives a value, such as that of `m_iHealth` or `m_hItems.0003`. Where there is
    none it gives None and a warning, and `get` gives only the None.

    index, serial: which entity it is. An index is used again once its entity is gone.
    class_name: such as `CDOTA_Unit_Hero_Axe`. Many items and abilities share a class, so see
        `name`.
    is_in_view: False if it has left the recorder's view, so that its fields are as last seen.
    """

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
        """Whether it is the same entity, at whichever step."""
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
        """A field's value, or None. A vector is a tuple, and a growing array gives its length."""
        if "*" in field:
            raise UsageError(f"{field} is a whole array. Name an element, or use array({field!r}).")
        scope = self._game._scope
        names, element = scope.key(self._class_id, field)
        if len(names) == 1:
            return scope.history.read(self.index, names[0], element, self._moment)
        vector = tuple(scope.history.read(self.index, n, element, self._moment) for n in names)
        return vector if vector and None not in vector else None

    def array(self, field: str) -> list[Any]:
        """An array's elements as a list: of `m_hItems`, or of `m_vecDataTeam.*.m_iNetWorth`."""
        field = field if "*" in field else f"{field}.*"
        scope = self._game._scope
        names, _ = scope.key(self._class_id, field)
        if field.count("*") > 1 or len(names) > 1:
            raise UsageError(f"{field} is no array of plain values. Ask for each element by name.")
        values = scope.history.elements(self.index, names[0], self._moment) if names else {}
        return [values.get(at) for at in range(max(values, default=-1) + 1)]

    @property
    def handle(self) -> int:
        """The number by which other entities and modifiers name it, for `game.by_handle`."""
        return (self.serial % (1 << HANDLE_SERIAL_BITS)) << HANDLE_INDEX_BITS | self.index

    @property
    def name(self) -> str | None:
        """The game's own name for it, such as `item_blink`."""
        names = self._game._timeline.batch.entity_names
        rows = (row for row in map(self.get, NAME_FIELDS) if isinstance(row, int))
        return next((names[row] for row in rows if 0 <= row < len(names)), None)

    @property
    def team(self) -> int | None:
        """`gs.RADIANT`, `gs.DIRE`, or another number for a neutral. None if it has no team."""
        team: int | None = self.get(TEAM_FIELD)
        return team

    @property
    def is_alive(self) -> bool | None:
        """Whether it lives. None if it has no life state."""
        state = self.get(LIFE_FIELD)
        return None if state is None else not state

    @property
    def x(self) -> float | None:
        """World units from west to east. None, with a warning, if it has none or is out of view."""
        return self._locate()[0]

    @property
    def y(self) -> float | None:
        """World units from south to north, or None as for `x`."""
        return self._locate()[1]

    def _locate(self) -> Point:
        self._game._scope.key(self._class_id, POSITION_FIELDS[0])  # it refuses an undeclared one
        return _point(self._game, self.index, self._moment)

    @property
    def before(self) -> "Entity | None":
        """The entity as it was just before this step. None if it is new, or a gap hides that."""
        earlier = self._game.before.entity(self.index)
        is_same = earlier and (earlier.serial, earlier._class_id) == (self.serial, self._class_id)
        return earlier if is_same else None

    @property
    def modifiers(self) -> tuple[Modifier, ...] | None:
        """Each `gs.Modifier` that it has now, of those that are looked up.

        It is None, with a warning, if the source cannot tell.
        """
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
        """Whether it came to be in this step.

        It is False where a keyframe only lists it: at the start of a source or a window, and after
        a gap.
        """
        is_seen = self._game._step > 0 or self._game._timeline.is_start_known
        return is_seen and self.before is None

    @property
    def owner(self) -> "PlayerState | None":
        """The `gs.PlayerState` whose hero, summon or ward it is, or who bought the item, or None.

        Recent builds give an ability no owner, so go from the hero's `m_vecAbilities`.
        """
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
    """One player at one step of the `gs.Game`.

    `player[figure]` gives one of the `gs.figures`, such as `net_worth`. Where there is none it
    gives None and a warning, and `get` gives only the None.

    slot: 0 to 4 for Radiant, and 5 to 9 for Dire.
    hero: the game's own name for the player's hero at this step. None before the pick.
    """

    __slots__ = "_game", "_player", "_point", "hero", "slot"
    __iter__ = None

    def __init__(self, game: "Game", player: Player) -> None:
        self._game, self._player, self.slot, self.hero = game, player, player.slot, player.hero
        self._point: Point | None = None

    @property
    def team(self) -> int:
        """`gs.RADIANT` or `gs.DIRE`."""
        return self._player.team

    @property
    def side(self) -> str:
        """The text `radiant` or `dire`."""
        return self._player.side

    @property
    def name(self) -> str | None:
        """The name that the player chose."""
        return self._player.name

    def __repr__(self) -> str:
        return f"PlayerState(slot {self.slot}, {self.hero})"

    def __eq__(self, other: object) -> bool:
        """Whether it is the same player, at whichever step."""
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
        """A figure's value, or None."""
        place = self._game._scope.place(figure)
        return None if place is None else self._read(place)

    def _read(self, place: Place) -> Any:
        scope, moment, player = self._game._scope, self._game._moment, self._player
        history, class_id = scope.history, scope.class_id(place.class_of(player))
        if (index := history.read(CLASS_INDEX, NEWEST_OF_CLASS, class_id, moment)) is None:
            return None
        return history.read(index, history.name_of(place.field), place.element_of(player), moment)

    @property
    def entity(self) -> Entity | None:
        """The real hero's `gs.Entity`, never an illusion or a clone. None while there is none."""
        self._game._scope.require("PLAYERS", "a player's hero")
        return None if self._player.entity is None else self._game.entity(self._player.entity)

    @property
    def x(self) -> float | None:
        """The real hero's x, in world units from west to east. None, with a warning, if unknown."""
        return (self._point or self._locate())[0]

    @property
    def y(self) -> float | None:
        """The real hero's y, from south to north, or None as for `x`."""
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
        """Whether the real hero lives. None while there is none."""
        return entity.is_alive if (entity := self.entity) else None

    @property
    def before(self) -> "PlayerState":
        """The player just before this step, as for the net worth before a death's loss."""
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
    """The event of the hook `on_figure`: one of a player's figures became another number.

    name: the figure's, as the selection has it.
    player: the `gs.PlayerState`.
    before, after: its values, as floats. `before` is None at a source's start and after a gap.
    raw_s: the raw time of the step.
    """

    name: str
    player: PlayerState
    before: float | None
    after: float
    raw_s: float | None

    @property
    def kind(self) -> str:
        """The text `figure`, as every event has a kind."""
        return "figure"

    @property
    def rise(self) -> Any:
        """`after` less `before`, as an int if that is whole. It is 0 if `before` is unknown."""
        rise = 0.0 if self.before is None else self.after - self.before
        return int(rise) if rise.is_integer() else rise

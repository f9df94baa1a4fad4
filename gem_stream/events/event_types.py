"""Events one at a time, with their names resolved."""

import math
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, NoReturn, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Steps
from gem_stream.events.facts import Player
from gem_stream.tables.column import Column, floats
from gem_stream.wire.messages import parse_message, plain_fields


class FrozenDict(dict[str, Any]):
    """A dict that cannot change. Unlike a mapping proxy, it can be encoded and pickled."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("an event cannot be changed")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


EMPTY = FrozenDict()


class Event(msgspec.Struct, frozen=True, tag_field="kind"):
    kind: ClassVar[str]
    tick: int
    raw_s: float | None  # stands still in a pause
    time_s: float | None  # from the horn; None until the horn has sounded


class EntityEvent(Event, frozen=True):
    index: int
    serial: int
    class_name: str = msgspec.field(name="class")
    fields: FrozenDict = EMPTY  # values by name; a vector is a tuple
    lengths: FrozenDict = EMPTY  # of variable arrays, whose later elements are gone
    pointers: FrozenDict = EMPTY  # whether each nested table is present


class Created(EntityEvent, frozen=True, tag="created"):
    """A new entity, with its whole state. It replaces whichever entity had the index."""

    kind = "created"


class Updated(EntityEvent, frozen=True, tag="updated"):
    kind = "updated"


class Left(EntityEvent, frozen=True, tag="left"):
    """Out of the recorder's view. It keeps its state, and an update brings it back."""

    kind = "left"


class Deleted(EntityEvent, frozen=True, tag="deleted"):
    kind = "deleted"


class CombatEntry(Event, frozen=True, tag="combat"):
    kind = "combat"
    type: str  # a CombatType's name
    attacker: str | None = None
    target: str | None = None
    inflictor: str | None = None
    damage_source: str | None = None  # a summon's owner
    value: int | None = None
    is_attacker_hero: bool = False
    is_attacker_illusion: bool = False
    is_target_hero: bool = False
    is_target_illusion: bool = False
    details: FrozenDict = EMPTY  # every other field that the entry has; a purchase's `item`


class Message(Event, frozen=True, dict=True, tag="message"):
    """Any message of the game besides entities and the combat log, such as a line of chat."""

    kind = "message"
    type: str  # Valve's name without its prefix, or else the number
    id: int
    data: bytes

    @cached_property
    def fields(self) -> FrozenDict:
        """By Valve's names. It is parsed at the first use. A malformed message has none sent."""
        parsed = parse_message(self.id, self.data) or parse_message(self.id, b"")
        return EMPTY if parsed is None else cast(FrozenDict, plain_fields(parsed, FrozenDict))

    @property
    def is_parsed(self) -> bool:
        """False if it is malformed, or of a type whose fields we do not know."""
        return parse_message(self.id, self.data) is not None


class Modifier(Event, frozen=True, tag="modifier"):
    """A buff, a debuff or a passive. Entities are named by handle."""

    kind = "modifier"
    change: str  # "begun", "changed" or "ended"
    name: str | None
    bearer: int
    serial: int
    caster: int | None
    ability: int | None  # or item
    aura_owner: int | None
    ability_level: int
    stacks: int
    is_aura: bool
    applied_raw_s: float | None
    duration_s: float | None  # from `applied_raw_s`; None if it has no end


class Horn(Event, frozen=True, tag="horn"):
    """Game time is known from here on."""

    kind = "horn"
    horn_s: float


class RosterChange(Event, frozen=True, tag="roster"):
    kind = "roster"
    players: tuple[Player, ...]


class Keyframe(Event, frozen=True, tag="keyframe"):
    """All earlier entities are gone, and this step creates the whole world anew."""

    kind = "keyframe"


class Gap(Event, frozen=True, tag="gap"):
    """Whatever happened between `from_raw_s` and this step is lost. A keyframe comes with it."""

    kind = "gap"
    from_raw_s: float | None
    cause: str


Notice = Horn | RosterChange | Keyframe | Gap

ENTITY_KINDS = ("created", "updated", "left", "deleted")
DEFAULT_KINDS = (*ENTITY_KINDS, "combat", "gap")
BATCH_KINDS = (*DEFAULT_KINDS, "message", "modifier")  # these come only if they are named
ALL_KINDS = (*BATCH_KINDS, "horn", "roster", "keyframe")


Moment = tuple[int, float | None, float | None]


def moment(tick: int, raw_s: float, horn_s: float | None) -> Moment:
    """The three times that every event starts with."""
    if math.isnan(raw_s):
        return tick, None, None
    return tick, raw_s, None if horn_s is None else raw_s - horn_s


class Moments(dict[int, Moment]):
    """By step. Few steps may have an event, so each is made when it is first asked for."""

    def __init__(self, steps: Steps, horn_s: float | None) -> None:
        self._ticks, self._raw_s, self._horn_s = steps.tick, steps.raw_s, horn_s

    def of_steps(self, steps: NDArray[np.int32]) -> tuple[list[Any], list[Any], list[Any]]:
        """The three times of many steps at once."""
        raw_s = self._raw_s[steps]
        time_s = raw_s - (math.nan if self._horn_s is None else self._horn_s)
        return self._ticks[steps].tolist(), floats(raw_s).cells(), floats(time_s).cells()

    def __missing__(self, step: int) -> Moment:
        self[step] = made = moment(self._ticks.item(step), self._raw_s.item(step), self._horn_s)
        return made


class EventRows(NamedTuple):
    """Events as the rows of a table, in the order of their steps. A column left out is null."""

    step: NDArray[np.int32]
    columns: dict[str, Column]

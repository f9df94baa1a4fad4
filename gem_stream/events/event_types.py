"""Events one at a time, with their names resolved."""

import math
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, NoReturn, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Steps
from gem_stream.events.facts import Facts, Player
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
    """Something that happened in one step of a match. An event cannot be changed.

    kind: which type it is, as text: "created", "updated", "left", "deleted", "combat", "message",
        "modifier", "gap", "horn", "roster" or "keyframe".
    tick: the source's own tick. The game has 30 of them a second.
    raw_s: the raw clock, in seconds, which stands still in a pause. None if it is unknown.
    time_s: the game time, in seconds from the horn. None until the horn has sounded.
    """

    kind: ClassVar[str]
    tick: int
    raw_s: float | None
    time_s: float | None


class EntityEvent(Event, frozen=True):
    """The base of `Created`, `Updated`, `Left` and `Deleted`, with the times of any `Event`.

    index, serial: together they identify the entity. The game reuses indexes.
    class_name: such as `CDOTA_Unit_Hero_Axe`.
    fields: a read-only dict of the values that were written, by names such as
        `m_vecDataTeam.0003.m_iNetWorth`. A vector is a tuple. Where a class has two fields of one
        name, the earlier is named after the member that holds it: `m_vecVelocity.m_vecX`.
    lengths: likewise, the new length of each array. Its elements from there on are gone.
    pointers: likewise, whether each nested table is present. If not, its members are gone.
    """

    index: int
    serial: int
    class_name: str = msgspec.field(name="class")
    fields: FrozenDict = EMPTY
    lengths: FrozenDict = EMPTY
    pointers: FrozenDict = EMPTY


class Created(EntityEvent, frozen=True, tag="created"):
    """An `EntityEvent` with a new entity's whole state. It replaces any that had the index."""

    kind = "created"


class Updated(EntityEvent, frozen=True, tag="updated"):
    """An `EntityEvent` with only those fields that were written in this step."""

    kind = "updated"


class Left(EntityEvent, frozen=True, tag="left"):
    """An `EntityEvent` for an entity that has left the recorder's view.

    The entity keeps its state, and an update brings it back.
    """

    kind = "left"


class Deleted(EntityEvent, frozen=True, tag="deleted"):
    """An `EntityEvent` for an entity that is gone. It has no fields."""

    kind = "deleted"


class CombatEntry(Event, frozen=True, tag="combat"):
    """An entry of the game's combat log, with the times of any `Event`.

    type: the name of a `gs.CombatType`, such as "DAMAGE". An unknown type is its number, as text.
    attacker, target: the units, by the game's names, such as `npc_dota_hero_axe`.
    inflictor: the ability, item or modifier.
    damage_source: the unit that has the credit, such as a summon's owner.
    value: the amount, such as of damage or of gold.
    is_attacker_hero, is_target_hero: whether that unit is a hero. An illusion counts as one.
    is_attacker_illusion, is_target_illusion: whether it is an illusion.
    details: a read-only dict of every other field that the entry has, such as `health`,
        `gold_reason` or `will_reincarnate`, and a purchase's `item`. `gem-stream tables combat`
        lists them. A field that a later patch adds comes under its number, such as `field_83`, as
        an unsigned number or as bytes.

    A name or a value that the entry lacks is None. Clones, such as Meepo's, have DEATH entries of
    their own. A reducer's `on_death` leaves those out, and tells the player.
    """

    kind = "combat"
    type: str
    attacker: str | None = None
    target: str | None = None
    inflictor: str | None = None
    damage_source: str | None = None
    value: int | None = None
    is_attacker_hero: bool = False
    is_attacker_illusion: bool = False
    is_target_hero: bool = False
    is_target_illusion: bool = False
    details: FrozenDict = EMPTY


class Message(Event, frozen=True, dict=True, tag="message"):
    """Any other message of the game, such as a line of chat, with the times of any `Event`.

    type: Valve's name without its prefix. A message that we have no name for has its number.
    id: its number.
    data: its bytes. A message that we do not know is still carried, and stored in a log.

    These types are parsed into `fields`:

    ChatMessage: a line that a player typed. Before 2021 it was SayText2.
    ChatWheel, LocationPing: a line of the chat wheel, and a ping.
    ChatEvent: a line of the game's own, such as for a kill, a rune, the Aegis or a pause.
    SpectatorPlayerUnitOrders: an order. Its `entindex` is the player's `CDOTAPlayerController`.
    FoundNeutralItem, OverheadEvent, UnitEvent: a neutral item, a number over a unit's head, and a
        voice line or a gesture.
    MatchDetails, MatchMetadata: Valve's scoreboard, and its builds, purchases and graphs. They come
        a second or two after the Ancient falls, so a reducer that wants them must not be done as
        soon as `facts.over` is true.

    A player's id in a message is the `row` of a `gs.Player`, which is not always the slot.
    `gem_stream/wire/messages.proto` lists every name and field. To parse one more message, declare
    it there.
    """

    kind = "message"
    type: str
    id: int
    data: bytes

    @cached_property
    def fields(self) -> FrozenDict:
        """A read-only dict by Valve's field names, which is parsed when it is first asked for.

        Enum values are names, lists are tuples, and text that is not UTF-8 gets U+FFFD. An absent
        id is -1, and other absent fields are left out. A malformed message reads as if no field was
        sent, and its type gets one warning.
        """
        parsed = parse_message(self.id, self.data) or parse_message(self.id, b"")
        return EMPTY if parsed is None else cast(FrozenDict, plain_fields(parsed, FrozenDict))

    @property
    def is_parsed(self) -> bool:
        """False if it is malformed, or of a type whose fields we do not know."""
        return parse_message(self.id, self.data) is not None


class Modifier(Event, frozen=True, tag="modifier"):
    """A change to a buff, a debuff or a passive, with the times of any `Event`.

    change: "begun", "changed" or "ended". An end has the values that held last.
    name: such as `modifier_stunned`. None if the source does not name it.
    bearer, caster, ability, aura_owner: handles, for `game.by_handle`, which tell an illusion from
        its hero. `ability` may be an item. Some bearers are no entity of the replay.
    serial: with the bearer, it tells one modifier from another.
    ability_level, stacks, is_aura: as the game states them.
    applied_raw_s: the raw time at which the game says that it was applied.
    duration_s: the seconds from then, or None if it has no end. An aura states a short time and
        lasts longer, so wait for its end.

    At a source's start, and at each keyframe, all that are active come as begun, and those from
    before get no end. One that begins and ends between two packets gives no event. To ask what an
    entity has at any moment, look up `gs.MODIFIERS`.
    """

    kind = "modifier"
    change: str
    name: str | None
    bearer: int
    serial: int
    caster: int | None
    ability: int | None
    aura_owner: int | None
    ability_level: int
    stacks: int
    is_aura: bool
    applied_raw_s: float | None
    duration_s: float | None


class Horn(Event, frozen=True, tag="horn"):
    """The horn has sounded, at the raw time `horn_s`. Game time is known from here on."""

    kind = "horn"
    horn_s: float


class RosterChange(Event, frozen=True, tag="roster"):
    """A player or a hero has changed. `players` has each `gs.Player` as they now are, by slot."""

    kind = "roster"
    players: tuple[Player, ...]


class Keyframe(Event, frozen=True, tag="keyframe"):
    """All earlier entities are gone, and this step creates the whole world anew."""

    kind = "keyframe"


class Gap(Event, frozen=True, tag="gap"):
    """Events are lost before this step, which is a keyframe: it creates every entity anew.

    from_raw_s: the raw time of the last step before the loss, or None if that is unknown.
    cause: a sentence that says why.
    """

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


def notices_of(
    steps: Steps,
    facts: Facts,
    before: tuple[Facts, float | None],
    is_keyframe: bool,
    gap_cause: str | None,
) -> tuple[Notice, ...]:
    """The notices of a batch's first step. `before` has the facts and raw time of the last one."""
    (earlier, earlier_s), when = before, Moments(steps, facts.horn_s)[0]
    notices: list[Notice] = []
    if gap_cause is not None:
        notices.append(Gap(*when, earlier_s, gap_cause))
    if is_keyframe:
        notices.append(Keyframe(*when))
    if facts.horn_s is not None and earlier.horn_s is None:
        notices.append(Horn(*when, facts.horn_s))
    if facts.players != earlier.players:
        notices.append(RosterChange(*when, facts.players))
    return tuple(notices)


def last_raw_s(steps: Steps) -> float | None:
    return Moments(steps, None)[len(steps.tick) - 1][1]


class EventRows(NamedTuple):
    """Events as the rows of a table, in the order of their steps. A column left out is null."""

    step: NDArray[np.int32]
    columns: dict[str, Column]

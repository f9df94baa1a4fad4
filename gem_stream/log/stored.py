"""Every struct that a log holds. This is a promise: docs/formats.md says how it may grow.

They repeat the event types on purpose, so that a change to those cannot change the format. The
bounds are checked as a part is decoded, a list's before any of it is.
"""

from typing import Annotated, TypeVar

from msgspec import Meta, Struct, ValidationError, convert

from gem_stream import limits
from gem_stream.errors import DamageError
from gem_stream.limits import LONGEST_MATCH_S

T = TypeVar("T")

STEP_COLUMNS = 8
DIRECTORY_COLUMNS = 7
_MOST_NOTES = limits.MAX_FIELDS
_MOST_COLUMNS = 64
_MOST_COMPONENTS = 4
_MOST_KEYFRAMES = 1 << 20
_MESSAGE_IDS = 4096


Count = Annotated[int, Meta(ge=0, le=(1 << 63) - 1)]
Integer = Annotated[int, Meta(ge=-(1 << 63), le=(1 << 63) - 1)]
Seconds = Annotated[float, Meta(gt=-LONGEST_MATCH_S, lt=LONGEST_MATCH_S)]
Offset = Annotated[float, Meta(gt=-2 * LONGEST_MATCH_S, lt=2 * LONGEST_MATCH_S)]
Team = Annotated[int, Meta(ge=2, le=3)]
MessageId = Annotated[int, Meta(ge=0, lt=_MESSAGE_IDS)]
Notes = Annotated[tuple[str, ...], Meta(max_length=_MOST_NOTES)]
ClassNames = Annotated[tuple[str, ...], Meta(max_length=limits.MAX_CLASSES)]


class Field(Struct, array_like=True, gc=False):
    name: str
    type: str
    kind: Annotated[int, Meta(ge=0, le=8)]
    parent: Annotated[int, Meta(ge=-1)]
    component: Annotated[int, Meta(ge=0, lt=_MOST_COMPONENTS)]
    components: Annotated[int, Meta(ge=1, le=_MOST_COMPONENTS)]


class Schema(Struct):
    classes: ClassNames
    fields: Annotated[tuple[Field, ...], Meta(max_length=limits.MAX_FIELDS + _MOST_COMPONENTS)]
    members: Annotated[tuple[bytes, ...], Meta(max_length=limits.MAX_CLASSES)]


class Header(Struct):
    build: int | None
    game_build: int | None
    map: str
    simulated: bool
    unknown_types: Notes
    unknown_encoders: Notes
    recorded_classes: ClassNames | None
    warnings: Notes
    has_messages: bool = False
    omitted_messages: Annotated[tuple[MessageId, ...], Meta(max_length=_MESSAGE_IDS)] = ()
    has_modifiers: bool = False
    combat_types: Notes | None = None
    message_types: Notes | None = None


class Player(Struct):
    slot: Annotated[int, Meta(ge=0, le=9)]
    team: Team
    row: Annotated[int, Meta(ge=0, lt=limits.MAX_ARRAY_LENGTH)]
    name: str | None
    hero_id: Integer | None
    hero: str | None
    entity: Annotated[int, Meta(ge=0, lt=limits.MAX_ENTITIES)] | None
    serial: Annotated[int, Meta(ge=0, lt=1 << 31)] | None


class SetAside(Struct):
    class_name: str
    reason: str


class Untold(Struct):
    subject: str
    cause: str


class Facts(Struct):
    horn_s: Seconds | None
    expected_horn_s: Seconds | None
    game_state: Integer | None
    over: bool
    match_id: Annotated[int, Meta(ge=0)] | None
    game_mode: Integer | None
    winner: Team | None
    players: Annotated[tuple[Player, ...], Meta(max_length=10)]
    has_combat_log: bool
    set_aside: Annotated[tuple[SetAside, ...], Meta(max_length=limits.MAX_CLASSES)]
    clock_offset_s: Offset | None = None
    untold: Annotated[tuple[Untold, ...], Meta(max_length=_MOST_NOTES)] = ()


class Gap(Struct):
    from_raw_s: Seconds | None
    cause: str


class Names(Struct):
    """A names table: the first rows of the one before, and more."""

    kept: Count
    added: Annotated[tuple[str, ...], Meta(max_length=limits.MAX_TABLE_ROWS)]


class Block(Struct):
    """Columns of 64-bit numbers, as byte planes."""

    counts: Annotated[list[Count], Meta(max_length=_MOST_COLUMNS)]
    masks: Annotated[bytes, Meta(max_length=_MOST_COLUMNS)]  # by column: the planes that it has
    planes: memoryview
    text: memoryview


class BatchBase(Struct):
    """What a batch has in every version."""

    steps: Block
    facts: Facts
    combat_names: Names
    entity_names: Names
    gap: Gap | None
    keyframe: bool
    horn: bool
    roster_change: bool


Directory = Annotated[bytes, Meta(max_length=4 * DIRECTORY_COLUMNS * limits.MAX_LOG_PARTS)]


class Batch(BatchBase):
    entities: Block
    entity_sections: Directory
    combat_sections: Directory
    message_sections: Directory
    modifier_sections: Directory


class Keyframe(Struct, array_like=True):
    offset: Count
    tick: Count
    raw_s: Seconds | None


class Index(Struct):
    horn_s: Seconds | None
    keyframes: Annotated[list[Keyframe], Meta(max_length=_MOST_KEYFRAMES)]


class PickBan(Struct):
    is_pick: bool
    team: Integer
    hero_id: Integer


class ListedPlayer(Struct):
    hero: str | None
    name: str | None
    steam_id: Annotated[int, Meta(ge=0)] | None
    team: Integer | None
    is_bot: bool


class FileInfo(Struct):
    match_id: Annotated[int, Meta(ge=0)] | None
    game_mode: Integer | None
    winner: Integer | None
    end_time: Integer | None
    picks_bans: Annotated[tuple[PickBan, ...], Meta(max_length=_MOST_NOTES)]
    players: Annotated[tuple[ListedPlayer, ...], Meta(max_length=_MOST_NOTES)] = ()
    league_id: Count | None = None
    radiant_team_id: Count | None = None
    dire_team_id: Count | None = None
    radiant_team_tag: str | None = None
    dire_team_tag: str | None = None
    playback_ticks: Integer | None = None
    data: bytes | None = None


class End(Struct):
    problem: str | None
    file_info: FileInfo | None


def translate(value: object, target: type[T]) -> T:
    """Copies by attribute, to or from these structs. So we never write past a reader's bounds."""
    try:
        return convert(value, target, from_attributes=True)
    except ValidationError as error:
        raise DamageError(str(error)) from None


def encodable(message: str) -> str:
    """A message may hold a path that is not valid Unicode."""
    return message.encode("utf-8", "replace").decode()

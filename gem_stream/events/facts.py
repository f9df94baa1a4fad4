"""What the decoder works out once, so that reducers need not: the horn and the roster."""

import msgspec

RADIANT, DIRE = 2, 3
TEAM_SIZE, SLOTS = 5, 10
MODIFIER_TABLE, MESSAGES = "ActiveModifiers", "messages"  # set aside under these, as a class is


class Player(msgspec.Struct, frozen=True):
    slot: int  # 0 to 4 for Radiant, 5 to 9 for Dire
    team: int  # 2 or 3
    row: int  # in the player resource, where coaches have rows too; the game's player id
    name: str | None
    hero_id: int | None  # None before the pick
    hero: str | None  # the npc name
    entity: int | None  # the index of the real hero, never a copy; None while it does not exist
    serial: int | None

    @property
    def side(self) -> str:
        return "radiant" if self.team == RADIANT else "dire"


class SetAside(msgspec.Struct, frozen=True):
    """A class that could not be read. Its entities have no more events, and no known state."""

    class_name: str
    reason: str

    @property
    def loss(self) -> str:
        what = "they are" if self.class_name in (MODIFIER_TABLE, MESSAGES) else "the class is"
        return f"{self.reason}; {what} set aside"


class Untold(msgspec.Struct, frozen=True):
    """Something that the header offers, and of which the source has so far had no word."""

    subject: str  # a class, a combat type or a message
    cause: str


class Facts(msgspec.Struct, frozen=True):
    """They hold after each step of their batch: when one changes, a new batch begins."""

    horn_s: float | None = None  # the raw time of 0:00, once the horn has sounded
    expected_horn_s: float | None = None  # the game's own estimate, in the pre-game
    game_state: int | None = None  # 2 draft, 4 pre-game, 5 playing, 6 over
    over: bool = False
    match_id: int | None = None
    game_mode: int | None = None
    winner: int | None = None  # a team
    players: tuple[Player, ...] = ()  # by slot
    has_combat_log: bool = False  # whether an entry of any type has come so far
    set_aside: tuple[SetAside, ...] = ()
    clock_offset_s: float | None = (
        None  # a combat entry's time less the clock's, once they disagree
    )
    untold: tuple[Untold, ...] = ()

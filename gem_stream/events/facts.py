"""What the decoder works out once, so that reducers need not: the horn and the roster."""

import msgspec

RADIANT, DIRE = 2, 3
TEAM_SIZE, SLOTS = 5, 10
MODIFIER_TABLE, MESSAGES = "ActiveModifiers", "messages"  # set aside under these, as a class is


class Player(msgspec.Struct, frozen=True):
    """One of a match's ten players, as far as the source has told.

    slot: 0 to 4 for the Radiant, and 5 to 9 for the Dire.
    team: `gs.RADIANT` (2) or `gs.DIRE` (3).
    row: the game's own player id, which messages use. Coaches have rows too, so it is not always
        the slot.
    name: the player's name.
    hero_id, hero: the hero's id, and its name such as `npc_dota_hero_axe`. None before the pick.
    entity, serial: the index and the serial of the real hero, never of a copy. None while that
        entity does not exist.
    """

    slot: int
    team: int
    row: int
    name: str | None
    hero_id: int | None
    hero: str | None
    entity: int | None
    serial: int | None

    @property
    def side(self) -> str:
        """The team as text: "radiant" or "dire"."""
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
    """Something that the header says the source can give, and that has not been sent so far."""

    subject: str  # a class, a combat type or a message
    cause: str


class Facts(msgspec.Struct, frozen=True):
    """What holds after each step of a batch. When a fact changes, a new batch begins.

    horn_s: the raw time of 0:00, once the horn has sounded.
    expected_horn_s: the game's own estimate of it, in the pre-game.
    game_state: the game's number: 2 is the draft, 4 the pre-game, 5 play and 6 the post-game.
    over: whether the match has ended.
    match_id, game_mode: the game's own numbers.
    winner: `gs.RADIANT` or `gs.DIRE`.
    players: each `gs.Player`, in the order of their slots.
    has_combat_log: whether a combat entry of any type has come so far.
    set_aside: the `class_name` and the `reason` of each class that could not be read. Its entities
        have no more events, and no known state. Modifiers are set aside likewise.
    clock_offset_s: the time that a combat entry states less the clock's, from the first step at
        which they differ by over a second. Times are not corrected by it.
    untold: the `subject` and the `cause` of each class, combat type or message that the source
        could give, and has not been sent so far. The game's client posts only the sections that its
        settings ask for, and which those are shows only once the match is under way.

    A fact that is not known yet is None.
    """

    horn_s: float | None = None
    expected_horn_s: float | None = None
    game_state: int | None = None
    over: bool = False
    match_id: int | None = None
    game_mode: int | None = None
    winner: int | None = None
    players: tuple[Player, ...] = ()
    has_combat_log: bool = False
    set_aside: tuple[SetAside, ...] = ()
    clock_offset_s: float | None = None
    untold: tuple[Untold, ...] = ()

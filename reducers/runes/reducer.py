"""Runes: the entities say where each lay, and the game's notices who took it."""

import math
from enum import IntEnum

import msgspec

import gem_stream as gs

from ..constants import SAME_EVENT_S

_RUNE_CLASS = "CDOTA_Item_Rune"
_RUNES = gs.Selection(_RUNE_CLASS, "m_iRuneType", must_match=False)
_NOTICES = gs.Selection(messages="ChatEvent")
_FATES = {
    "CHAT_MESSAGE_RUNE_PICKUP": "taken",
    "CHAT_MESSAGE_RUNE_BOTTLE": "bottled",
    "CHAT_MESSAGE_RUNE_DENY": "denied",
}
_REACH = 400  # from a hero to a rune that it takes
_FAR_APART = gs.Miss(
    "runes are seen late, or missed: the replay's packets are far apart", gs.Causes.FAR_APART
)
_IN_BOTTLE_S = 120  # a bottled rune is used by itself before this
_UNSEEN_BOTTLING = gs.Miss(
    "some runes have no row, or no used_s: they were bottled before the start or a gap's end",
    gs.Causes.IN_PART,
    ("runes",),
)
_RUNE = """rune: double_damage, haste, illusion, invisibility, regeneration, bounty, arcane, water,
    wisdom or shield. A newer one is its number."""
_ABOUT_RUNES = f"""A row for each rune that a player got to.

{_RUNE}
fate: taken, bottled or denied.
x, y: where it lay. Null for a rune with no entity, such as wisdom in 2026.
used_s: when it took effect: at once, or later from the bottle. Null if it never did, or if a gap
    came first.

A rune that leaves a bottle gets no new row, whoever holds the bottle by then. The game announces it
as it does a pickup, so it is told apart by there being no rune that goes from the map.

OpenDota logs a bottled rune when it is used, which is used_s here: who got to it, and when, is a
fact of its own. gem-dota has no row for a wisdom rune, though its pickup is announced.
"""
_ABOUT_SPAWNS = f"""A row for each rune that lay on the map, taken or not. It needs no messages.

time_s, end_s: when it appeared, and when it went. Each is null if that was in a gap, outside the
    source or after the match's end.
{_RUNE}
"""


class Rune(IntEnum):
    DOUBLE_DAMAGE, HASTE, ILLUSION, INVISIBILITY, REGENERATION = range(5)
    BOUNTY, ARCANE, WATER, WISDOM, SHIELD = range(5, 10)


class Sighting(msgspec.Struct):
    """A rune that has just gone from the map, or a notice of one."""

    raw_s: float
    rune: int | None
    x: float | None  # of the rune, or of the notice's hero
    y: float | None
    slot: int = -1  # of a notice's player
    number: int = 0  # of a notice's row. A bottling that was not seen has none

    def distance(self, other: "Sighting") -> float:
        return math.hypot((self.x or 0) - (other.x or 0), (self.y or 0) - (other.y or 0))


class Runes(gs.Reducer):
    """Each rune that lay on the map, and who took, bottled or denied it.

    Its moments are a `rune` for each power rune.
    """

    selection = gs.Selection(
        _RUNES.classes, _RUNES.fields, messages="ChatEvent", must_match=False, looks_up=gs.HEROES
    )
    ends_with_match = True
    view = ".views:RunesView"
    tables = {
        "runes": gs.Rows(
            {
                "time_s": gs.GameTime,
                "rune": Rune,
                "fate": str,
                "slot": gs.Slot,
                "x": float,
                "y": float,
                "hero": str,
                "side": str,
                "used_s": gs.GameTime,
                "number": gs.RowNumber,
            },
            needs=_NOTICES,
            about=_ABOUT_RUNES,
        ),
        "rune_spawns": gs.Rows(
            {
                "time_s": gs.GameTime,
                "end_s": gs.GameTime,
                "rune": Rune,
                "x": float,
                "y": float,
                "spawn": gs.RowNumber,
            },
            needs=_RUNES,
            about=_ABOUT_SPAWNS,
        ),
    }

    class State(gs.State):
        lying: dict[int, int] = {}  # each spawn's row, by its entity's handle
        bottled: list[Sighting] = []  # the notices of those that are still in a bottle
        gone: list[Sighting] = []  # these three are of the last moment only
        told: list[Sighting] = []
        used: list[tuple[Sighting, Sighting]] = []  # a pickup's notice, and that of the bottling
        has_notices: bool = False
        resumed_s: float | None = None  # the raw time of a late start, or of the last gap's end
        unseen_uses: int = 0  # of runes whose bottling was not seen

    def fold(self, state: State, batch: gs.Batch) -> None:
        if batch.gap or state.resumed_s is None:  # nothing tells what the bottles hold now
            may_hold = batch.time_s[0] > 0 and _RUNE_CLASS in batch.schema.classes
            state.bottled, state.resumed_s = (
                [],
                float(batch.steps.raw_s[0]) if may_hold else -math.inf,
            )
        super().fold(state, batch)

    def on_create(self, state: State, rune: gs.Entity, game: gs.Game) -> None:
        if rune.handle not in state.lying:
            if rune.is_spawn and game.follows_long_wait:
                game.warn(_FAR_APART)
            state.lying[rune.handle] = state.rune_spawns.add(
                time_s=game if rune.is_spawn else None,
                rune=rune.get("m_iRuneType"),
                x=rune.x,
                y=rune.y,
            )

    def on_entity(self, state: State, event: gs.EntityEvent, game: gs.Game) -> None:
        if event.kind != "deleted" or not (rune := game.entity(event)):
            return
        gone = Sighting(game.raw_s or 0, rune.get("m_iRuneType"), rune.x, rune.y)
        spawn = state.lying.pop(rune.handle, None)
        state.rune_spawns.update(spawn=spawn, end_s=game, rune=gone.rune)
        _forget_the_old(state, gone.raw_s)
        state.gone.append(gone)
        # A notice that came a packet earlier was of this rune after all, and not of a bottle's.
        for notice, bottled in [each for each in state.used if _is_from_map(*each, gone)][:1]:
            state.used.remove((notice, bottled))
            if bottled.number:
                state.bottled.append(bottled)
                state.runes.update(number=bottled.number, used_s=None)
            else:
                state.unseen_uses -= 1
            _add(state, notice, "taken", game)
        _give_places(state)

    def on_message(self, state: State, message: gs.Message, game: gs.Game) -> None:
        state.has_notices = True
        if not (fate := _FATES.get(message.fields.get("type", ""))):
            return
        notice = Sighting(game.raw_s or 0, message.fields.get("value", 0), None, None)
        if player := game.player_with_id(message.fields["playerid_1"]):
            notice.slot = player.slot
            notice.x, notice.y = (player.x, player.y) if player.entity else (None, None)
        _forget_the_old(state, notice.raw_s)
        # A bottled rune is announced again, as a pickup, when it is used.
        if fate == "taken" and (bottled := _bottle_of(state, notice)):
            state.used.append((notice, bottled))
            if bottled.number:
                state.bottled.remove(bottled)
                state.runes.update(number=bottled.number, used_s=game)
            else:
                state.unseen_uses += 1
        else:
            _add(state, notice, fate, game)
            _give_places(state)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        result = self.tabulate(match, state.tables, [_UNSEEN_BOTTLING] if state.unseen_uses else [])
        if not state.has_notices and len(state.rune_spawns) > len(state.lying):
            return result.without("runes", why="the source has no notices of who took a rune")
        if not len(state.runes) and (why := gs.Causes(match).lacking(_RUNES)):
            return result.without("runes", why=why)
        return result


def _forget_the_old(state: Runes.State, raw_s: float) -> None:
    state.gone = [each for each in state.gone if raw_s - each.raw_s <= SAME_EVENT_S]
    state.told = [each for each in state.told if raw_s - each.raw_s <= SAME_EVENT_S]
    state.used = [each for each in state.used if raw_s - each[0].raw_s <= SAME_EVENT_S]


def _add(state: Runes.State, notice: Sighting, fate: str, game: gs.Game) -> None:
    notice.number = state.runes.add(
        time_s=notice.raw_s,
        rune=notice.rune,
        fate=fate,
        slot=game.player(notice.slot),
        used_s=notice.raw_s if fate == "taken" else None,
    )
    state.told.append(notice)
    if fate == "bottled":
        state.bottled.append(notice)


def _bottle_of(state: Runes.State, notice: Sighting) -> Sighting | None:
    """The bottling of the rune that a pickup uses: the player's own, an ally's, or anyone's."""
    bottled = min(
        (each for each in reversed(state.bottled) if each.rune == notice.rune),
        key=lambda each: (each.slot != notice.slot, (each.slot < 5) != (notice.slot < 5)),
        default=None,
    )
    is_soon = notice.raw_s - (state.resumed_s or -math.inf) <= _IN_BOTTLE_S
    if not bottled and is_soon and notice.rune != Rune.WISDOM:  # which has no entity to go
        bottled = Sighting(notice.raw_s, notice.rune, None, None)
    is_new = not bottled or any(_is_from_map(notice, bottled, gone) for gone in state.gone)
    return None if is_new else bottled


def _is_from_map(notice: Sighting, bottled: Sighting, gone: Sighting) -> bool:
    """Whether a pickup is of a rune that went. A player who has one bottled must stand by it."""
    is_near = notice.distance(gone) <= _REACH
    return gone.rune == notice.rune and (is_near or notice.slot != bottled.slot)


def _give_places(state: Runes.State) -> None:
    """Bounty runes often go together, so a notice takes one by its hero, or else by its time."""
    pairs = [(told, gone) for told in state.told for gone in state.gone if told.rune == gone.rune]
    pairs.sort(key=lambda p: (min(p[0].distance(p[1]), _REACH), abs(p[0].raw_s - p[1].raw_s)))
    while pairs:
        told, gone = pairs[0]
        state.runes.update(number=told.number, x=gone.x, y=gone.y)
        pairs = [pair for pair in pairs if pair[0] is not told and pair[1] is not gone]

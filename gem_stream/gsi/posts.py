"""What one post of the game's client says. A key that it leaves out is None, and never 0."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE
from gem_stream.limits import LONGEST_MATCH_S

T = TypeVar("T")

Number = Annotated[float, Meta(gt=-(1 << 31), lt=1 << 31)]
Seconds = Annotated[float, Meta(gt=-LONGEST_MATCH_S / 4, lt=LONGEST_MATCH_S / 4)]
Id = Annotated[int, Meta(gt=-(1 << 31), lt=1 << 31)]
LongId = Annotated[str, Meta(pattern=r"\A[0-9]{0,18}\Z")] | Annotated[int, Meta(ge=0, lt=10**18)]
Name = Annotated[str, Meta(max_length=256)]

SIDES = {"radiant": RADIANT, "dire": DIRE}
MAP_CENTRE = 16384  # posts count from the map's centre, and replays from its corner
STATE_PREFIX = "DOTA_GAMERULES_STATE_"
ITEM_KEYS = (  # in the order of a hero's `m_hItems`
    *(f"slot{n}" for n in range(9)),
    *(f"stash{n}" for n in range(6)),
    *("teleport0", "neutral0", "neutral1"),
)
ABILITY_KEYS = tuple(f"ability{n}" for n in range(35))
ULTIMATE = 5  # its place in a hero's `m_hAbilities`
_SEAT_SECTIONS = "player", "hero", "items", "abilities"
_PLAYER_KEY = re.compile("player([0-9]{1,2})")


class GameState(IntEnum):
    """The states in which a post tells of a match, with the numbers that a replay gives them."""

    HERO_SELECTION = 2
    STRATEGY_TIME = 3
    PRE_GAME = 4
    GAME_IN_PROGRESS = 5
    POST_GAME = 6
    TEAM_SHOWCASE = 8
    CUSTOM_GAME_SETUP = 9
    WAIT_FOR_MAP_TO_LOAD = 10
    PLAYER_DRAFT = 12

    @property
    def is_on_the_map(self) -> bool:
        return GameState.PRE_GAME <= self <= GameState.POST_GAME


class Provider(Struct):
    timestamp: Annotated[float, Meta(ge=0, lt=1 << 40)] | None = None
    simulated: bool = False  # our own key, which `serve --gsi` adds to a simulated match


class Map(Struct):
    name: Name = ""
    matchid: LongId = 0
    game_time: Seconds | None = None
    clock_time: Seconds | None = None
    game_state: Name = ""
    paused: bool = False
    win_team: Name = ""
    radiant_score: Number | None = None
    dire_score: Number | None = None
    radiant_win_chance: Number | None = None
    roshan_state: Name = ""


class Player(Struct):
    name: Name | None = None
    steamid: LongId = 0
    team_name: Name = ""
    team_slot: Id | None = None
    kill_list: dict[str, Number] = {}
    kills: Number | None = None
    deaths: Number | None = None
    assists: Number | None = None
    last_hits: Number | None = None
    denies: Number | None = None
    gold_reliable: Number | None = None
    gold_unreliable: Number | None = None
    gold_from_hero_kills: Number | None = None
    gold_from_creep_kills: Number | None = None
    gold_from_income: Number | None = None
    gold_from_shared: Number | None = None
    net_worth: Number | None = None
    hero_damage: Number | None = None
    tower_damage: Number | None = None
    hero_healing: Number | None = None
    support_gold_spent: Number | None = None
    consumable_gold_spent: Number | None = None
    item_gold_spent: Number | None = None
    gold_lost_to_death: Number | None = None
    gold_spent_on_buybacks: Number | None = None


class Hero(Struct):
    id: Id = 0
    name: Name = ""
    xpos: Number | None = None
    ypos: Number | None = None
    level: Number | None = None
    xp: Number | None = None
    alive: bool | None = None
    respawn_seconds: Number | None = None
    buyback_cooldown: Number | None = None
    health: Number | None = None
    max_health: Number | None = None
    mana: Number | None = None
    max_mana: Number | None = None


class Usable(Struct):
    """An item or an ability."""

    name: Name = ""
    level: Number | None = None
    cooldown: Number | None = None
    max_cooldown: Number | None = None
    charges: Number | None = None
    ultimate: bool = False


class Building(Struct):
    health: Number | None = None
    max_health: Number | None = None


class Icon(Struct):
    """An entry of the minimap."""

    unitname: Name = ""
    team: Id | None = None
    xpos: Number = 0
    ypos: Number = 0


class Team(Struct):
    name: Name | None = None
    team_id: Number | None = None


class League(Struct):
    league_id: Number | None = None
    radiant: Team | None = None
    dire: Team | None = None


def _only(name: str, kinds: dict[str, Any]) -> Any:
    """A struct with these keys, so that any other key is ignored whatever it holds."""
    return msgspec.defstruct(name, [(key, kind | None, None) for key, kind in kinds.items()])


PICK_KEYS = tuple(f"pick{n}_id" for n in range(TEAM_SIZE))
BAN_KEYS = tuple(f"ban{n}_id" for n in range(7))  # of Captains Mode
BUILDING_PARTS = (
    *(f"tower{tier}_{lane}" for tier in (1, 2, 3) for lane in ("top", "mid", "bot")),
    *("tower4_top", "tower4_bot", "fort"),
    *(f"rax_{reach}_{lane}" for reach in ("melee", "range") for lane in ("top", "mid", "bot")),
)
BUILDING_KEYS = {
    team: tuple(
        f"{guys}_{part}" if part.startswith("rax") else f"dota_{guys}guys_{part}"
        for part in BUILDING_PARTS
    )
    for team, guys in ((RADIANT, "good"), (DIRE, "bad"))
}
_Items = _only("Items", dict.fromkeys(ITEM_KEYS, Usable))
_Abilities = _only("Abilities", dict.fromkeys(ABILITY_KEYS, Usable))
_Choices = _only("Choices", dict.fromkeys((*PICK_KEYS, *BAN_KEYS), Id))
_Buildings = _only(
    "Buildings",
    {s: _only(s, dict.fromkeys(BUILDING_KEYS[team], Building)) for s, team in SIDES.items()},
)


class Draft(Struct):
    activeteam: Id | None = None
    team2: _Choices | None = None  # type: ignore[valid-type]
    team3: _Choices | None = None  # type: ignore[valid-type]


class Event(Struct, frozen=True):
    event_type: str
    game_time: Number | None = None
    player_id: Id = -1
    killer_player_id: Id = -1
    killed_by_team: Name | Id = ""
    courier_team: Name | Id = ""
    snatched: bool = False
    channel_type: Annotated[int, Meta(ge=0, lt=1 << 31)] | None = None
    message: Annotated[str, Meta(max_length=4096)] = ""
    data: Annotated[str, Meta(max_length=4096)] = ""  # of a `generic_event`: JSON again


_EVENT_TYPES = (
    *("roshan_killed", "courier_killed", "aegis_picked_up", "aegis_denied"),
    *("chat_message", "generic_event"),
)


class Seat(NamedTuple):
    """One player. `row` is the id by which events and `kill_list` name them."""

    slot: int
    team: int
    row: int
    player: Player
    hero: Hero
    items: tuple[Usable | None, ...]  # by position; empty if the post has none
    abilities: tuple[Usable | None, ...]


class Post(NamedTuple):
    sections: frozenset[str]
    provider: Provider
    map: Map
    is_spectators: bool
    seats: list[Seat]  # by slot
    buildings: dict[int, dict[str, Building]]  # by team, for the teams that it tells of
    minimap: list[Icon] | None
    draft: Draft
    league: League
    events: list[Event]  # oldest first

    @property
    def state(self) -> GameState | None:
        """None in the menu, while a match loads, and wherever else the post tells of no match."""
        if self.map.game_time is None or self.map.clock_time is None:
            return None
        return GameState.__members__.get(self.map.game_state.removeprefix(STATE_PREFIX))

    @property
    def match_id(self) -> int | None:
        """A local game has none."""
        return int(self.map.matchid or 0) or None

    @property
    def is_over(self) -> bool:
        return self.state is GameState.POST_GAME


class BadPost(Exception):
    """A body that no client of the game would send. Its words quote no value of the body."""


def parse_body(body: bytes) -> dict[str, Any]:
    """Steam may cut a long name inside a letter, so bytes that are no UTF-8 are let through."""
    with suppress(msgspec.MsgspecError, RecursionError):
        return msgspec.json.decode(body.decode("utf-8-sig", "replace"), type=dict[str, Any])
    raise BadPost("the body is no JSON object")


def read_post(body: dict[str, Any]) -> Post:
    def section(name: str, kind: type[T]) -> T:
        return _convert(body.get(name), kind, name)

    by_section = {name: section(name, dict[str, Any]) for name in _SEAT_SECTIONS}
    is_spectators = bool(by_section["player"].keys() & {"team2", "team3"})
    seats = _seats(by_section) if is_spectators else _own_seat(by_section)
    sides = {team: getattr(section("buildings", _Buildings), s) for s, team in SIDES.items()}
    standing = {team: _present(side) for team, side in sides.items() if side}
    icons = [each for key, each in section("minimap", dict[str, Any]).items() if key[1:].isdigit()]
    events = _convert(body.get("events") or [], list[dict[str, Any]], "events")
    events = [each for each in reversed(events) if each.get("event_type") in _EVENT_TYPES]
    return Post(
        frozenset(name for name, value in body.items() if value is not None),
        section("provider", Provider),
        section("map", Map),
        is_spectators,
        sorted(seats, key=lambda seat: seat.slot),
        {team: buildings for team, buildings in standing.items() if buildings},
        _convert(icons, list[Icon], "minimap") or None,
        section("draft", Draft),
        section("league", League),
        _convert(events, list[Event], "events"),
    )


def _convert(value: Any, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert({} if value is None else value, kind)
    except msgspec.ValidationError as error:
        raise BadPost(f"in `{where}`: {error}") from None


def _present(struct: Struct) -> dict[str, Any]:
    return {key: each for key, each in msgspec.structs.asdict(struct).items() if each is not None}


def _seats(by_section: dict[str, dict[str, Any]]) -> Iterator[Seat]:
    """A spectator's sections hold `team2.player0` to `team3.player9`."""
    rows: set[int] = set()
    for team in RADIANT, DIRE:
        own = {n: _convert(s.get(f"team{team}"), dict[str, Any], n) for n, s in by_section.items()}
        keys = {int(m[1]): m[0] for m in map(_PLAYER_KEY.fullmatch, own["player"]) if m}
        shift = TEAM_SIZE * bool(rows & keys.keys())  # some clients number Dire from 0 too
        free = list(range(TEAM_SIZE))
        for number in sorted(keys)[:TEAM_SIZE]:
            parts = {name: each.get(keys[number]) for name, each in own.items()}
            seat = _seat(team, number + shift, parts, free)
            free.remove(seat.slot % TEAM_SIZE)
            rows.add(seat.row)
            yield seat


def _own_seat(by_section: dict[str, dict[str, Any]]) -> Iterator[Seat]:
    """A player's own sections are flat."""
    if team := SIDES.get(_convert(by_section["player"], Player, "player").team_name):
        seat = _seat(team, 0, by_section, list(range(TEAM_SIZE)))
        yield seat._replace(row=seat.slot)


def _seat(team: int, row: int, parts: dict[str, Any], free: list[int]) -> Seat:
    """`free` are the places in the team that nobody has yet."""
    player = _convert(parts["player"], Player, "player")
    place = next(each for each in (player.team_slot, row % TEAM_SIZE, free[0]) if each in free)
    items, abilities = (
        msgspec.structs.astuple(_convert(parts[name], kind, name)) if parts[name] else ()
        for name, kind in (("items", _Items), ("abilities", _Abilities))
    )
    hero = _convert(parts["hero"], Hero, "hero")
    return Seat(
        TEAM_SIZE * (team == DIRE) + (place or 0), team, row, player, hero, items, abilities
    )

"""The entities that posts describe, and the events that lead from one post's to the next's."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from gem_stream.events.columns import Change
from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE, Player
from gem_stream.events.named_values import EntityRow
from gem_stream.events.selection import LIFE_FIELD, POSITION_FIELDS, TEAM_FIELD
from gem_stream.gsi import fields
from gem_stream.gsi.posts import (
    BAN_KEYS,
    BUILDING_KEYS,
    MAP_CENTRE,
    PICK_KEYS,
    SIDES,
    ULTIMATE,
    Icon,
    Post,
    Seat,
    Usable,
)
from gem_stream.heroes import hero_name
from gem_stream.limits import MAX_POSTED_NAMES, MAX_POSTED_WARDS
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, NULL_HANDLE

Key = tuple[Any, ...]  # an entity's class, and then what tells it from the others of that class
Values = dict[str, Any]

_CELL = 128
_DEAD = 2  # a life state
_BUILDING_INDEXES = {
    name: index for index, name in enumerate((*BUILDING_KEYS[RADIANT], *BUILDING_KEYS[DIRE]))
}
_OTHER_INDEXES, _WARD_INDEXES = range(64, 8000), range(8192, 16000)


@dataclass
class _Entity:
    index: int
    serial: int
    values: Values = field(default_factory=dict)  # as its events have given them
    told: Values = field(default_factory=dict)  # by the last post
    is_new: bool = True
    is_in_view: bool = True

    @property
    def handle(self) -> int:
        return self.serial << HANDLE_INDEX_BITS | self.index


class Entities:
    """Posts give nothing an identity, so an entity's handle comes from what it is and where.

    It is then the same after a restart. An entity of which a post says nothing leaves view.
    """

    def __init__(self, is_spectators: bool) -> None:
        self.names: dict[str, int] = {}  # by the rows of `m_nameStringTableIndex`
        self.fallen: list[tuple[int, str]] = []  # in the last post: each building's team and unit
        self._is_spectators = is_spectators
        self._live: dict[Key, _Entity] = {}
        self._indexes: set[int] = set()
        self._heroes: dict[int, Key] = {}  # by slot
        self._told: dict[Key, Values] = {}
        self._gone: set[Key] = set()

    def take(self, post: Post, raw_s: float, is_keyframe: bool) -> list[EntityRow]:
        self._told, self._gone, self.fallen = {}, set(), []
        self._tell_match(post, raw_s)
        for seat in post.seats:
            self._tell_figures(seat, raw_s)
            self._tell_hero(seat, raw_s)
        if self._is_spectators:
            self._tell_draft(post)
            self._tell_buildings(post)
            if post.minimap:
                self._tell_wards(post.minimap)
        return self._events(is_keyframe)

    def player(self, seat: Seat, known: Player | None) -> Player:
        """`known` is the slot's player so far, who stands where the post is silent."""
        hero_id, name = seat.hero.id if seat.hero.id > 0 else None, seat.player.name
        hero = seat.hero.name or hero_name(seat.hero.id) or None
        if known:
            name = known.name if name is None else name
            hero_id, hero = (hero_id, hero) if hero else (known.hero_id, known.hero)
        entity = self._live.get(self._heroes.get(seat.slot, ()))
        index, serial = (entity.index, entity.serial) if entity else (None, None)
        return Player(seat.slot, seat.team, seat.row, name, hero_id, hero, index, serial)

    def _tell_match(self, post: Post, raw_s: float) -> None:
        ended_s = raw_s if post.is_over else None
        self._tell(
            (fields.RULES,), {fields.LEAGUE: post.league.league_id, fields.END_TIME: ended_s}
        )
        for side, number in SIDES.items():
            values = {TEAM_FIELD: number, fields.SCORE: getattr(post.map, f"{side}_score")}
            if team := getattr(post.league, side):
                values |= {fields.TEAM_NAME: team.name, fields.TEAM_ID: team.team_id}
            self._tell((fields.TEAM, number), values)
        if self._is_spectators and (percent := post.map.radiant_win_chance) is not None:
            self._tell((fields.SPECTATOR,), {fields.WIN_CHANCE: percent / 100})

    def _tell_draft(self, post: Post) -> None:
        """Radiant's places come first in each of the game's lists."""
        values = {fields.ACTIVE_TEAM: post.draft.activeteam}
        for name, keys in (fields.PICKS, PICK_KEYS), (fields.BANS, BAN_KEYS):
            teams = post.draft.team2, post.draft.team3
            values |= _array(name, (getattr(team, key, None) for team in teams for key in keys))
        self._tell((fields.RULES,), values)

    def _tell_figures(self, seat: Seat, raw_s: float) -> None:
        player, hero, place = seat.player, seat.hero, seat.slot % TEAM_SIZE
        by_row = _read(player, fields.PLAYER_BY_ROW) | _read(hero, fields.HERO_BY_ROW)
        values = {fields.BY_ROW.format(seat.row, name): each for name, each in by_row.items()}
        values[fields.STEAM_ID.format(seat.row)] = int(player.steamid or 0) or None
        self._tell((fields.RESOURCE,), values)
        by_place = _read(player, fields.PLAYER_BY_PLACE[self._is_spectators])
        by_place |= _read(hero, fields.HERO_BY_PLACE)
        by_place[fields.BUYBACK_TIME] = _time_after(raw_s, hero.buyback_cooldown)
        values = {fields.BY_PLACE.format(place, name): each for name, each in by_place.items()}
        self._tell((fields.TEAM_DATA[seat.team],), values)

    def _tell_hero(self, seat: Seat, raw_s: float) -> None:
        hero = seat.hero
        if not hero.name or hero.xpos is None or hero.ypos is None:
            return
        key = fields.HERO, seat.slot, hero.name
        if (earlier := self._heroes.get(seat.slot, key)) != key:
            self._gone.add(earlier)
        self._heroes[seat.slot] = key
        values = self._unit(hero.name, seat.team, Icon(xpos=hero.xpos, ypos=hero.ypos))
        values[LIFE_FIELD] = None if hero.alive is None else 0 if hero.alive else _DEAD
        values[fields.RESPAWN_TIME] = _time_after(raw_s, hero.respawn_seconds)
        owner = self._tell(key, values | _read(hero, fields.OF_HERO))
        for kind, array, held, keys in (
            (fields.ITEM, fields.ITEMS, seat.items, fields.OF_ITEM),
            (fields.ABILITY, fields.ABILITIES, _as_in_a_replay(seat.abilities), fields.OF_ABILITY),
        ):
            if held:
                handles = self._tell_held((kind, seat.slot), owner, held, keys)
                self._tell(key, _array(array, handles))

    def _tell_held(
        self, group: Key, owner: _Entity, held: Iterable[Usable | None], keys: Mapping[str, str]
    ) -> list[int]:
        """Returns the handles. An item that moves keeps its own, unless it passes its like."""
        handles, counts = [], Counter[str]()
        for each in held:
            if each is None or each.name in ("", "empty"):
                handles.append(NULL_HANDLE)
                continue
            counts[each.name] += 1
            values = {fields.NAME: self._name_row(each.name), fields.OWNER: owner.handle}
            key = *group, each.name, counts[each.name]
            handles.append(self._tell(key, values | _read(each, keys)).handle)
        self._gone.update(self._untold(group))
        return handles

    def _tell_buildings(self, post: Post) -> None:
        """A fallen building is no longer listed. Only the minimap has the places."""
        icons: dict[str, list[Icon]] = {}
        for icon in post.minimap or ():
            icons.setdefault(icon.unitname, []).append(icon)
        for team, listed in post.buildings.items():
            standing = [name for name, each in listed.items() if each.health != 0]
            for name in BUILDING_KEYS[team]:
                kind = next(kind for word, kind in fields.BUILDINGS.items() if word in name)
                unit = unit_of(name)
                if name in standing:
                    # The two last towers share a unit's name. The top one is first, and is higher.
                    alike = [each for each in standing if unit_of(each) == unit]
                    found = sorted(icons.get(unit, ()), key=lambda icon: -icon.ypos)
                    own = found[alike.index(name)] if len(found) == len(alike) else None
                    values = self._unit(name, team, own)
                    self._tell((kind, name), values | _read(listed[name], fields.OF_BUILDING))
                elif (kind, name) in self._live:
                    self._gone.add((kind, name))
                    self.fallen.append((team, unit))

    def _tell_wards(self, minimap: list[Icon]) -> None:
        counts = Counter[Key]()
        wards = [icon for icon in minimap if icon.unitname in fields.WARDS]
        for icon in wards[:MAX_POSTED_WARDS]:
            if icon.xpos or icon.ypos:  # one that is not yet placed lies at the origin
                key = fields.WARDS[icon.unitname], icon.team, icon.xpos, icon.ypos
                counts[key] += 1
                values = self._unit(icon.unitname, icon.team, icon)
                self._tell((*key, counts[key]), values)
        for kind in fields.WARDS.values():
            self._gone.update(self._untold((kind,)))

    def _unit(self, name: str, team: int | None, place: Icon | None) -> Values:
        values: Values = {fields.NAME: self._name_row(name), TEAM_FIELD: team, LIFE_FIELD: 0}
        if place:
            cell_x, in_x = divmod(place.xpos + MAP_CENTRE, _CELL)
            cell_y, in_y = divmod(place.ypos + MAP_CENTRE, _CELL)
            values.update(zip(POSITION_FIELDS, (cell_x, cell_y, in_x, in_y), strict=True))
        return values

    def _name_row(self, name: str) -> int | None:
        if len(self.names) < MAX_POSTED_NAMES:
            self.names.setdefault(name, len(self.names))
        return self.names.get(name)

    def _untold(self, group: Key) -> list[Key]:
        size = len(group)
        return [key for key in self._live.keys() - self._told.keys() if key[:size] == group]

    def _tell(self, key: Key, values: Values) -> _Entity:
        """A value of None is unknown, and is not written."""
        self._told.setdefault(key, {}).update(values)
        if key not in self._live:
            self._live[key] = self._new_entity(key)
        return self._live[key]

    def _new_entity(self, key: Key) -> _Entity:
        digest = zlib.crc32(ascii(key).encode())
        index = _BUILDING_INDEXES.get(key[-1]) if key[0] in fields.BUILDINGS.values() else None
        if index is None:
            free = _WARD_INDEXES if key[0] in fields.WARDS.values() else _OTHER_INDEXES
            tried = (free[(digest + n) % len(free)] for n in range(len(free)))
            index = next(each for each in tried if each not in self._indexes)
        self._indexes.add(index)
        return _Entity(index, digest >> (32 - HANDLE_SERIAL_BITS))

    def _events(self, is_keyframe: bool) -> list[EntityRow]:
        events: list[EntityRow] = []
        for key, entity in list(self._live.items()):
            known, is_told, told = entity.values, key in self._told, self._told.get(key, {})
            if told == entity.told and not (is_keyframe or key in self._gone):
                continue
            entity.told = told
            new = {n: each for n, each in told.items() if each is not None and known.get(n) != each}
            known |= new
            changes: list[tuple[Change, Values]] = []
            if key in self._gone:
                self._indexes.remove(self._live.pop(key).index)
                changes += [] if is_keyframe else [(Change.DELETED, {})]
            elif is_keyframe or entity.is_new:
                changes += [(Change.CREATED, dict(known))] + [(Change.LEFT, {})] * (not is_told)
            elif new or is_told != entity.is_in_view:
                changes.append((Change.UPDATED if is_told else Change.LEFT, new))
            entity.is_new, entity.is_in_view = False, is_told
            events += (EntityRow(c, entity.index, entity.serial, key[0], v) for c, v in changes)
        return sorted(events, key=lambda event: event.entity)


@cache
def unit_of(building: str) -> str:
    """A building's name in the combat log and on the minimap, from its entity's."""
    guys, kind, *rest = building.removeprefix("dota_").split("_")
    if kind == "rax":
        return f"npc_dota_{guys}guys_{rest[0]}_rax_{rest[1]}"
    return f"npc_dota_{guys}_tower4" if kind == "tower4" else f"npc_{building}"


def _as_in_a_replay(abilities: tuple[Usable | None, ...]) -> list[Usable | None]:
    """Posts list a hero's abilities with no holes, and mark the ultimate in place of its index."""
    listed = list(abilities)
    if listed:
        at = next((at for at, each in enumerate(listed) if each and each.ultimate), None)
        listed.insert(ULTIMATE, None if at is None else listed.pop(at))
    return listed


def _read(struct: object, keys: Mapping[str, str]) -> Values:
    return {name: getattr(struct, key) for name, key in keys.items()}


def _array(name: str, elements: Iterable[Any]) -> Values:
    return {f"{name}.{at:04}": each for at, each in enumerate(elements)}


def _time_after(raw_s: float, left_s: float | None) -> float | None:
    """When a countdown ends. One that is not running gives 0, as in a replay."""
    return None if left_s is None else raw_s + left_s if left_s > 0 else 0

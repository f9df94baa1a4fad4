"""The bodies that a spectator's client would post of a stored match: the translator's reverse."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any

import msgspec
import numpy as np

from gem_stream.events.batch import Batch, Record
from gem_stream.events.event_types import CombatEntry, Message
from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE, Player
from gem_stream.events.header_and_end import Header
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import Selection
from gem_stream.game.details import DETAILS
from gem_stream.game.entity import Entity, PlayerState
from gem_stream.game.figures import figures
from gem_stream.game.keeper import GameKeeper
from gem_stream.game.lookups import DEATHS, HEROES, ITEMS
from gem_stream.game.view import Game
from gem_stream.gsi import fields, happenings
from gem_stream.gsi.entities import unit_of
from gem_stream.gsi.posts import (
    ABILITY_KEYS,
    BAN_KEYS,
    BUILDING_KEYS,
    ITEM_KEYS,
    MAP_CENTRE,
    PICK_KEYS,
    SIDES,
    STATE_PREFIX,
    ULTIMATE,
    GameState,
)
from gem_stream.heroes import NPC_PREFIX, hero_name
from gem_stream.wire.ids import TICKS_PER_SECOND

Json = dict[str, Any]

_CAPTAINS_MODE = 2
_REPEATED_S = 30  # for which the client posts an event
_SIDE_OF_TEAM: dict[int | None, str] = {team: side for side, team in SIDES.items()}
_UNIT_OF_WARD = {kind: unit for unit, kind in fields.WARDS.items()}
_PLAYER_FIGURES = fields.PLAYER_BY_ROW | fields.PLAYER_BY_PLACE[True]
_PLAYER_FIGURES["hero_damage"] = _PLAYER_FIGURES.pop("m_flHeroDamage")  # a build may have m_i
_PLAYER_FIGURES["tower_damage"] = _PLAYER_FIGURES.pop("m_flTowerDamage")
_HERO_FIGURES = fields.HERO_BY_ROW | fields.HERO_BY_PLACE
_PLAYERS_NAMED = {"HERO_KILL": 2, "FIRSTBLOOD": 2, "GLYPH_USED": 0, "ROSHAN_KILL": 0}  # or else 1
_ABILITY_CLASSES = "*DOTA_Ability*", fields.ABILITY
_ABILITY_LISTS = "m_vecAbilities", fields.ABILITIES  # since patch 7.38, and before
_TALENTS = "special_bonus_", "attribute_bonus"
_DRAFT = fields.PICKS, fields.BANS, fields.ACTIVE_TEAM
SELECTION = Selection(
    combat="DEATH",
    messages=happenings.MESSAGE_TYPES,
    looks_up=(
        DEATHS,
        DETAILS,
        figures(*_PLAYER_FIGURES, *_HERO_FIGURES, fields.BUYBACK_TIME),
        *(
            Selection(classes, tuple(names), must_match=False)
            for classes, names in (
                (HEROES.classes, (*fields.OF_HERO, fields.RESPAWN_TIME, *_ABILITY_LISTS)),
                (ITEMS.classes, (*fields.OF_ITEM, fields.ITEMS)),
                (_ABILITY_CLASSES, fields.OF_ABILITY),
                (tuple(fields.BUILDINGS.values()), fields.OF_BUILDING),
                (tuple(fields.WARDS.values()), ()),
                ((fields.RULES, fields.SPECTATOR), (*_DRAFT, fields.WIN_CHANCE)),
            )
        ),
    ),
)


def bodies(records: Iterable[Record], began_at: int) -> Iterator[Json]:
    """A body for each second of the recording, up to the match's end. `began_at` is Unix time."""
    for record in records:
        if isinstance(record, Header):
            client = _Client(record, began_at)
        elif isinstance(record, Batch):
            yield from client.take(record)
            if record.facts.over:
                return


class _Client:
    def __init__(self, header: Header, began_at: int) -> None:
        self._header, self._began_at = header, began_at
        self._keeper = GameKeeper(header.schema)
        self._keeper.serve([SELECTION])
        self._scope = self._keeper.scope(SELECTION, [])
        self._narrow = Narrower(SELECTION, header.schema)
        self._first_tick: int | None = None
        self._second = -1  # of the recording: the last that has a body
        self._kills: dict[int, Counter[str]] = defaultdict(Counter)  # by the killer's slot
        self._events: list[Json] = []  # newest first
        self._cast_s: dict[int, float] = {}  # by an entity's index: when its cooldown last rose

    def take(self, batch: Batch) -> Iterator[Json]:
        self._keeper.apply(batch)
        batch = self._keeper.attach(self._narrow(batch), self._scope)
        ticks, is_over = batch.steps.net_tick, batch.facts.over
        self._first_tick = int(ticks[0]) if self._first_tick is None else self._first_tick
        seconds = np.maximum.accumulate((ticks - self._first_tick) // TICKS_PER_SECOND)
        due = set(np.flatnonzero(np.diff(seconds, prepend=self._second) > 0).tolist())
        self._second = max(self._second, int(seconds[-1]))
        happened = defaultdict(list)
        for death in batch.game.deaths():
            happened[death.game.step].append(death)
        for step, event in batch.events_by_step(("combat", "message")):
            happened[step].append(event)  # type: ignore[arg-type]
        casts, changes = defaultdict(list), batch.game.changes(fields.COOLDOWN)
        rises = changes.take(changes.after > changes.before)
        for step, index in zip(rises.step.tolist(), rises.index.tolist(), strict=True):
            casts[step].append(index)
        for step in [0] if is_over else sorted(due | happened.keys() | casts.keys()):
            game = batch.game.at(step)
            self._cast_s |= dict.fromkeys(casts[step], game.raw_s or 0)
            for each in happened[step]:
                self._note(each, game)
            if game.raw_s is not None and (step in due or is_over):
                yield self._body(game, int(seconds[step]), bool(batch.steps.paused[step]))

    def _note(self, happened: Any, game: Game) -> None:
        if isinstance(happened, CombatEntry | Message):
            if event := _event(happened, game):
                self._events.insert(0, {"game_time": math.floor(game.raw_s or 0), **event})
        elif (killer := happened.killer) and (victim := happened.victim):
            self._kills[killer.slot][f"victimid_{victim.slot}"] += killer.team != victim.team

    def _body(self, game: Game, second: int, is_paused: bool) -> Json:
        raw_s = game.raw_s or 0
        self._events = [each for each in self._events if each["game_time"] > raw_s - _REPEATED_S]
        provider: Json = {"name": "Dota 2", "appid": 570, "timestamp": self._began_at + second}
        league, scores = _league(game)
        buildings, minimap = _units(game)
        body: Json = {
            "provider": provider | ({"simulated": True} if self._header.simulated else {}),
            "map": {"name": self._header.map, "paused": is_paused, **_map(game), **scores},
            "league": league,
            "draft": _draft(game),
            "buildings": buildings,
            "minimap": minimap,
            "events": list(self._events),
        }
        steam_ids = _first(game, fields.RESOURCE)
        for player, state in zip(game.facts.players, game.players, strict=True):
            steam_id = steam_ids and steam_ids.get(fields.STEAM_ID.format(player.row))
            own = {"steamid": str(steam_id or 0), "kill_list": dict(+self._kills[player.slot])}
            sections = {"player": _player(state) | own, **_hero(player, state, game, self._cast_s)}
            for name, section in sections.items():
                team = body.setdefault(name, {}).setdefault(f"team{player.team}", {})
                team[f"player{player.slot}"] = section
        return body


def _first(game: Game, class_name: str) -> Entity | None:
    return next(iter(game.entities(class_name)), None)


def _read(source: Entity | PlayerState, keys: Mapping[str, str]) -> Json:
    """The values by their keys in a post, as whole numbers. A cooldown is rounded up."""
    found = ((key, source.get(name)) for name, key in keys.items())
    known = ((key, value) for key, value in found if value is not None and math.isfinite(value))
    return {key: math.ceil(value) if key == "cooldown" else int(value) for key, value in known}


def _place(entity: Entity) -> Json:
    x, y = entity.x, entity.y
    if x is None or y is None:
        return {}
    return {"xpos": round(x) - MAP_CENTRE, "ypos": round(y) - MAP_CENTRE}


def _map(game: Game) -> Json:
    facts, raw_s = game.facts, game.raw_s or 0
    zero_s = facts.expected_horn_s if facts.horn_s is None else facts.horn_s
    state = GameState.HERO_SELECTION if zero_s is None else GameState.PRE_GAME
    if facts.over or facts.horn_s is not None:
        state = GameState.POST_GAME if facts.over else GameState.GAME_IN_PROGRESS
    spectator = _first(game, fields.SPECTATOR)
    chance = spectator.get(fields.WIN_CHANCE) if spectator else None
    return {
        "matchid": str(facts.match_id or 0),
        "game_time": math.floor(raw_s),
        "clock_time": 0 if zero_s is None else int(round(raw_s - zero_s, 3)),
        "game_state": STATE_PREFIX + state.name,
        "win_team": _SIDE_OF_TEAM.get(facts.winner, "none"),
        **({} if chance is None else {"radiant_win_chance": round(100 * chance)}),
    }


def _league(game: Game) -> tuple[Json, Json]:
    """The section `league`, and the scores for `map`."""
    rules, scores = _first(game, fields.RULES), Json()
    league = _read(rules, {fields.LEAGUE: "league_id"}) if rules else {}
    for team in game.entities(fields.TEAM):
        if side := _SIDE_OF_TEAM.get(team.team):
            scores |= _read(team, {fields.SCORE: f"{side}_score"})
            if (name := team.get(fields.TEAM_NAME)) and not name.startswith("#"):
                league[side] = {"name": name, **_read(team, {fields.TEAM_ID: "team_id"})}
    return league, scores


def _draft(game: Game) -> Json:
    rules = _first(game, fields.RULES)
    if not rules or game.facts.game_mode not in (_CAPTAINS_MODE, None):
        return {}
    draft: Json = {"activeteam": rules.get(fields.ACTIVE_TEAM) or 0, "team2": {}, "team3": {}}
    for array, keys in (fields.PICKS, PICK_KEYS), (fields.BANS, BAN_KEYS):
        ids = iter(rules.array(array))
        for team in draft["team2"], draft["team3"]:
            for key in keys:
                team[key] = hero_id = max(next(ids, 0) or 0, 0)
                team[key.replace("_id", "_class")] = hero_name(hero_id).removeprefix(NPC_PREFIX)
    return draft


def _units(game: Game) -> tuple[Json, Json]:
    """The sections `buildings` and `minimap`."""
    buildings: Json = {side: {} for side in SIDES}
    icons = []
    for entity in game.entities(*fields.BUILDINGS.values(), *fields.WARDS.values()):
        name, team, unit = entity.name or "", entity.team, _UNIT_OF_WARD.get(entity.class_name)
        if entity.is_alive is not False and team in (RADIANT, DIRE):
            if name in BUILDING_KEYS[team]:
                buildings[_SIDE_OF_TEAM[team]][name] = _read(entity, fields.OF_BUILDING)
                unit = unit_of(name)
            icons += [{**_place(entity), "team": team, "unitname": unit}] if unit else []
    return buildings, {f"o{number}": icon for number, icon in enumerate(icons)}


def _player(state: PlayerState) -> Json:
    figures = _read(state, _PLAYER_FIGURES)
    if {"gold_reliable", "gold_unreliable"} <= figures.keys():
        figures["gold"] = figures["gold_reliable"] + figures["gold_unreliable"]
    who = {"name": state.name or "", "team_name": state.side, "team_slot": state.slot % TEAM_SIZE}
    return who | figures


def _hero(player: Player, state: PlayerState, game: Game, cast_s: Mapping[int, float]) -> Json:
    """The player's part of the sections `hero`, `items` and `abilities`."""
    hero: Json = {"id": player.hero_id or 0}
    if not (entity := state.entity):
        return {"hero": hero, "items": {}, "abilities": {}}
    hero |= {"name": player.hero, "alive": entity.is_alive is not False, **_place(entity)}
    hero |= _read(entity, fields.OF_HERO) | _read(state, _HERO_FIGURES)
    for key, until_s in (
        ("buyback_cooldown", state.get(fields.BUYBACK_TIME)),
        ("respawn_seconds", entity.get(fields.RESPAWN_TIME)),
    ):
        if until_s is not None and math.isfinite(until_s):
            hero[key] = max(math.ceil(until_s - (game.raw_s or 0)), 0)

    def held(keys: Mapping[str, str], *arrays: str) -> list[Json | None]:
        entities = (game.by_handle(each) for array in arrays for each in entity.array(array))
        return [_usable(e, keys, game.raw_s, cast_s) if e else None for e in entities]

    items = dict(zip(ITEM_KEYS, held(fields.OF_ITEM, fields.ITEMS), strict=False))
    listed = [each or {"name": ""} for each in held(fields.OF_ABILITY, *_ABILITY_LISTS)]
    # Posts list no talents. The ultimate is the last before them, or else at its usual place.
    spells = [*takewhile(lambda each: not each["name"].startswith(_TALENTS), listed)]
    last = min(len(spells) - 1, ULTIMATE)
    abilities = (each | {"ultimate": at == last} for at, each in enumerate(spells) if each["name"])
    return {
        "hero": hero,
        "items": {key: items.get(key) or {"name": "empty"} for key in ITEM_KEYS},
        "abilities": dict(zip(ABILITY_KEYS, abilities, strict=False)),
    }


def _usable(
    entity: Entity, keys: Mapping[str, str], now_s: float | None, cast_s: Mapping[int, float]
) -> Json:
    """The client counts a cooldown down, also one that a simulated match leaves at its length."""
    posted, left_s = _read(entity, keys), entity.get(fields.COOLDOWN)
    is_whole = posted.get("cooldown") and left_s == entity.get(fields.COOLDOWN_LENGTH)
    if is_whole and now_s and entity.index in cast_s:
        posted["cooldown"] = max(math.ceil(left_s - (now_s - cast_s[entity.index])), 1)
    return {"name": entity.name or "", **posted}


def _event(event: CombatEntry | Message, game: Game) -> Json | None:
    """The event as it is posted, if it is. Posts number players by slot, without coaches."""

    def slot_of(player_id: int) -> int:
        return player.slot if (player := game.player_with_id(player_id)) else -1

    if isinstance(event, CombatEntry):
        killer = game.source_of(event)
        by = {"killer_player_id": killer.slot if killer else -1}
        if event.target == happenings.ROSHAN:
            team = killer.team if killer else event.details.get("attacker_team")
            return {
                "event_type": "roshan_killed",
                "killed_by_team": _SIDE_OF_TEAM.get(team, ""),
            } | by
        side = _SIDE_OF_TEAM.get(event.details.get("target_team"), "")
        is_courier = event.target == happenings.COURIER
        return {"event_type": "courier_killed", "courier_team": side} | by if is_courier else None
    told = event.fields
    if event.type == "ChatMessage":
        who = {"player_id": slot_of(told["source_player_id"])}
        line = {
            "channel_type": told.get("channel_type", 0),
            "message": told.get("message_text", ""),
        }
        return {"event_type": "chat_message", **who, **line}
    kind = told["type"].removeprefix(happenings.NOTICE_PREFIX)
    if kind in happenings.AEGIS_NOTICES:
        event_type = "aegis_denied" if kind == "DENIED_AEGIS" else "aegis_picked_up"
        who = {"player_id": slot_of(told["playerid_1"])}
        return {"event_type": event_type, **who, "snatched": kind == "AEGIS_STOLEN"}
    data = {key: told[name] for name, key in happenings.NOTICE_KEYS.items() if name in told}
    for key in ("playerid1", "playerid2")[: _PLAYERS_NAMED.get(kind, 1)]:
        data[key] = slot_of(data[key])
    return {"event_type": "generic_event", "data": msgspec.json.encode(data).decode()}

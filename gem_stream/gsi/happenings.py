"""The combat entries and the messages that lie between two posts of a spectator's client."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from gem_stream.errors import UsageError
from gem_stream.events.combat import CombatType
from gem_stream.events.facts import Player
from gem_stream.gsi.posts import SIDES, Event, Post, Seat
from gem_stream.wire.messages import encode_message, id_of

Entry = dict[str, Any]
Notice = dict[str, Any]  # the fields of a ChatEvent

COMBAT_TYPES, MESSAGE_TYPES = ("DEATH",), ("ChatEvent", "ChatMessage")
NOTICE_PREFIX = "CHAT_MESSAGE_"
ROSHAN, TORMENTOR, COURIER = "npc_dota_roshan", "npc_dota_miniboss", "npc_dota_courier"
AEGIS_NOTICES = "AEGIS", "AEGIS_STOLEN", "DENIED_AEGIS"  # these come as events of their own too
NOTICE_KEYS = {  # by a ChatEvent's field: its key in a `generic_event`
    **{name: name for name in ("type", "value", "value2", "value3", "time")},
    **{f"playerid_{n}": f"playerid{n}" for n in range(1, 7)},
}
_NOBODY = -1


class Happenings:
    """An entry has only what the posts tell: never an attacker, an inflictor or a timestamp."""

    def __init__(self) -> None:
        self._seen = Counter[Event]()
        self._seats: dict[int, Seat] = {}  # by slot, as last posted
        self._roshan_state = ""

    def take(
        self, post: Post, roster: Sequence[Player], fallen: list[tuple[int, str]], is_keyframe: bool
    ) -> tuple[list[Entry], list[tuple[int, bytes]]]:
        """The entries and the messages since the post before.

        A keyframe has none, as what its post shows may have happened at any earlier time.
        """
        events, before = self._new_events(post), self._seats
        was_alive = self._roshan_state == "alive"
        self._seats = {seat.slot: seat for seat in post.seats}
        self._roshan_state = post.map.roshan_state
        if is_keyframe:
            return [], []
        players = {player.row: player for player in roster}
        notices = [notice for event in events if (notice := _notice(event))]
        entries = [
            *_hero_deaths(before, post.seats, players),
            *_building_deaths(fallen, notices, players),
            *_other_deaths(events, notices, players),
        ]
        if was_alive and self._roshan_state.startswith("respawn") and "events" not in post.sections:
            entries.append(_death(ROSHAN))
        lines = [_line(event) for event in events if event.event_type == "chat_message"]
        return entries, [*_encoded("ChatEvent", notices), *_encoded("ChatMessage", lines)]

    def _new_events(self, post: Post) -> list[Event]:
        """The events that no earlier post had. The client repeats each for some 30 s."""
        counts = Counter(post.events)
        new = counts - self._seen
        self._seen.update(new)
        return list(new.elements())


def _death(target: str, killer: Player | None = None, **details: Any) -> Entry:
    if killer:
        details |= {"damage_source": killer.hero, "attacker_team": killer.team}
    known = {name: value for name, value in details.items() if value is not None}
    return {"type": CombatType.DEATH, "target": target, **known}


def _hero_deaths(
    before: Mapping[int, Seat], seats: list[Seat], players: Mapping[int, Player]
) -> Iterator[Entry]:
    """A death is a rise of `deaths`. Its killer is whose `kill_list` rose for that victim."""
    pairs = [(before[seat.slot].player, seat) for seat in seats if seat.slot in before]
    victims = [now for was, now in pairs if _rise(was.deaths, now.player.deaths) > 0]
    killers: dict[int, Player] = {}  # by the victim's row
    for victim in victims:
        key = f"victimid_{victim.row}"
        for was, now in pairs:
            if now.player.kill_list.get(key, 0) > was.kill_list.get(key, 0):
                killers[victim.row] = players[now.row]
    assists = {now.row: _rise(was.assists, now.player.assists) for was, now in pairs}
    for victim in victims:
        if hero := players[victim.row].hero:
            killer = killers.get(victim.row)
            of_side = [killers.get(each.row) for each in victims if each.team == victim.team]
            enemies = [players[row] for row in assists if players[row].team != victim.team]
            helpers = _helpers(enemies, assists, of_side)
            credited = None if helpers is None else [killer.row if killer else _NOBODY, *helpers]
            details = {"target_team": victim.team, "assist_players": credited}
            yield _death(hero, killer, is_target_hero=True, **details)


def _helpers(
    enemies: list[Player], assists: Mapping[int, float], killers: list[Player | None]
) -> list[int] | None:
    """Who helped in all of a side's deaths. None if somebody helped in only some of them."""
    helpers = [each for each in enemies if assists[each.row] > 0]
    is_clear = all(assists[each.row] == len(killers) - killers.count(each) for each in helpers)
    return [each.row for each in helpers] if is_clear else None


def _rise(was: float | None, now: float | None) -> float:
    return 0 if was is None or now is None else now - was


def _building_deaths(
    fallen: list[tuple[int, str]], notices: list[Notice], players: Mapping[int, Player]
) -> Iterator[Entry]:
    """A tower's notice names its killer but not the tower, so it serves if only one fell."""
    told = [each for each in notices if _kind(each) in ("TOWER_KILL", "TOWER_DENY")]
    is_clear = len(told) == sum("tower" in unit for _, unit in fallen) == 1
    for team, unit in fallen:
        killer = by_team = None
        if is_clear and "tower" in unit:
            killer = players.get(told[0].get("playerid_1", _NOBODY))
            enemy = next(each for each in SIDES.values() if each != team)
            by_team = team if _kind(told[0]) == "TOWER_DENY" else enemy
        yield _death(unit, killer, target_team=team, attacker_team=by_team)


def _other_deaths(
    events: list[Event], notices: list[Notice], players: Mapping[int, Player]
) -> Iterator[Entry]:
    for event in events:
        killer = players.get(event.killer_player_id)
        if event.event_type == "roshan_killed":
            yield _death(ROSHAN, killer, attacker_team=_team(event.killed_by_team))
        elif event.event_type == "courier_killed":
            yield _death(COURIER, killer, target_team=_team(event.courier_team))
    for notice in notices:
        if _kind(notice) == "MINIBOSS_KILL":
            killer = players.get(notice.get("playerid_1", _NOBODY))
            yield _death(TORMENTOR, killer, attacker_team=_team(notice.get("value", 0)))


def _team(told: str | int) -> int | None:
    return next((team for side, team in SIDES.items() if told in (side, team)), None)


def _kind(notice: Notice) -> str:
    return str(notice.get("type")).removeprefix(NOTICE_PREFIX)


def _notice(event: Event) -> Notice | None:
    if event.event_type in ("aegis_picked_up", "aegis_denied"):
        kind = AEGIS_NOTICES[2 if event.event_type == "aegis_denied" else event.snatched]
        return {"type": NOTICE_PREFIX + kind, "playerid_1": event.player_id}
    with suppress(msgspec.MsgspecError, RecursionError):
        data = msgspec.json.decode(event.data, type=dict[str, Any])
        told = {name: data.get(key) for name, key in NOTICE_KEYS.items()}
        notice = {name: each for name, each in told.items() if isinstance(each, str | int | float)}
        # Nothing shows that every rune is told of, and some would pass for all.
        is_wanted = _kind(notice) not in AEGIS_NOTICES and not _kind(notice).startswith("RUNE_")
        if event.event_type == "generic_event" and is_wanted:
            return notice
    return None


def _line(event: Event) -> dict[str, Any]:
    channel = {} if event.channel_type is None else {"channel_type": event.channel_type}
    return {"source_player_id": event.player_id, "message_text": event.message, **channel}


def _encoded(name: str, messages: list[dict[str, Any]]) -> Iterator[tuple[int, bytes]]:
    for each in messages:
        with suppress(UsageError):  # a notice of a type that we have no number for
            yield id_of(name), encode_message(id_of(name), each)

"""Creates the entities that every match has, and changes them in the game's own terms."""

import math
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

from gem_stream.heroes import hero_name
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import RESOURCE, RULES, TEAM_DATA, hero_class
from gem_stream.simulator.layout import Fields
from gem_stream.simulator.terms import DIRE, RADIANT
from gem_stream.simulator.terrain import FOUNTAINS
from gem_stream.simulator.writer import ENTITY_NAMES, TICKS_PER_PACKET, ReplayWriter
from gem_stream.wire.ids import TICKS_PER_SECOND

SPECTATORS = 1
CAPTAINS_MODE = 2
DEFAULT_HEROES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11)
DEFAULT_NAMES = tuple(f"Player {slot}" for slot in range(10))
PRE_GAME_S = 90
_BANS_A_SIDE, _NO_WINNER = 7, 5


class GameState(IntEnum):
    DRAFT = 2
    PRE_GAME = 4
    PLAYING = 5
    OVER = 6


def team_of(slot: int) -> int:
    return RADIANT if slot < 5 else DIRE


def position_fields(x: float, y: float) -> dict[str, Any]:
    """The fields that put a unit at a place: an even cell, and up to 256 units on top."""
    return {
        "CBodyComponent.m_cellX": int(x // 256) * 2,
        "CBodyComponent.m_cellY": int(y // 256) * 2,
        "CBodyComponent.m_vecX": x % 256,
        "CBodyComponent.m_vecY": y % 256,
    }


class Match:
    """Rules, players, team data and, unless `drafting`, ten heroes at their fountains in pre-game.

    Slots are 0 to 4 for Radiant and 5 to 9 for Dire. Of the fields that this class sets by itself,
    those that the schema lacks are left out; those that a caller names must exist.
    """

    def __init__(
        self,
        writer: ReplayWriter | None = None,
        hero_ids: Sequence[int] = DEFAULT_HEROES,
        *,
        drafting: bool = False,
        coach_row: int | None = None,
        match_id: int = 7_000_000_001,
        game_mode: int = CAPTAINS_MODE,
        names: Sequence[str | bytes] = DEFAULT_NAMES,
    ) -> None:
        self.writer = writer or ReplayWriter()
        self.hero_ids = list(hero_ids)
        self.heroes: dict[int, WrittenEntity] = {}
        self.rows = [slot + (coach_row is not None and slot >= coach_row) for slot in range(10)]
        self.horn_s: float | None = None  # in raw time
        assert self.writer.file_info is not None
        self.summary = self.writer.file_info.game.dota
        self.summary.match_id, self.summary.game_mode = match_id, game_mode
        self.rules, self.resource = self.only(RULES), self.only(RESOURCE)
        self.team_data = {team: self.only(name) for team, name in TEAM_DATA.items()}
        self._has_game_time = bool(self.rules.layout.find("m_pGameRules.m_fGameTime"))
        self._rules(m_unMatchID64=match_id, m_iGameMode=game_mode, m_nGameWinner=_NO_WINNER)
        self._rules(m_nGameState=GameState.DRAFT)
        self._seat_players(names, coach_row)
        if not drafting:
            self.pre_game()

    def set_rules(self, **fields: Any) -> None:
        self.writer.update(self.rules, _under("m_pGameRules", fields))

    def set_player(self, slot: int, **fields: Any) -> None:
        """Fields of the slot's row in `m_vecPlayerTeamData`."""
        self.writer.update(self.resource, _under(self._team_row(slot), fields))

    def set_ledger(self, slot: int, **fields: Any) -> None:
        row = f"m_vecDataTeam.{slot % 5:04}"
        self.writer.update(self.team_data[team_of(slot)], _under(row, fields))

    def move(self, slot: int, x: float, y: float) -> None:
        self.writer.update(self.heroes[slot], position_fields(x, y))

    def npc_name(self, slot: int) -> str:
        return hero_name(self.hero_ids[slot])

    def draft(self, is_pick: bool, team: int, hero_id: int, next_team: int) -> int:
        """Fill the side's next slot, which is returned. The active team moves on in that update."""
        taken = sum((s.is_pick, s.team) == (is_pick, team) for s in self.summary.picks_bans)
        slot = taken + (team == DIRE) * (5 if is_pick else _BANS_A_SIDE)
        array = "m_SelectedHeroes" if is_pick else "m_BannedHeroes"
        self.set_rules(**{f"{array}.{slot:04}": hero_id}, m_iActiveTeam=next_team)
        self.summary.picks_bans.add(is_pick=is_pick, team=team, hero_id=hero_id)
        return slot

    def pre_game(self) -> None:
        now = self.writer.raw_s
        self._rules(m_flPreGameStartTime=now, m_flStateTransitionTime=now + PRE_GAME_S)
        self._enter(GameState.PRE_GAME)
        for slot, hero_id in enumerate(self.hero_ids):
            hero = self.heroes[slot] = self.create_hero(slot, *FOUNTAINS[team_of(slot)])
            chosen = {"m_nSelectedHeroID": hero_id, "m_hSelectedHero": hero.handle, "m_iLevel": 1}
            self.writer.offer(self.resource, _under(self._team_row(slot), chosen))
            self.summary.players[slot].hero = self.npc_name(slot).encode()

    def create_hero(
        self, slot: int, x: float, y: float, copy_of: WrittenEntity | None = None
    ) -> WrittenEntity:
        """The slot's hero, or with `copy_of` an illusion: the same class and player id."""
        name = self.npc_name(slot)
        hero = self.create_unit(hero_class(name), name, team_of(slot), x, y)
        self.writer.offer(hero, {"m_iPlayerID": slot, "m_iCurrentLevel": 1})
        if copy_of:
            self.writer.offer(hero, {"m_hReplicatingOtherHeroModel": copy_of.handle})
        return hero

    def create_unit(
        self, class_name: str, name: str, team: int, x: float, y: float
    ) -> WrittenEntity:
        fields = {
            **self.name_fields(name),
            "m_iTeamNum": team,
            "m_flCreateTime": self.writer.raw_s,
            **position_fields(x, y),
        }
        return self.writer.create(class_name, self.writer.layout(class_name).known(fields))

    def name_fields(self, name: str) -> dict[str, int]:
        """The field that names an entity, in both of the spellings that builds give it."""
        row = self.writer.table(ENTITY_NAMES).index(name)
        return {"m_pEntity.m_nameStringableIndex": row, "m_pEntity.m_nameStringTableIndex": row}

    def horn(self) -> None:
        self.horn_s = self.writer.raw_s
        self._rules(m_flGameStartTime=self.horn_s)
        self._enter(GameState.PLAYING)

    def advance(self, ticks: int = TICKS_PER_PACKET) -> None:
        if self._has_game_time:
            self.set_rules(m_fGameTime=self.writer.raw_s)
        self.writer.advance(ticks)

    def run(self, seconds: float, ticks: int = TICKS_PER_PACKET) -> None:
        """Let time pass, with a packet every `ticks`."""
        for _ in range(math.ceil(round(seconds * TICKS_PER_SECOND) / ticks)):
            self.advance(ticks)

    def pause(self, seconds: float) -> None:
        """Ticks go on and raw time stands still; the pause ends in the next packet."""
        self._rules(m_bGamePaused=True, m_nPauseStartTick=self.writer.net_tick)
        for _ in range(round(seconds * TICKS_PER_SECOND) // TICKS_PER_PACKET):
            self.advance()
            self.writer.paused_ticks += TICKS_PER_PACKET
        total = self.writer.paused_ticks
        self._rules(m_bGamePaused=False, m_nPauseStartTick=0, m_nTotalPausedTicks=total)

    def end(self, winner: int = RADIANT) -> None:
        self._rules(m_nGameWinner=winner, m_flGameEndTime=self.writer.raw_s)
        self._enter(GameState.OVER)
        self.summary.winner = winner

    def save(self, path: str | Path) -> Path:
        self.advance()
        return self.writer.save(path)

    def only(self, class_name: str) -> WrittenEntity:
        """The class's one entity. It is created unless a template has it already."""
        found = self.writer.entities.of_class(class_name)
        return found[0] if found else self.writer.create(class_name)

    def _rules(self, **fields: Any) -> None:
        self.writer.offer(self.rules, _under("m_pGameRules", fields))

    def _enter(self, state: GameState) -> None:
        self._rules(m_nGameState=int(state))
        self.writer.combat("GAME_STATE", value=int(state))

    def _team_row(self, slot: int) -> str:
        return f"m_vecPlayerTeamData.{self.rows[slot]:04}"

    def _blank_rows(self, entity: WrittenEntity, table: str, count: int) -> None:
        self.writer.update(entity, {table: count})
        for row in range(count):
            self.writer.update(entity, entity.layout.defaults(f"{table}.{row:04}"))

    def _seat_players(self, names: Sequence[str | bytes], coach_row: int | None) -> None:
        for team, data in self.team_data.items():
            self.writer.offer(data, {"m_iTeamNum": team})
            self._blank_rows(data, "m_vecDataTeam", 5)
        for table in ("m_vecPlayerData", "m_vecPlayerTeamData"):
            self._blank_rows(self.resource, table, 10 + (coach_row is not None))
        for slot, name in enumerate(names):
            self._seat(self.rows[slot], name, team_of(slot), slot % 5)
            encoded = name.encode() if isinstance(name, str) else name
            self.summary.players.add(name=encoded, team=team_of(slot))
        if coach_row is not None:
            self._seat(coach_row, "Coach", SPECTATORS, 0, m_eCoachTeam=RADIANT)

    def _seat(self, row: int, name: str | bytes, team: int, team_slot: int, **more: Any) -> None:
        player = {"m_bIsValid": True, "m_iszPlayerName": name, "m_iPlayerTeam": team, **more}
        place = {"m_iTeamSlot": team_slot, "m_nSelectedHeroID": -1}
        self.writer.offer(self.resource, _under(f"m_vecPlayerData.{row:04}", player))
        self.writer.offer(self.resource, _under(f"m_vecPlayerTeamData.{row:04}", place))


def _under(prefix: str, fields: Fields) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in fields.items()}

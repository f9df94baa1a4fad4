"""Who plays: two of a made-up league's three teams, and their players' accounts.

A coach has a row among the players, so a row is not a slot. Messages, controllers and items name a
player by row. A hero's `m_iPlayerID` is its slot and a controller names no hero, as gem-dota needs.
No real recording of ours has a coach, to show what the game sends there; gem-stream reads neither.
"""

from typing import ClassVar

from gem_stream.simulator.clubs import account_of, club_of, name_of
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import HANDLE, RULES_ROW, fields_of_type
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SIDES, SPAWN, TEAMS
from gem_stream.simulator.topic import Topic, Truth, player
from gem_stream.wire.ids import NULL_HANDLE

LEAGUE_ID = 99_001
_CONTROLLER, _TEAM = "CDOTAPlayerController", "CDOTATeam"
_STEAM_ID_OF_ACCOUNT_0 = 76_561_197_960_265_728


class Players(Topic):
    fields: ClassVar = {
        RULES_ROW: [Field("m_lobbyLeagueID", "LeagueID_t")],
        _CONTROLLER: [
            Field("m_iTeamNum", "uint8"),
            Field("m_nPlayerID", "PlayerID_t"),
            Field("m_hAssignedHero", HANDLE),
        ],
        _TEAM: [
            Field("m_iTeamNum", "uint8"),
            Field("m_szTeamname", "char[129]"),
            *fields_of_type("int32", "m_iHeroKills m_iTowerKills m_iBarracksKills"),
            Field("m_unTournamentTeamID", "uint32"),
            Field("m_szTag", "char[33]"),
        ],
    }

    def plan(self) -> None:
        if self.script.is_in_season:
            strengths = [club_of(self.script, team).strength for team in TEAMS]
            (self.script.winner,) = self.rng.choices(TEAMS, strengths)

    def write(self, stage: Stage) -> None:
        stage.set(stage.match.rules, {"m_pGameRules.m_lobbyLeagueID": LEAGUE_ID})
        teams = {each.fields.get("m_iTeamNum"): each for each in stage.existing(_TEAM)}
        for team in TEAMS:
            team_id, name, tag, *_ = club_of(self.script, team)
            entity = stage.teams[team] = teams.get(team) or stage.create(_TEAM, "team", team)
            stage.set(entity, {"m_unTournamentTeamID": team_id, "m_szTeamname": name})
            stage.set(entity, {"m_szTag": tag})
        recorded = {each.fields.get("m_nPlayerID"): each for each in stage.existing(_CONTROLLER)}
        for hero in self.script.heroes:
            controller = recorded.get(hero.slot) or stage.create(_CONTROLLER, "player", hero.team)
            self._seat(stage, hero, controller)
            stage.at(SPAWN, _own_hero, stage, hero)

    def _seat(self, stage: Stage, hero: Hero, controller: WrittenEntity) -> None:
        row = stage.player_id(hero)
        steam_id = _STEAM_ID_OF_ACCOUNT_0 + account_of(self.script, hero)
        stage.set(controller, {"m_nPlayerID": row, "m_iTeamNum": hero.team})
        # gem-dota takes a controller's id for a slot, and would give it a neighbour's hero.
        stage.set(controller, {"m_hAssignedHero": NULL_HANDLE})
        stage.controllers.append(controller)
        stage.set(stage.match.resource, {f"m_vecPlayerData.{row:04}.m_iPlayerSteamID": steam_id})
        stage.match.summary.players[hero.slot].steam_id = steam_id

    def add_truth(self, truth: Truth) -> None:
        script = self.script
        truth["tables"]["players"] = [
            {**player(hero), "team": hero.team, "hero_id": hero.hero_id}
            | {"name": name_of(script, hero), "account_id": account_of(script, hero)}
            | {"team_name": club_of(script, hero.team).name}
            | {"is_winner": hero.team == script.winner}
            for hero in script.heroes
        ]
        truth["match"] |= {"coach_row": script.coach_row, "league_id": LEAGUE_ID}
        for team, side in SIDES.items():
            club = club_of(script, team)
            truth["match"] |= {f"{side}_team": club.name, f"{side}_team_id": club.team_id}


def _own_hero(stage: Stage, hero: Hero) -> None:
    stage.set(stage.entity(hero), {"m_hOwnerEntity": stage.controllers[hero.slot].handle})

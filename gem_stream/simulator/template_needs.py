"""Refuses a template that lacks a class or field that the simulation sets."""

from pathlib import Path

from gem_stream.errors import SourceError
from gem_stream.simulator.game_schema import LANE_CREEP, NEUTRAL_CREEP, RESOURCE, RULES, TEAM_DATA
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.script.books import COLUMNS
from gem_stream.simulator.writer import ReplayWriter

_RULES = [
    "m_nGameState", "m_flGameStartTime", "m_bGamePaused", "m_iActiveTeam", "m_iStartingTeam",
    "m_BannedHeroes.0013", "m_SelectedHeroes.0009",
]  # fmt: skip
_PLAYER = ["m_nSelectedHeroID", "m_hSelectedHero", "m_iTeamSlot", "m_iKills", "m_iDeaths"]
_UNIT = [*position_fields(0, 0), "m_iHealth", "m_iMaxHealth", "m_lifeState", "m_flLastDamageTime"]
_LEDGER = [f"m_vecDataTeam.0000.{name}" for name in [*COLUMNS.values(), "m_iUnreliableGold"]]
_NEEDS = {
    RULES: [f"m_pGameRules.{name}" for name in _RULES],
    RESOURCE: [
        "m_vecPlayerData.0000.m_iPlayerTeam",
        *(f"m_vecPlayerTeamData.0000.{name}" for name in _PLAYER),
    ],
    **dict.fromkeys(TEAM_DATA.values(), _LEDGER),
    LANE_CREEP: _UNIT,
    NEUTRAL_CREEP: _UNIT,
}


def check_template(path: Path, writer: ReplayWriter, hero_classes: list[str]) -> None:
    needs = _NEEDS | {name: [*_UNIT, "m_iCurrentXP"] for name in hero_classes}
    for class_name, fields in needs.items():
        if class_name not in writer.class_ids:
            raise _refusal(path, f"the class {class_name}")
        for name in fields:
            if not writer.layout(class_name).find(name):
                raise _refusal(path, f"the field {name} of {class_name}")


def _refusal(path: Path, what: str) -> SourceError:
    return SourceError(
        f"the template {path} lacks {what}, which the simulation needs: use a recent replay"
    )

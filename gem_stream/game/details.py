"""Reads what every analysis says of its match: who played, the score and how long it took."""

from typing import Any

import msgspec

from gem_stream.events.batch import Batch
from gem_stream.events.facts import DIRE, RADIANT, SLOTS
from gem_stream.events.match import MatchDetails
from gem_stream.events.selection import Selection
from gem_stream.game.keeper import GameKeeper
from gem_stream.game.view import Game

_RULES, _TEAM, _PLAYERS = "CDOTAGamerulesProxy", "CDOTATeam", "CDOTA_PlayerResource"
_END, _LEAGUE = "m_pGameRules.m_flGameEndTime", "m_pGameRules.m_lobbyLeagueID"
_SCORE, _NAME, _ID = "m_iHeroKills", "m_szTeamname", "m_unTournamentTeamID"
_STEAM_IDS = "m_vecPlayerData.*.m_iPlayerSteamID", "m_iPlayerSteamIDs.*"  # the second is of 2015
_PERSON = 0x01100001  # the upper half of a person's Steam id; the lower is the account's

DETAILS = Selection(
    looks_up=Selection(
        (_RULES, _TEAM, _PLAYERS),
        (_END, _LEAGUE, _SCORE, _NAME, _ID, *_STEAM_IDS),
        must_match=False,
        positions=False,
    )
)


class DetailsReader:
    """Reads the details. Give it each batch, once a keeper that serves `DETAILS` has applied it."""

    def __init__(self, keeper: GameKeeper) -> None:
        self._keeper, self._scope = keeper, keeper.scope(DETAILS, [])
        self._game: Game | None = None
        self._at_end: MatchDetails | None = None

    def take(self, batch: Batch) -> None:
        self._game = self._keeper.attach(batch, self._scope).game
        if batch.facts.over and self._at_end is None:
            self._at_end = _read(self._game.at(0))

    def details(self) -> MatchDetails:
        """The latest details. Those at the match's end stand in for any that are deleted later."""
        now = _read(self._game) if self._game else MatchDetails()
        if self._at_end is None:
            return now
        later, at_end, unknown = map(msgspec.structs.astuple, (now, self._at_end, MatchDetails()))
        pairs = zip(later, at_end, unknown, strict=True)
        return MatchDetails(*(old if new == none else new for new, old, none in pairs))


def _read(game: Game) -> MatchDetails:
    found: dict[str, Any] = {}
    for entity in game.entities():
        if entity.class_name == _RULES:
            found["league_id"] = _positive(entity.get(_LEAGUE), int)
            end_s, horn_s = _positive(entity.get(_END), float), game.facts.horn_s
            if game.facts.over and end_s and horn_s is not None:
                found["duration_s"] = round(end_s - horn_s, 3)
        elif entity.class_name == _PLAYERS:
            by_row = dict(enumerate(entity.array(_STEAM_IDS[0]) or entity.array(_STEAM_IDS[1])))
            by_slot = {player.slot: by_row.get(player.row) for player in game.facts.players}
            found["account_ids"] = tuple(_account_id(by_slot.get(slot)) for slot in range(SLOTS))
        elif side := {RADIANT: "radiant", DIRE: "dire"}.get(entity.team or 0):
            score, name = entity.get(_SCORE), entity.get(_NAME)
            is_named = isinstance(name, str) and name and not name.startswith("#DOTA_")
            found[f"{side}_score"] = score if isinstance(score, int) else None
            found[f"{side}_team"] = name if is_named else None
            found[f"{side}_team_id"] = _positive(entity.get(_ID), int)
    return MatchDetails(**found)


def _account_id(steam_id: Any) -> int | None:
    kind, account_id = divmod(_positive(steam_id, int) or 0, 1 << 32)
    return account_id if kind == _PERSON else None


def _positive(value: Any, kind: type) -> Any:
    """The value if it is above 0, which stands for none, and still of the expected type."""
    return value if isinstance(value, kind) and 0 < value < 1 << 64 else None  # type: ignore[operator]

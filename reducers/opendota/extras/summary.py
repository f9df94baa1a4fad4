"""Valve's two post-game messages, from which OpenDota has what its parser does not give."""

import json
from typing import Any

import gem_stream as gs

_DETAILS, _METADATA = "MatchDetails", "MatchMetadata"

Texts = dict[str, str]  # by message: JSON, which a checkpoint keeps as it is


class SummaryResult(gs.Result, frozen=True, kw_only=True):
    details: dict[str, Any]  # by Valve's names; empty until it comes
    builds: dict[str, list[int]]  # by `player_slot` as text: abilities' ids, in learning order


class Summary(gs.Reducer[Texts, SummaryResult]):
    selection = gs.Selection(messages=(_DETAILS, _METADATA), is_optional=True)

    def start(self) -> Texts:
        return {}

    def on_message(self, texts: Texts, message: gs.Message) -> None:
        kept = message.fields if message.type == _DETAILS else _builds(message)
        texts.setdefault(message.type, json.dumps(kept, default=dict))

    def result(self, texts: Texts, match: gs.Match) -> SummaryResult:
        details, builds = (json.loads(texts.get(name, "{}")) for name in (_DETAILS, _METADATA))
        return SummaryResult(match=match, details=details, builds=builds)


def _builds(metadata: gs.Message) -> dict[int, Any]:
    teams = metadata.fields.get("metadata", {}).get("teams", ())
    players = (player for team in teams for player in team.get("players", ()))
    return {each.get("player_slot", 0): each.get("ability_upgrades", ()) for each in players}

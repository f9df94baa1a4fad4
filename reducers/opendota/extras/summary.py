"""Valve's two post-game messages, from which OpenDota has what its parser does not give."""

import json
from typing import Any

import gem_stream as gs

DETAILS, METADATA = "MatchDetails", "MatchMetadata"


class Summary(gs.Reducer):
    """As JSON: the details by Valve's names, and of the metadata the skill builds."""

    selection = gs.Selection(messages=(DETAILS, METADATA))
    tables = {"summaries": gs.Rows({"message": str, "json": str}, "message", needs=())}

    def on_message(self, state: gs.State, message: gs.Message) -> None:
        if message.type not in state.summaries:
            kept = message.fields if message.type == DETAILS else _builds(message)
            state.summaries.add(message=message.type, json=json.dumps(kept, default=dict))


def _builds(metadata: gs.Message) -> dict[int, Any]:
    """By `player_slot`: the abilities' ids, in the order of their learning."""
    teams = metadata.fields.get("metadata", {}).get("teams", ())
    players = (player for team in teams for player in team.get("players", ()))
    return {each.get("player_slot", 0): each.get("ability_upgrades", ()) for each in players}

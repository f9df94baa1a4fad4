"""The two sides, and the players' slots."""

import gem_stream as gs

RADIANT, DIRE = 2, 3
SIDES = "radiant", "dire"
TEAM_SIZE, SLOTS = 5, 10


def check_team(team: int) -> None:
    if team not in (RADIANT, DIRE):
        raise gs.UsageError(f"a team is {RADIANT} (Radiant) or {DIRE} (Dire), not {team!r}")

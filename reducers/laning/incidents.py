"""Heroes' deaths and teleport casts, each tied to its player when it happens."""

import gem_stream as gs

from ..constants import SIDE_OF_TEAM

DEATH, TELEPORT = "death", "teleport"


class Incidents(gs.Reducer):
    """Up to `until_s`: deaths from the start, and casts of a scroll from the horn."""

    selection = gs.Selection(combat="ITEM", inflictor="item_tpscroll", looks_up=gs.PLAYERS)
    ends_with_match = True
    tables = {
        "incidents": gs.Rows(
            {
                "time_s": gs.GameTime,
                "kind": str,
                "hero": str,
                "side": str,
                "slots": list[int],  # whose it may be
                "by": str,
                "by_slot": int,
            },
            needs=(),
        )
    }

    class State(gs.State):
        is_done: bool = False

    def __init__(self, until_s: int) -> None:
        self.until_s = until_s

    def fold(self, state: State, batch: gs.Batch) -> None:
        is_late = batch.time_s.round(3) > self.until_s  # the horn is only a float32
        state.is_done = bool(is_late.any())
        if stop := int(is_late.argmax()) if state.is_done else len(batch):
            super().fold(state, batch.cut(0, stop))

    def is_done(self, state: State) -> bool:
        return state.is_done

    def on_death(self, state: State, death: gs.Death) -> None:
        victim, killer = death.victim, death.killer
        state.incidents.add(
            time_s=death,
            kind=DEATH,
            hero=death.entry.target,
            side=SIDE_OF_TEAM.get(
                victim.team if victim else death.entry.details.get("target_team")
            ),
            slots=[victim.slot] if victim else [],
            by=death.killer_name,
            by_slot=killer.slot if killer else None,
        )

    def on_combat(self, state: State, cast: gs.CombatEntry, game: gs.Game) -> None:
        team = cast.details.get("attacker_team")
        players = game.players_of_hero(cast.attacker, team)
        is_played = cast.time_s is not None and round(cast.time_s, 3) >= 0
        if players and is_played and not cast.is_attacker_illusion:
            living = [each for each in players if len(players) > 1 and each.is_alive]
            slots, side = [each.slot for each in living or players], SIDE_OF_TEAM.get(team)
            state.incidents.add(
                time_s=game, kind=TELEPORT, hero=cast.attacker, side=side, slots=slots
            )

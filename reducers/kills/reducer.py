"""Each death that the scoreboard counts, what it cost, and each buyback."""

from msgspec.structs import astuple

import gem_stream as gs

from ..constants import UNKNOWN_NAME
from .records import Buyback, Fall, FirstBlood, Rise, buyback_of, credit, fall_of, mark_first_blood
from .tables import BUYBACKS, KILLS

_LOST, _SPENT = "gold_lost_to_death", "gold_spent_on_buybacks"
_LIFE, _ALIVE = "m_lifeState", 0


class Kills(gs.Reducer):
    """Who died, to whom, where and at what cost, and who bought back.

    Its major moments are first_blood and buyback. Each other death is a normal moment, kill, of the
    side that gains by it. `gs.charts.death_map` draws where a side's heroes died.
    """

    selection = gs.Selection(
        gs.HEROES.classes,
        _LIFE,
        combat="BUYBACK",
        messages="ChatEvent",
        figures=("kills", _LOST, _SPENT),
        looks_up=gs.figures("net_worth"),
        must_match=False,
    )
    ends_with_match = True
    view = ".views:KillsView"
    tables = {"kills": KILLS, "buybacks": BUYBACKS}

    class State(gs.State):
        falls: dict[int, Fall] = {}  # by slot: the latest
        dead: dict[int, tuple[int, float | None]] = {}  # by slot: the kill's number and raw time
        bought: list[Buyback] = []
        first_blood: FirstBlood | None = None
        rises: list[Rise] = []
        unclaimed: list[int] = []  # the numbers of the latest deaths that no player dealt

    def on_death(self, state: State, death: gs.Death, game: gs.Game) -> None:
        victim, killer, entry = death.victim, death.killer, death.entry
        # An entry that names no attacker is not the game's own, and may not know of the assists.
        ids = entry.details.get("assist_players", () if entry.attacker else None)
        helpers = {
            each.slot for each in map(game.player_with_id, ids or ()) if each and each != killer
        }
        number = state.kills.add(
            time_s=game,
            victim_slot=victim,
            victim=entry.target,
            killer_slot=killer,
            killer=death.killer_name,
            attacker=entry.attacker,
            inflictor=None if entry.inflictor == UNKNOWN_NAME else entry.inflictor,
            assists=None if ids is None else sorted(helpers),
            is_attacker_illusion=entry.is_attacker_illusion if entry.attacker else None,
            timestamp=entry.details.get("timestamp"),
            credited_slot=killer if killer and victim and killer.team != victim.team else None,
        )
        state.unclaimed += [number] if victim and not killer else []
        credit(state.kills, state.unclaimed, state.rises, game)
        if victim:
            fall = fall_of(state.falls, victim, game)
            fall.number, state.dead[victim.slot] = number, (number, game.raw_s)
            state.kills.update(
                number=number,
                x=victim.x,
                y=victim.y,
                net_worth=victim.before["net_worth"],
                gold_lost=None if victim[_LOST] is None else fall.gold_lost,
                is_first_blood=None if victim["kills"] is None else False,
            )
            mark_first_blood(state.kills, state.first_blood, game)

    def on_entity(self, state: State, event: gs.EntityEvent, game: gs.Game) -> None:
        """A real hero lives again."""
        slot = next((each.slot for each in game.facts.players if each.entity == event.index), -1)
        is_alive = slot in state.dead and getattr(event, "fields", {}).get(_LIFE) == _ALIVE
        if is_alive and (player := game.player(slot)) and player.before.is_alive is False:
            _end_time_dead(state, slot, game)

    def on_figure(self, state: State, change: gs.FigureChange, game: gs.Game) -> None:
        if change.rise <= 0:
            return
        if change.name == _LOST:
            fall = fall_of(state.falls, change.player, game)
            fall.gold_lost += change.rise
            state.kills.update(number=fall.number, gold_lost=fall.gold_lost)
        elif change.name == _SPENT:
            buyback_of(state.bought, change.player, game).cost += change.rise
        else:
            player = change.player
            state.rises += [Rise(game.raw_s, player.slot, player.side)] * min(change.rise, gs.SLOTS)
            credit(state.kills, state.unclaimed, state.rises, game)
            if not (state.first_blood or any(each.get("kills") for each in game.before.players)):
                state.first_blood = FirstBlood(game.raw_s, player.slot)
                mark_first_blood(state.kills, state.first_blood, game)

    def on_combat(self, state: State, buyback: gs.CombatEntry, game: gs.Game) -> None:
        buyer = game.player_with_id(buyback.value or 0)
        buyback_of(state.bought, buyer, game).timestamp = buyback.details.get("timestamp")

    def on_message(self, state: State, notice: gs.Message, game: gs.Game) -> None:
        fields = notice.fields
        if fields["type"] == "CHAT_MESSAGE_BUYBACK":
            if buyer := game.player_with_id(fields["playerid_1"]):
                buyback_of(state.bought, buyer, game)
        elif fields["type"] == "CHAT_MESSAGE_FIRSTBLOOD":
            killer, victim = (game.player_with_id(fields[f"playerid_{n}"]) for n in (1, 2))
            if killer:
                victim_slot = victim.slot if victim else None
                state.first_blood = FirstBlood(game.raw_s, killer.slot, victim_slot)
                mark_first_blood(state.kills, state.first_blood, game)

    def on_gap(self, state: State, gap: gs.Gap) -> None:
        state.dead.clear()

    def fold(self, state: State, batch: gs.Batch) -> None:
        """A hero that is dead when the match ends has been dead until then."""
        super().fold(state, batch)
        if batch.facts.over and self.ends_with_match:
            for player in batch.game.players:
                if player.slot in state.dead and player.is_alive is False:
                    _end_time_dead(state, player.slot, batch.game)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        buybacks = state.buybacks.empty()
        for raw_s, slot, cost, timestamp in map(astuple, state.bought):
            buybacks.add(time_s=raw_s, slot=slot, cost=cost or None, timestamp=timestamp)
        is_cost_missing = match.end and not all(each.cost for each in state.bought)
        warnings = ["a buyback's cost is null: the replay shows no gold spent on it"]
        tables = state.tables | {"buybacks": buybacks}
        return self.tabulate(match, tables, warnings if is_cost_missing else ())


def _end_time_dead(state: Kills.State, slot: int, game: gs.Game) -> None:
    number, since_s = state.dead.pop(slot)
    if game.raw_s is not None and since_s is not None:
        state.kills.update(number=number, dead_s=round(game.raw_s - since_s, 3))

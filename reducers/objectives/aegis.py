"""What became of each Aegis. The game announces who takes it, but not how it ends."""

from typing import NamedTuple

import gem_stream as gs

COLUMNS = {
    "time_s": gs.GameTime,
    "slot": gs.Slot,
    "fate": str,
    "end_s": gs.GameTime,
    "number": gs.RowNumber,
}
_TURBO, _LASTS_S, _LASTS_IN_TURBO_S = 23, 300, 240
_HAS_OWN_SECOND_LIFE = "npc_dota_hero_skeleton_king"


class Held(NamedTuple):
    number: int  # its row
    slot: int
    taken_s: float
    expires_s: float


def take(rows: gs.Rows, held: list[Held], player_id: int, how: str | None, game: gs.Game) -> None:
    player, is_denied = game.player_with_id(player_id), how == "denied"
    number = rows.add(time_s=game, slot=player, **{"fate": how, "end_s": game} if is_denied else {})
    if is_denied:
        return
    if not player or player.is_alive is None or game.raw_s is None:
        game.warn("the fate of an Aegis is null: the source does not show its holder")
    else:
        lasts_s = _LASTS_IN_TURBO_S if game.facts.game_mode == _TURBO else _LASTS_S
        held.append(Held(number, player.slot, game.raw_s, game.raw_s + lasts_s))


def settle(rows: gs.Rows, held: list[Held], game: gs.Game) -> None:
    """An Aegis is used when its holder falls. The life state shows that without a combat log."""
    lives = game.changes("m_lifeState")
    for aegis in held.copy():
        steps = lives.step[(lives.slot == aegis.slot) & (lives.before == 0) & (lives.after > 0)]
        falls = map(game.at, steps.tolist())
        fall = next(
            (at for at in falls if aegis.taken_s <= (at.raw_s or 0) < aegis.expires_s), None
        )
        if fall and fall.player(aegis.slot) in fall.players_of_hero(_HAS_OWN_SECOND_LIFE):
            game.warn("the fate of an Aegis is null: Wraith King may have used his own second life")
        elif fall:
            rows.update(number=aegis.number, fate="used", end_s=fall)
        elif (game.raw_s or 0) >= aegis.expires_s:
            rows.update(number=aegis.number, fate="expired", end_s=aegis.expires_s)
        else:
            continue
        held.remove(aegis)

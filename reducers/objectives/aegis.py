"""What became of each Aegis. The game announces who takes it, but not how it ends."""

from bisect import bisect
from typing import NamedTuple

import gem_stream as gs

ITEM = gs.Selection("CDOTA_Item_Aegis", fields=(), must_match=False, positions=False)
_TURBO, _LASTS_S, _LASTS_IN_TURBO_S = 23, 300, 240
_HAS_OWN_SECOND_LIFE = "npc_dota_hero_skeleton_king"
_EARLY_S = 1  # an item that goes this long before its time was used


class Held(NamedTuple):
    number: int  # its row
    slot: int
    taken_s: float
    expires_s: float
    handle: int | None  # its item's, if the source shows that


def take(rows: gs.Rows, held: list[Held], player_id: int, how: str | None, game: gs.Game) -> None:
    player, is_denied = game.player_with_id(player_id), how == "denied"
    number = rows.add(time_s=game, slot=player, **{"fate": how, "end_s": game} if is_denied else {})
    if is_denied:
        return
    if not player or player.is_alive is None or game.raw_s is None:
        game.warn("the fate of an Aegis is null: the source does not show its holder")
    else:
        lasts_s = _LASTS_IN_TURBO_S if game.facts.game_mode == _TURBO else _LASTS_S
        items = game.entities(*ITEM.classes)
        handle = items[0].handle if len(items) == 1 else None
        held.append(Held(number, player.slot, game.raw_s, game.raw_s + lasts_s, handle))


def cross_gap(held: list[Held], game: gs.Game) -> None:
    """Only an Aegis whose item is still there is known to be held after a gap."""
    for aegis in [each for each in held if not game.by_handle(each.handle)]:
        game.warn("the fate of an Aegis is null: it may have been used in a gap")
        held.remove(aegis)


def settle(rows: gs.Rows, held: list[Held], game: gs.Game) -> None:
    """Gives its fate to each Aegis that ended in this batch."""
    for aegis in held.copy():
        has_two_lives = game.player(aegis.slot) in game.players_of_hero(_HAS_OWN_SECOND_LIFE)
        use = _loss(aegis, game) if has_two_lives and aegis.handle else _fall(aegis, game)
        if use and has_two_lives and not aegis.handle:
            game.warn("the fate of an Aegis is null: Wraith King may have used his own second life")
        elif use:
            rows.update(number=aegis.number, fate="used", end_s=use)
        elif (game.raw_s or 0) >= aegis.expires_s:
            rows.update(number=aegis.number, fate="expired", end_s=aegis.expires_s)
        else:
            continue
        held.remove(aegis)


def _fall(aegis: Held, game: gs.Game) -> gs.Game | None:
    """The step at which its holder falls. The life state shows that without a combat log."""
    lives = game.changes("m_lifeState")
    steps = lives.step[(lives.slot == aegis.slot) & (lives.before == 0) & (lives.after > 0)]
    falls = map(game.at, steps.tolist())
    return next((at for at in falls if aegis.taken_s <= (at.raw_s or 0) < aegis.expires_s), None)


def _loss(aegis: Held, game: gs.Game) -> gs.Game | None:
    """The step at which its item goes, if that is before its time."""

    def is_gone(step: int) -> bool:
        then = game.at(step)
        return (then.raw_s or 0) > aegis.taken_s and not then.by_handle(aegis.handle)

    if not is_gone(game.step):
        return None
    loss = game.at(bisect(range(game.step), False, key=is_gone))
    return loss if (loss.raw_s or 0) < aegis.expires_s - _EARLY_S else None

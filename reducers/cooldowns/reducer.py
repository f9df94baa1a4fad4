"""Newer builds count a cooldown down in every packet. Older ones send the time at which it ends."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import gem_stream as gs

from ..constants import ABILITY_LISTS

_COOLDOWN, _LENGTH = "m_fCooldown", "m_flCooldownLength"
_ITEMS = "m_hItems"
_CLASSES = "*Ability*", "CDOTA_Item*", "CODTA_Item*"
_USABLES = gs.Selection(_CLASSES, (_COOLDOWN, _LENGTH), must_match=False, positions=False)
_HOLDERS = gs.Selection(
    gs.PLAYERS.classes, (_ITEMS, *ABILITY_LISTS), must_match=False, positions=False
)
_EARLIEST_CAST_S = 30  # on the raw clock, which starts before the draft
_COLUMNS = {
    "slot": gs.Slot,
    "name": str,
    "is_item": bool,
    "is_ultimate": bool,
    "start_s": gs.GameTime,
    "end_s": gs.GameTime,
    "number": gs.RowNumber,
    "is_start_exact": bool,
    "is_end_exact": bool,
}
_ABOUT = """A row for each stretch of time in which a real hero's spell or item was seen
to cool down.

slot, hero, side: who had it when the stretch began.
name, is_item: the spell or item.
is_ultimate: whether it is the hero's own ultimate, which is the sixth in its list of abilities, or
    in an old build the last of four. Null for a spell where the list has neither form, or the
    game's posts mark no ultimate.
start_s: when it began, or was first seen.
end_s: when it ended, or was last seen before a gap. A refresh ends it early, and so does the item's
    end. Null while it lasts.
is_start_exact: whether it was seen to begin. False if it was running when the source or a window
    started or a gap ended, and where packets are over 2 s apart.
is_end_exact: whether end_s is its true end. False where a gap cut it off, or it ended between
    packets that far apart. Null while it lasts.

Mana and silences do not count. The field m_fCooldown was an end time in 2015, and is the seconds
left since 2024 at the latest. The first value in a match shows which. Where the seconds left rise,
one row ends and the next begins.
"""
_FAR_APART = gs.Miss(
    "cooldowns are missing or start late: the replay's packets are far apart", gs.Causes.FAR_APART
)


class Running(NamedTuple):
    number: int  # its row
    handle: int
    until_s: float  # infinite while it is counted down


class Cooldowns(gs.Reducer):
    """When each real hero's spells and items were on cooldown."""

    selection = gs.Selection(looks_up=(_USABLES, _HOLDERS))
    ends_with_match = True
    view = ".views:CooldownsView"
    tables = {
        "cooldowns": gs.Rows(
            _COLUMNS, needs=(gs.Selection(_CLASSES, _COOLDOWN), _HOLDERS), about=_ABOUT
        )
    }

    class State(gs.State):
        is_end_time: bool | None = None  # what the field means, once a value has shown it
        running: dict[int, Running] = {}  # by the entity's index
        holders: dict[int, int] = {}  # by the entity's index: whose lists to search first
        ultimates: dict[str | None, str | None] = {}  # by hero

    def fold(self, state: State, batch: gs.Batch) -> None:
        game, first = batch.game, batch.game.at(0)
        followed: set[tuple[int, int]] = set()  # steps and indexes
        while batch.gap and state.running:
            _end(state, next(iter(state.running)), batch.gap.from_raw_s, is_seen=False)
        if batch.is_keyframe or any(each.kind == "roster" for each in batch.notices):
            for player in first.players:
                if player.entity and not state.ultimates.get(player.hero):
                    state.ultimates[player.hero] = _ultimate(player.entity, first)
            usables = first.entities(*_CLASSES)
            if state.is_end_time is None:
                state.is_end_time = _is_end_time(usables)
            for usable in usables:
                _follow(state, usable.index, first, was=_cooldown(usable.before))
            followed = {(0, usable.index) for usable in usables}
        changes = game.changes(_COOLDOWN)
        if state.is_end_time is None:
            changed = map(gs.Game.entity, map(game.at, changes.step), changes.index)
            state.is_end_time = _is_end_time(changed)
        if not state.is_end_time:  # a countdown's ticks are nearly all changes, and tell nothing
            changes = changes.take(~((changes.after > 0) & (changes.after < changes.before)))
        for step, index in zip(changes.step.tolist(), changes.index.tolist(), strict=True):
            if (step, index) not in followed:
                _follow(state, index, game.at(step))
        for index, running in [*state.running.items()]:
            if running.until_s <= (game.raw_s or 0):
                _end(state, index, running.until_s, is_seen=True)


def _follow(state: Cooldowns.State, index: int, game: gs.Game, was: float = 0) -> None:
    """Starts, moves or ends the row of an entity whose cooldown may have changed.

    `was` is its value before the step, where the entity is only listed and need not have changed.
    """
    if (now_s := game.raw_s) is None:
        return
    usable, running = game.entity(index), state.running.get(index)
    value = _cooldown(usable)
    until_s = value if state.is_end_time or not value else math.inf
    if running and usable and running.handle == usable.handle:
        is_counted_anew = not state.is_end_time and 0 < _cooldown(usable.before) < value
        if min(running.until_s, until_s) > now_s and not is_counted_anew:
            state.running[index] = running._replace(until_s=until_s)
            return
    if running:
        _end(state, index, now_s, is_seen=not game.follows_long_wait)
    if usable and until_s > now_s and (found := _holder(state, usable, game)):
        if game.before.raw_s is not None and game.follows_long_wait:
            game.warn(_FAR_APART)
        player, is_item = found
        ultimate = state.ultimates.get(player.hero)
        number = state.cooldowns.add(
            slot=player,
            name=usable.name,
            is_item=is_item,
            is_ultimate=False if is_item else ultimate and usable.name == ultimate,
            start_s=now_s,
            is_start_exact=value > was and not game.follows_long_wait,
        )
        state.running[index] = Running(number, usable.handle, until_s)


def _cooldown(usable: gs.Entity | None) -> float:
    """The field's value, or 0 for none. Old builds leave a value there that has no length."""
    value = usable.get(_COOLDOWN) if usable and usable.get(_LENGTH) != 0 else None
    return value if value and value > 0 else 0


def _is_end_time(usables: Iterable[gs.Entity | None]) -> bool | None:
    """The first cooldown shows what the field means: only an end time is far above its length."""
    for usable in usables:
        if usable and (value := _cooldown(usable)):
            return bool(value > (usable.get(_LENGTH) or math.inf) + _EARLIEST_CAST_S)
    return None


def _end(state: Cooldowns.State, index: int, latest_s: float | None, is_seen: bool) -> None:
    """A cooldown that ran until the time that it stated has an exact end, seen or not."""
    number, _, until_s = state.running.pop(index)
    end_s = latest_s and min(until_s, latest_s)
    state.cooldowns.update(number=number, end_s=end_s, is_end_exact=is_seen or end_s == until_s)


def _holder(
    state: Cooldowns.State, usable: gs.Entity, game: gs.Game
) -> tuple[gs.PlayerState, bool] | None:
    """The player whose real hero has it, and whether it is an item. None for any other unit's."""
    likely, is_item = state.holders.get(usable.index), (usable.name or "").startswith("item_")
    for player in sorted(game.players, key=lambda each: each.slot != likely):
        hero = player.entity
        if hero and usable.handle in (hero.array(_ITEMS) if is_item else _abilities(hero)):
            state.holders[usable.index] = player.slot
            return player, is_item
    return None


def _abilities(hero: gs.Entity) -> list[int | None]:
    return hero.array(ABILITY_LISTS[0]) or hero.array(ABILITY_LISTS[1])


def _ultimate(hero: gs.Entity, game: gs.Game) -> str | None:
    """The sixth ability, if talents follow it or none is listed, or the last of four with bonuses.

    It is read when the hero comes, as a cast may swap it for another.
    """
    names = [(each and each.name) or "" for each in map(game.by_handle, _abilities(hero))]
    bonuses = [
        at
        for at, name in enumerate(names)
        if name.startswith(("special_bonus_", "attribute_bonus"))
    ]
    if bonuses[:1] == [4]:
        return names[3] or None
    is_sixth = len(bonuses) > 1 and bonuses[0] > 5 if bonuses else len(names) > 5
    return names[5] or None if is_sixth else None

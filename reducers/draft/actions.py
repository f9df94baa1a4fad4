"""Follows the game's lists of picks and bans, and the players' own choices."""

from collections import Counter
from typing import Any

import msgspec
from msgspec.structs import replace

import gem_stream as gs

from ..constants import SAME_EVENT_S
from .teams import UNKNOWN_TEAM

RULES = "CDOTAGamerulesProxy"
ACTIVE_TEAM = "m_pGameRules.m_iActiveTeam"
# Where an action is found. The first three are the game rules' lists, in the order they are read.
BANS = "m_pGameRules.m_BannedHeroes.*"
ALL_PICK_BANS = "m_pGameRules.m_vecNewBannedHeroes.*"
PICKS = "m_pGameRules.m_SelectedHeroes.*"
PLAYERS = "the players' own choices"

CAPTAINS_MODE = 2
SIDED_MODES = CAPTAINS_MODE, None  # whose lists have Radiant first; None is an untold mode
_TEAM_SIZE = gs.SLOTS // 2
_MOST_SLOTS = 256
_MOST_HERO_ID = 1 << 16
_SWAP_S = 0.5  # the two halves of a swap may come in different packets


class Action(msgspec.Struct, frozen=True):
    tick: int
    slot_index: int
    is_pick: bool
    team: int
    hero_id: int
    was_seen: bool  # False if it was there already, at the start or after a gap
    source: str
    given_up_s: float | None = None  # the raw time from which no player has this choice
    raw_s: float | None = None
    taken_s: float | None = None


class DraftState(gs.State):
    actions: list[Action] = []
    has_begun: bool = False
    is_settled: bool = False
    turn_began_s: float | None = None  # in raw time
    empty_turn: tuple[int, float | None] | None = (
        None  # team and start of a turn that passed unused
    )


def take_lists(state: DraftState, batch: gs.Batch, step: int) -> None:
    """Notes what one step added to the lists, and whose turn it was."""
    game, tick = batch.game.at(step), int(batch.steps.tick[step])
    rules, raw_s = next(iter(game.entities(RULES)), None), game.raw_s
    if rules is None:
        return
    new = [
        (source, slot, hero_id)
        for source in (BANS, ALL_PICK_BANS, PICKS)
        for hero_id, slot in _new_in_list(state, source, rules.array(source)).items()
    ]
    # An update that fills a slot also names who acts next, so the actor is the team before.
    is_opening = step == 0 and batch.is_keyframe and not state.has_begun  # as a window's first is
    before = None if is_opening else rules.before
    actor, began_s = before.get(ACTIVE_TEAM) if before else None, state.turn_began_s
    has_passed = actor != rules.get(ACTIVE_TEAM)
    lasted_s = None if began_s is None or raw_s is None else raw_s - began_s
    is_fresh = lasted_s is not None and lasted_s <= SAME_EVENT_S
    if state.empty_turn and is_fresh and not has_passed:
        actor, began_s = state.empty_turn  # the turn passed a packet before its action came
    is_known = actor in (gs.RADIANT, gs.DIRE)
    is_alone = len({(source == PICKS, hero_id) for source, _, hero_id in new}) == 1
    for source, slot, hero_id in new:
        action = Action(tick, slot, source == PICKS, UNKNOWN_TEAM, hero_id, bool(before), source)
        if is_known and is_alone and source != ALL_PICK_BANS:
            taken_s = None if began_s is None or raw_s is None else round(raw_s - began_s, 3)
            action = replace(action, team=int(actor or 0), taken_s=taken_s)
        elif source == PICKS and game.facts.game_mode in SIDED_MODES:
            action = replace(action, team=gs.RADIANT if slot < _TEAM_SIZE else gs.DIRE)
        state.actions.append(replace(action, raw_s=raw_s))
    if new or has_passed or not before:
        is_unused = is_known and not new and not is_fresh
        state.empty_turn = (int(actor or 0), began_s) if is_unused else None
        state.turn_began_s = raw_s if before else None


def _new_in_list(state: DraftState, source: str, values: list[Any]) -> dict[int, int]:
    """Returns each new hero's slot. A hero that has left the list is dropped, unless all have."""
    slots: dict[int, int] = {}
    for slot, value in enumerate(values[:_MOST_SLOTS]):
        if isinstance(value, int | float) and 1 <= value < _MOST_HERO_ID:
            slots.setdefault(int(value), slot)
    if slots:
        state.actions = [a for a in state.actions if a.source != source or a.hero_id in slots]
    sources = (PICKS, PLAYERS) if source == PICKS else (source,)
    known = {a.hero_id for a in state.actions if a.source in sources and a.given_up_s is None}
    return {hero_id: slot for hero_id, slot in slots.items() if hero_id not in known}


def take_choices(state: DraftState, batch: gs.Batch) -> None:
    """Notes the players' own choices that no list has. A swap within a team is no new pick."""
    raw_s = batch.game.at(0).raw_s or 0.0
    unclaimed = _players_without_a_listed_pick(state.actions, batch.facts.players)
    heroes = {player.slot: player.hero_id for player in batch.facts.players}
    choices = [at for at, each in enumerate(state.actions) if each.source == PLAYERS]
    # Of equal choices, the one whose player still has the hero stands first.
    for at in sorted(choices, key=lambda at: not _is_kept(state.actions[at], heroes)):
        choice = state.actions[at]
        given_up_s = raw_s if choice.given_up_s is None else choice.given_up_s
        holders = (p for p in unclaimed if (p.team, p.hero_id) == (choice.team, choice.hero_id))
        if raw_s - given_up_s <= _SWAP_S and (holder := next(holders, None)):
            unclaimed.remove(holder)
            state.actions[at] = replace(choice, given_up_s=None)
        elif choice.slot_index in heroes:
            state.actions[at] = replace(choice, given_up_s=given_up_s)
    was_seen = state.has_begun and not batch.gap
    for player in unclaimed:
        what = int(batch.steps.tick[0]), player.slot, True, player.team, player.hero_id or 0
        state.actions.append(Action(*what, was_seen, PLAYERS, raw_s=batch.game.at(0).raw_s))


def _is_kept(choice: Action, heroes: dict[int, int | None]) -> bool:
    return heroes.get(choice.slot_index) == choice.hero_id


def _players_without_a_listed_pick(
    actions: list[Action], players: tuple[gs.Player, ...]
) -> list[gs.Player]:
    listed = [each for each in actions if each.source == PICKS]
    spare, counts = Counter(each.hero_id for each in listed), Counter(each.team for each in listed)
    found = []
    for player in players:
        if player.hero_id and counts[player.team] < _TEAM_SIZE:
            spare[player.hero_id] -= 1
            found += [player] if spare[player.hero_id] < 0 else []
    return found

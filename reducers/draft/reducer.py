"""Every pick and ban, in order."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from .._causes import why_unreadable
from .._numbers import number
from .._teams import DIRE, RADIANT, TEAM_SIZE

_RULES = "CDOTAGamerulesProxy"
_FIELDS = (
    "m_pGameRules.m_BannedHeroes.*",
    "m_pGameRules.m_vecNewBannedHeroes.*",
    "m_pGameRules.m_SelectedHeroes.*",
    "m_pGameRules.m_iActiveTeam",
)
_BANS, _TEAMLESS_BANS, _PICKS, _ACTIVE_TEAM = range(4)
_CAPTAINS_MODE = 2
_UNKNOWN_TEAM = 0
_MOST_SLOTS = 256
_MOST_HERO_ID = 1 << 16


class DraftEvent(msgspec.Struct, frozen=True):
    order: int  # from 0
    tick: int
    slot_index: int  # in the game's list of bans or picks; without such a list, the player's slot
    is_pick: bool
    team: int  # 0 if unknown
    hero_id: int
    hero_name: str  # "" if unknown


class DraftResult(gs.Result, frozen=True, kw_only=True):
    events: tuple[DraftEvent, ...]

    @property
    def picks(self) -> tuple[DraftEvent, ...]:
        return tuple(event for event in self.events if event.is_pick)

    @property
    def bans(self) -> tuple[DraftEvent, ...]:
        return tuple(event for event in self.events if not event.is_pick)

    def tables(self) -> dict[str, gs.Table]:
        return {"draft": gs.Table.of(DraftEvent, self.events)}

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import DraftView

        return [DraftView(self)]


class Action(msgspec.Struct, frozen=True):
    tick: int
    slot_index: int
    is_pick: bool
    team: int
    hero_id: int
    was_seen: bool  # False if it was there already, at the start or after a gap
    is_listed: bool  # in the game rules, where a pick can also come from a player's choice


class DraftState(msgspec.Struct):
    actions: list[Action]
    active_team: int = _UNKNOWN_TEAM
    has_begun: bool = False
    is_settled: bool = False


class Draft(gs.Reducer[DraftState, DraftResult]):
    """The picks and bans of any game mode."""

    selection = gs.Selection(_RULES, _FIELDS, must_match=False)

    def start(self) -> DraftState:
        return DraftState([])

    def fold(self, state: DraftState, batch: gs.Batch) -> None:
        if state.is_settled:
            return
        facts = batch.facts
        state.is_settled = facts.over or (facts.horn_s is not None and _has_heroes(facts))
        if state.is_settled:
            batch = batch.cut(0, 1)
        # A roster is new at a batch's first step: after that step's lists, and before the next's.
        updates = _find_updates(state, batch)
        _take_lists(state, batch, [each for each in updates if each[0] == 0])
        _take_roster(state, batch)
        _take_lists(state, batch, [each for each in updates if each[0] > 0])
        state.has_begun |= bool(facts.players)

    def is_done(self, state: DraftState) -> bool:
        return state.is_settled

    def result(self, state: DraftState, match: gs.Match) -> DraftResult:
        players = {player.hero_id: player for player in match.players}
        events = []
        for order, action in enumerate(state.actions):
            tick, slot_index, is_pick, team, hero_id, *_ = msgspec.structs.astuple(action)
            player = players.get(hero_id)
            name = (player and player.hero) or gs.hero_name(hero_id)
            team = team or (player.team if is_pick and player else _UNKNOWN_TEAM)
            events.append(DraftEvent(order, tick, slot_index, is_pick, team, hero_id, name))
        warnings = (*_losses(state, match), *_disagreements(state.actions, events, match))
        return DraftResult(match=match, warnings=warnings, events=tuple(events))


def _has_heroes(facts: gs.Facts) -> bool:
    return bool(facts.players) and all(player.hero_id for player in facts.players)


@gs.kernel
def _find_heroes(
    entities: gs.Entities,
    writes: gs.Writes,
    columns: NDArray[np.int16],
    active_team: int,
    found: NDArray[np.int64],
) -> tuple[int, int]:
    """Fills a row for each hero written to a list. Returns their count, and the active team."""
    count = 0
    for event in range(len(entities.step)):
        # An update that fills a slot also names who acts next, so the actor is the team before.
        is_seen = entities.change[event] == gs.Change.UPDATED
        actor = active_team = active_team if is_seen else _UNKNOWN_TEAM
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            column, value = columns[writes.field[write]], number(writes, write)
            slot = writes.element[write]
            if column == _ACTIVE_TEAM:
                active_team = int(value) if RADIANT <= value <= DIRE else _UNKNOWN_TEAM
            elif column >= 0 and 1 <= value < _MOST_HERO_ID and 0 <= slot < _MOST_SLOTS:
                row = found[count]
                row[0], row[1], row[2] = entities.step[event], column, slot
                row[3], row[4], row[5] = int(value), actor, is_seen
                count += 1
    return count, active_team


def _find_updates(state: DraftState, batch: gs.Batch) -> list[list[int]]:
    """Sorted rows of step, list, slot, hero id, acting team and whether the change was seen."""
    if not len(batch.entities.step):
        return []
    found, columns = np.empty((len(batch.writes.field), 6), np.int64), batch.schema.columns(_FIELDS)
    count, team = _find_heroes(batch.entities, batch.writes, columns, state.active_team, found)
    state.active_team = team
    return sorted(found[:count].tolist())


def _take_lists(state: DraftState, batch: gs.Batch, updates: list[list[int]]) -> None:
    for step, rows in groupby(updates, lambda row: row[0]):
        known = {(each.is_pick, each.hero_id) for each in state.actions}
        new: dict[tuple[bool, int], list[int]] = {}
        for row in rows:
            if (key := (row[1] == _PICKS, row[3])) not in known:
                new.setdefault(key, row)
        bans = {each.slot_index for each in state.actions if not each.is_pick}
        dire_bans_from = _first_dire_ban(bans | {row[2] for row in new.values() if row[1] == _BANS})
        for _, column, slot, hero_id, actor, was_seen in new.values():
            team = actor if len(new) == 1 and column != _TEAMLESS_BANS else _UNKNOWN_TEAM
            if not team and column != _TEAMLESS_BANS and batch.facts.game_mode == _CAPTAINS_MODE:
                is_dire = slot >= (TEAM_SIZE if column == _PICKS else dire_bans_from)
                team = DIRE if is_dire else RADIANT
            tick, is_pick = int(batch.steps.tick[step]), column == _PICKS
            state.actions.append(Action(tick, slot, is_pick, team, hero_id, bool(was_seen), True))


def _first_dire_ban(filled: set[int]) -> int:
    """Patches have had 7, 6 or 5 bans a side. Each side fills its slots in order, and in step."""

    def misfit(size: int) -> int:
        dire = sum(slot >= size for slot in filled)
        expected = {*range(len(filled) - dire), *range(size, size + min(dire, size))}
        return 2 * len(filled ^ expected) + abs(len(filled) - 2 * dire)

    return min((7, 6, 5), key=misfit)


def _take_roster(state: DraftState, batch: gs.Batch) -> None:
    """The players' own choices, where no list has them. A swap is no new pick."""
    picks = [each for each in state.actions if each.is_pick]
    spare = Counter(each.hero_id for each in picks)
    listed = Counter(each.team for each in picks if each.is_listed)
    was_seen = state.has_begun and not batch.gap
    for player in batch.facts.players:
        if player.hero_id and listed[player.team] < TEAM_SIZE:
            spare[player.hero_id] -= 1
            if spare[player.hero_id] < 0:
                pick = player.slot, True, player.team, player.hero_id
                state.actions.append(Action(int(batch.steps.tick[0]), *pick, was_seen, False))


def _losses(state: DraftState, match: gs.Match) -> Iterator[str]:
    if unseen := sum(not action.was_seen for action in state.actions):
        yield (
            f"{unseen} picks and bans were made before the replay starts or during a gap: their "
            "true order is unknown, and their tick is when they were first seen"
        )
    is_lacking = [name not in match.header.schema.ids_by_name for name in _FIELDS]
    is_captains_mode = match.facts.game_mode == _CAPTAINS_MODE
    if is_lacking[_BANS] and (is_captains_mode or is_lacking[_TEAMLESS_BANS]):
        yield "the draft may lack bans: this build has no m_BannedHeroes"
    if is_lacking[_PICKS] and is_captains_mode:
        yield "the draft's picks are in the players' order: this build has no m_SelectedHeroes"
    if state.is_settled:
        return
    if why := why_unreadable(match, (_RULES, "CDOTA_PlayerResource")):
        yield f"the draft may be incomplete: {why}"
    elif match.end and not _has_heroes(match.facts):
        yield "the draft may be incomplete: the replay stops before each player has a hero"


def _disagreements(
    actions: list[Action], events: list[DraftEvent], match: gs.Match
) -> Iterator[str]:
    """Holds the draft against the replay's closing summary, as far as the replay showed it."""
    summary = match.end.file_info.picks_bans if match.end and match.end.file_info else ()
    if not summary:
        return
    theirs = {(each.is_pick, each.hero_id): (at, each.team) for at, each in enumerate(summary)}
    ours = {(event.is_pick, event.hero_id): event for event in events}
    problems = [f"only the summary has {_name(*key)}" for key in theirs if key not in ours]
    problems += [f"the summary lacks {_name(*key)}" for key in ours if key not in theirs]
    shared = [(key, event) for key, event in ours.items() if key in theirs]
    problems += [
        f"{_name(*key)} is the other team's"
        for key, event in shared
        if {event.team, theirs[key][1]} == {RADIANT, DIRE}
    ]
    places = sorted((e.tick, theirs[key][0]) for key, e in shared if actions[e.order].is_listed)
    if places != sorted(places, key=lambda pair: pair[1]):
        problems.append("the order differs")
    if problems:
        yield f"the draft disagrees with the replay's closing summary: {'; '.join(problems)}"


def _name(is_pick: bool, hero_id: int) -> str:
    return f"the {'pick' if is_pick else 'ban'} of {gs.hero_name(hero_id) or f'hero {hero_id}'}"

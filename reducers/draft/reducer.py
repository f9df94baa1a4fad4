"""Every pick and ban, in order."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace

import gem_stream as gs

from .teams import UNKNOWN_TEAM, team_of_ban_slot, team_of_hero

_RULES = "CDOTAGamerulesProxy"
_ACTIVE_TEAM = "m_pGameRules.m_iActiveTeam"
# Where an action is found. The first three are the game rules' lists, in the order they are read.
_BANS = "m_pGameRules.m_BannedHeroes.*"
_ALL_PICK_BANS = "m_pGameRules.m_vecNewBannedHeroes.*"
_PICKS = "m_pGameRules.m_SelectedHeroes.*"
_PLAYERS = "the players' own choices"

_CAPTAINS_MODE = 2
_ALL_PICK_MODES = 1, 22, 23  # the last is Turbo
_TEAM_SIZE = gs.SLOTS // 2
_SIDES = {gs.RADIANT: "radiant", gs.DIRE: "dire"}
_MOST_SLOTS = 256
_MOST_HERO_ID = 1 << 16
_SWAP_S = 0.5  # the two halves of a swap may come in different packets


class DraftEvent(msgspec.Struct, frozen=True):
    order: int  # from 0
    tick: int
    slot_index: int  # in the game's list of bans or picks; without such a list, the player's slot
    is_pick: bool
    team: int  # 0 if unknown
    hero_id: int
    hero_name: str  # "" if unknown
    time_s: float | None = None  # None until the horn has sounded, and if it was not seen
    phase: int | None = None  # from 1: which run of bans, or of picks
    taken_s: float | None = None  # since the turn began
    slot: int | None = None  # who plays the pick
    hero: str | None = None
    side: str | None = None


class DraftResult(gs.Result, frozen=True, kw_only=True):
    events: tuple[DraftEvent, ...]

    @property
    def picks(self) -> tuple[DraftEvent, ...]:
        return tuple(event for event in self.events if event.is_pick)

    @property
    def bans(self) -> tuple[DraftEvent, ...]:
        return tuple(event for event in self.events if not event.is_pick)

    def tables(self) -> dict[str, gs.Table]:
        return {"draft": gs.Table.of(DraftEvent, self.events, key="order")}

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
    source: str
    given_up_s: float | None = None  # the raw time from which no player has this choice
    raw_s: float | None = None
    taken_s: float | None = None


class DraftState(msgspec.Struct):
    actions: list[Action]
    has_begun: bool = False
    is_settled: bool = False
    turn_began_s: float | None = None  # in raw time


class Draft(gs.Reducer[DraftState, DraftResult]):
    """The picks and bans of any game mode. One that is taken back is left out."""

    selection = gs.Selection(
        _RULES,
        (_BANS, _ALL_PICK_BANS, _PICKS, _ACTIVE_TEAM),
        must_match=False,
        looks_up=gs.Selection(),
    )
    state_version = 2

    def start(self) -> DraftState:
        return DraftState([])

    def fold(self, state: DraftState, batch: gs.Batch) -> None:
        if state.is_settled:
            return
        facts = batch.facts
        state.is_settled = facts.over or (facts.horn_s is not None and _has_heroes(facts))
        steps = set(batch.entities.step.tolist())
        # A roster is new at a batch's first step: after that step's lists, and before the next's.
        if 0 in steps:
            _take_lists(state, batch, 0)
        _take_choices(state, batch)
        for step in () if state.is_settled else sorted(steps - {0}):
            _take_lists(state, batch, step)
        state.has_begun |= bool(facts.players)

    def is_done(self, state: DraftState) -> bool:
        return state.is_settled

    def upgrade(self, saved: Any, version: int) -> gs.Refold:
        """Version 1 does not say which list had a ban, and keeps the picks that were given up."""
        actions = []
        for each in saved["actions"]:
            source = _PICKS if each["is_pick"] else _BANS if each["team"] else _ALL_PICK_BANS
            source = source if each.pop("is_listed") else _PLAYERS
            actions.append(Action(**each, source=source))
        return gs.Refold(DraftState(actions, saved["has_begun"], saved["is_settled"]))

    def result(self, state: DraftState, match: gs.Match) -> DraftResult:
        actions = _standing(state.actions, match)
        events = list(_events(actions, match))
        warnings = (
            *_losses(actions, state.is_settled, match),
            *_unknown_teams(actions, events, match),
            *_disagreements(actions, events, match),
        )
        return DraftResult(match=match, warnings=warnings, events=tuple(events))


def _has_heroes(facts: gs.Facts) -> bool:
    return bool(facts.players) and all(player.hero_id for player in facts.players)


def _take_lists(state: DraftState, batch: gs.Batch, step: int) -> None:
    game = batch.game.at(step)
    raw_s = game.raw_s
    for rules in game.entities(_RULES)[:1]:
        new = [
            (source, slot, hero_id)
            for source in (_BANS, _ALL_PICK_BANS, _PICKS)
            for hero_id, slot in _new_in_list(state, source, rules.array(source)).items()
        ]
        before = None if batch.is_keyframe and not step else rules.before
        # An update that fills a slot also names who acts next, so the actor is the team before.
        actor = before.get(_ACTIVE_TEAM) if before else None
        is_alone = len({(source == _PICKS, hero_id) for source, _, hero_id in new}) == 1
        for source, slot, hero_id in new:
            has_actor = is_alone and source != _ALL_PICK_BANS and actor in (gs.RADIANT, gs.DIRE)
            team = int(actor or 0) if has_actor else UNKNOWN_TEAM
            if not team and source == _PICKS and batch.facts.game_mode == _CAPTAINS_MODE:
                team = gs.RADIANT if slot < _TEAM_SIZE else gs.DIRE
            what = int(batch.steps.tick[step]), slot, source == _PICKS, team, hero_id
            began_s = state.turn_began_s if has_actor else None
            taken_s = None if began_s is None or raw_s is None else round(raw_s - began_s, 3)
            state.actions.append(Action(*what, before is not None, source, None, raw_s, taken_s))
        if new or not before or actor != rules.get(_ACTIVE_TEAM):
            state.turn_began_s = raw_s if before else None


def _new_in_list(state: DraftState, source: str, values: list[Any]) -> dict[int, int]:
    """Drops what has left the list, unless all of it was wiped. Returns each new hero's slot."""
    slots: dict[int, int] = {}
    for slot, value in enumerate(values[:_MOST_SLOTS]):
        if isinstance(value, int | float) and 1 <= value < _MOST_HERO_ID:
            slots.setdefault(int(value), slot)
    if slots:
        state.actions = [a for a in state.actions if a.source != source or a.hero_id in slots]
    sources = (_PICKS, _PLAYERS) if source == _PICKS else (source,)
    known = {a.hero_id for a in state.actions if a.source in sources and a.given_up_s is None}
    return {hero_id: slot for hero_id, slot in slots.items() if hero_id not in known}


def _take_choices(state: DraftState, batch: gs.Batch) -> None:
    """The players' own choices, where no list has them. A swap within a team is no new pick."""
    raw_s = batch.game.at(0).raw_s or 0.0
    unclaimed = _players_without_a_listed_pick(state.actions, batch.facts.players)
    heroes = {player.slot: player.hero_id for player in batch.facts.players}
    choices = [at for at, each in enumerate(state.actions) if each.source == _PLAYERS]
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
        state.actions.append(Action(*what, was_seen, _PLAYERS, raw_s=batch.game.at(0).raw_s))


def _is_kept(choice: Action, heroes: dict[int, int | None]) -> bool:
    return heroes.get(choice.slot_index) == choice.hero_id


def _players_without_a_listed_pick(
    actions: list[Action], players: tuple[gs.Player, ...]
) -> list[gs.Player]:
    listed = [each for each in actions if each.source == _PICKS]
    spare, counts = Counter(each.hero_id for each in listed), Counter(each.team for each in listed)
    found = []
    for player in players:
        if player.hero_id and counts[player.team] < _TEAM_SIZE:
            spare[player.hero_id] -= 1
            found += [player] if spare[player.hero_id] < 0 else []
    return found


def _standing(actions: list[Action], match: gs.Match) -> list[Action]:
    """Where All Pick has a list of its own, the other holds only the players' nominations."""
    has_own_list = _ALL_PICK_BANS in match.header.schema.ids_by_name
    has_nominations = has_own_list and match.facts.game_mode in _ALL_PICK_MODES
    standing, banned = [], set[int]()
    for action in actions:
        is_nomination = has_nominations and action.source == _BANS
        is_banned_twice = not action.is_pick and action.hero_id in banned
        if action.given_up_s is None and not (is_nomination or is_banned_twice):
            standing.append(action)
            banned |= set() if action.is_pick else {action.hero_id}
    return standing


def _belongs_to_no_team(action: Action, match: gs.Match) -> bool:
    is_all_pick = match.facts.game_mode in _ALL_PICK_MODES
    return action.source == _ALL_PICK_BANS or (is_all_pick and not action.is_pick)


def _team(action: Action, actions: list[Action], match: gs.Match) -> int:
    if _belongs_to_no_team(action, match):
        return UNKNOWN_TEAM
    if action.team or action.is_pick:
        return action.team or team_of_hero(action.hero_id, match.players)
    if match.facts.game_mode != _CAPTAINS_MODE:
        return UNKNOWN_TEAM
    seen = {each.slot_index: each.team for each in actions if each.source == _BANS}
    return team_of_ban_slot(action.slot_index, seen)


def _events(actions: list[Action], match: gs.Match) -> Iterator[DraftEvent]:
    names, horn_s = {p.hero_id: p.hero for p in match.players}, match.facts.horn_s
    unclaimed = list(match.players)
    for order, (action, phase) in enumerate(zip(actions, _phases(actions), strict=True)):
        tick, slot_index, is_pick, _, hero_id, *_ = msgspec.structs.astuple(action)
        name, team = names.get(hero_id) or gs.hero_name(hero_id), _team(action, actions, match)
        holders = [p for p in unclaimed if is_pick and p.hero_id == hero_id and team in (0, p.team)]
        player = next((p for p in holders if p.slot == slot_index), holders[0] if holders else None)
        unclaimed = [each for each in unclaimed if each is not player]
        raw_s = action.raw_s if action.was_seen else None
        time_s = None if raw_s is None or horn_s is None else round(raw_s - horn_s, 3)
        when = time_s, phase, action.taken_s
        who = player.slot if player else None, name or None, _SIDES.get(team)
        yield DraftEvent(order, tick, slot_index, is_pick, team, hero_id, name, *when, *who)


def _phases(actions: list[Action]) -> Iterator[int | None]:
    """The runs cannot be counted past a stretch that was not seen and held more than one kind."""
    runs, last, is_known = Counter[bool](), None, True
    for _, group in groupby(actions, lambda action: action.tick):
        together = list(group)
        is_known &= len({each.is_pick for each in together if not each.was_seen}) < 2
        for action in together:
            runs[action.is_pick] += action.is_pick != last
            last = action.is_pick
            yield runs[action.is_pick] if is_known else None


def _unknown_teams(
    actions: list[Action], events: list[DraftEvent], match: gs.Match
) -> Iterator[str]:
    owned = (e for e in events if not _belongs_to_no_team(actions[e.order], match))
    if unknown := [_name(event.is_pick, event.hero_id) for event in owned if not event.team]:
        yield f"the replay does not show which team made {', '.join(unknown)}: its team is 0"


def _losses(actions: list[Action], is_settled: bool, match: gs.Match) -> Iterator[str]:
    if unseen := sum(not action.was_seen for action in actions):
        yield (
            f"{unseen} picks and bans were made before the replay starts or during a gap: their "
            "true order is unknown, and their tick is when they were first seen"
        )
    lacking = {_BANS, _ALL_PICK_BANS, _PICKS} - match.header.schema.ids_by_name.keys()
    is_captains_mode = match.facts.game_mode == _CAPTAINS_MODE
    if _BANS in lacking and (is_captains_mode or _ALL_PICK_BANS in lacking):
        yield "the draft may lack bans: this build has no m_BannedHeroes"
    if _PICKS in lacking and is_captains_mode:
        yield "the draft's picks are in the players' order: this build has no m_SelectedHeroes"
    if is_settled:
        return
    if why := gs.Causes(match).unreadable(_RULES, "CDOTA_PlayerResource"):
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
        if {event.team, theirs[key][1]} == {gs.RADIANT, gs.DIRE}
    ]
    listed = ((key, e) for key, e in shared if actions[e.order].source != _PLAYERS)
    places = sorted((event.tick, theirs[key][0]) for key, event in listed)
    if places != sorted(places, key=lambda pair: pair[1]):
        problems.append("the order differs")
    if problems:
        yield f"the draft disagrees with the replay's closing summary: {'; '.join(problems)}"


def _name(is_pick: bool, hero_id: int) -> str:
    return f"the {'pick' if is_pick else 'ban'} of {gs.hero_name(hero_id) or f'hero {hero_id}'}"

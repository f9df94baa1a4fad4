"""Every pick and ban, in order."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import msgspec

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from ..records import rows_like
from .actions import (
    ACTIVE_TEAM,
    ALL_PICK_BANS,
    BANS,
    CAPTAINS_MODE,
    PICKS,
    PLAYERS,
    RULES,
    SIDED_MODES,
    Action,
    DraftState,
    take_choices,
    take_lists,
)
from .teams import UNKNOWN_TEAM, team_of_ban_slot, team_of_hero

_ALL_PICK_MODES = 1, 22, 23  # the last is Turbo


class DraftEvent(msgspec.Struct, frozen=True):
    """A row for each pick and ban that stands.

    order: from 0, as they were first seen. Within one tick: bans, then picks, each by slot_index.
    tick: when the hero first appeared.
    slot_index: its place in m_BannedHeroes, m_vecNewBannedHeroes or m_SelectedHeroes. Where no list
        has the pick, as in All Pick and Turbo, it is the player's slot.
    is_pick: false for a ban.
    team: 2 for Radiant or 3 for Dire. It is 0 for All Pick's bans, which are no team's, and with a
        warning where the replay does not show it.
    hero_id, hero_name: the hero. The name is the match's own, else the bundled one, else "".
    time_s: when it was made, so negative. Null until the horn has sounded, and if it was not seen.
    phase: from 1: which run of bans, or which run of picks. Null if the start of the draft was not
        seen.
    taken_s: the seconds since the action before, or since the turn passed to that team. Null where
        teams choose at once.
    slot: who plays the pick, after any swap. Null for a ban.
    hero, side: hero_name and team, as the other tables write them. Null if unknown.

    The team is m_iActiveTeam just before the update, or the team whose turn passed unused a moment
    before. OpenDota reads that field in the update itself, where it already names who acts next.
    For slots of Captains Mode that fill together, it is the side that owns the slot.

    A hero that is given up is no pick, so a live draft can lose a row. Where a build has
    m_vecNewBannedHeroes, the m_BannedHeroes of All Pick and Turbo are only nominations.

    The true order of what was drafted before the recording starts is unknown, and a warning says
    so. Any disagreement with the summary at the replay's end is a warning too.
    """

    order: int
    tick: int
    slot_index: int
    is_pick: bool
    team: int
    hero_id: int
    hero_name: str
    time_s: float | None = None
    phase: int | None = None
    taken_s: float | None = None
    slot: int | None = None
    hero: str | None = None
    side: str | None = None


class DraftResult(gs.TableResult, frozen=True, kw_only=True):
    """The result of `Draft`.

    events: the rows of `draft`, each a `DraftEvent`.
    """

    events: tuple[DraftEvent, ...]

    @property
    def picks(self) -> tuple[DraftEvent, ...]:
        """The events that are picks, in order."""
        return tuple(event for event in self.events if event.is_pick)

    @property
    def bans(self) -> tuple[DraftEvent, ...]:
        """The events that are bans, in order."""
        return tuple(event for event in self.events if not event.is_pick)


class Draft(gs.Reducer[DraftState, DraftResult]):
    """The picks and bans of any game mode, in order.

    Its moments are `pick` and `ban`, both minor.
    """

    selection = gs.Selection(
        RULES,
        (BANS, ALL_PICK_BANS, PICKS, ACTIVE_TEAM),
        must_match=False,
        looks_up=gs.Selection(),
        positions=False,
    )
    ends_with_match = True
    view = ".views:DraftView"
    tables = {"draft": rows_like(DraftEvent, "order", needs=selection)}
    State = DraftState

    def fold(self, state: DraftState, batch: gs.Batch) -> None:
        facts, steps = batch.facts, set(batch.entities.step.tolist())
        state.is_settled = facts.over or (facts.horn_s is not None and _has_heroes(facts))
        # A roster is new at a batch's first step: after that step's lists, and before the next's.
        for step in [0] if state.is_settled else sorted({0, *steps}):
            if step in steps:
                take_lists(state, batch, step)
            if step == 0:
                take_choices(state, batch)
        state.has_begun |= bool(facts.players)

    def is_done(self, state: DraftState) -> bool:
        return state.is_settled

    def result(self, state: DraftState, match: gs.Match) -> DraftResult:
        actions = _standing(state.actions, match)
        events = list(_events(actions, match))
        warnings = (
            *_losses(actions, state.is_settled, match),
            *_unknown_teams(actions, events, match),
            *_disagreements(actions, events, match),
        )
        tables = {"draft": gs.Table.of(DraftEvent, events, "order")}
        return self.tabulate(match, tables, warnings, DraftResult, events=tuple(events))


def _has_heroes(facts: gs.Facts) -> bool:
    return bool(facts.players) and all(player.hero_id for player in facts.players)


def _standing(actions: list[Action], match: gs.Match) -> list[Action]:
    """The actions that count. Where All Pick has its own list of bans, BANS holds nominations."""
    has_own_list = ALL_PICK_BANS in match.header.schema.ids_by_name
    has_nominations = has_own_list and match.facts.game_mode in _ALL_PICK_MODES
    standing, banned = [], set[int]()
    for action in actions:
        is_nomination = has_nominations and action.source == BANS
        is_banned_twice = not action.is_pick and action.hero_id in banned
        if action.given_up_s is None and not (is_nomination or is_banned_twice):
            standing.append(action)
            banned |= set() if action.is_pick else {action.hero_id}
    return standing


def _belongs_to_no_team(action: Action, match: gs.Match) -> bool:
    is_all_pick = match.facts.game_mode in _ALL_PICK_MODES
    return action.source == ALL_PICK_BANS or (is_all_pick and not action.is_pick)


def _team(action: Action, actions: list[Action], match: gs.Match) -> int:
    if _belongs_to_no_team(action, match):
        return UNKNOWN_TEAM
    if action.team or action.is_pick:
        return action.team or team_of_hero(action.hero_id, match.players)
    if match.facts.game_mode not in SIDED_MODES:
        return UNKNOWN_TEAM
    seen = {each.slot_index: each.team for each in actions if each.source == BANS}
    return team_of_ban_slot(action.slot_index, seen)


def _events(actions: list[Action], match: gs.Match) -> Iterator[DraftEvent]:
    names, zero_s = {p.hero_id: p.hero for p in match.players}, match.zero_s
    unclaimed = list(match.players)
    for order, (action, phase) in enumerate(zip(actions, _phases(actions), strict=True)):
        tick, slot_index, is_pick, _, hero_id, *_ = msgspec.structs.astuple(action)
        name, team = names.get(hero_id) or gs.hero_name(hero_id), _team(action, actions, match)
        holders = [p for p in unclaimed if is_pick and p.hero_id == hero_id and team in (0, p.team)]
        player = next((p for p in holders if p.slot == slot_index), holders[0] if holders else None)
        unclaimed = [each for each in unclaimed if each is not player]
        raw_s = action.raw_s if action.was_seen else None
        time_s = (
            None if raw_s is None or zero_s is None else round(raw_s - zero_s, 3) + 0.0
        )  # not -0
        when = time_s, phase, action.taken_s
        who = player.slot if player else None, name or None, SIDE_OF_TEAM.get(team)
        yield DraftEvent(order, tick, slot_index, is_pick, team, hero_id, name, *when, *who)


def _phases(actions: list[Action]) -> Iterator[int | None]:
    """Each action's run of bans, or of picks. None from where unseen bans and picks are mixed."""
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
    lacking = {BANS, ALL_PICK_BANS, PICKS} - match.header.schema.ids_by_name.keys()
    is_captains_mode = match.facts.game_mode == CAPTAINS_MODE
    if BANS in lacking and (is_captains_mode or ALL_PICK_BANS in lacking):
        yield "the draft may lack bans: this build has no m_BannedHeroes"
    if PICKS in lacking and is_captains_mode:
        yield "the draft's picks are in the players' order: this build has no m_SelectedHeroes"
    if is_settled:
        return
    if why := gs.Causes(match).unreadable(RULES, "CDOTA_PlayerResource"):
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
    listed = ((key, e) for key, e in shared if actions[e.order].source != PLAYERS)
    places = sorted((event.tick, theirs[key][0]) for key, event in listed)
    if places != sorted(places, key=lambda pair: pair[1]):
        problems.append("the order differs")
    if problems:
        yield f"the draft disagrees with the replay's closing summary: {'; '.join(problems)}"


def _name(is_pick: bool, hero_id: int) -> str:
    return f"the {'pick' if is_pick else 'ban'} of {gs.hero_name(hero_id) or f'hero {hero_id}'}"

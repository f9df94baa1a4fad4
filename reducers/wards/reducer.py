"""Each ward, from its placing to its end. The entity says when, and the combat log says why."""

from collections import defaultdict
from typing import Any

import msgspec

import gem_stream as gs

from ..constants import SIDE_OF_TEAM

_WARDS = gs.Selection("CDOTA_NPC_Observer_Ward*")
_KINDS = {"npc_dota_observer_wards": "observer", "npc_dota_sentry_wards": "sentry"}
_HEIGHT = "CBodyComponent.m_cellZ", "CBodyComponent.m_vecZ"
_SAME_END_S = 1.0  # a ward's end and its entry in the log are no further apart
_COLUMNS = {
    "time_s": gs.GameTime,
    "end_s": gs.GameTime,
    "kind": str,
    "slot": int,
    "x": float,
    "y": float,
    "fate": str,
    "killer_slot": int,
    "hero": str,
    "side": str,
    "killer": str,
    "ward": int,
    "handle": int,
    "z": float,
    "before_s": gs.GameTime,
}


class Unpaired(msgspec.Struct):
    """What an entity or an entry tells of a ward's end, until the other comes."""

    raw_s: float
    kind: str
    team: int | None
    columns: dict[str, Any]

    def fits(self, other: "Unpaired") -> bool:
        return self.kind == other.kind and len({self.team, other.team} & SIDE_OF_TEAM.keys()) < 2


class WardsState(msgspec.Struct):
    rows: gs.Rows
    standing: dict[int, int] = {}  # each ward's number, by its handle
    ends: list[Unpaired] = []
    entries: list[Unpaired] = []


class WardsResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import WardsView

        return [WardsView(self)]


class Wards(gs.Reducer[WardsState, WardsResult]):
    selection = gs.Selection(
        _WARDS.classes,
        ("m_lifeState", *_HEIGHT),
        combat="DEATH",
        must_match=False,
        looks_up=gs.OWNERS,
        is_optional=True,
    )

    def start(self) -> WardsState:
        return WardsState(gs.Rows(_COLUMNS, "ward"))

    def fold(self, state: WardsState, batch: gs.Batch) -> None:
        if batch.is_keyframe:
            _forget_the_lost(state, batch.game.at(0))
        entries = defaultdict(list)
        for step, entry in gs.find_entries(batch, target=list(_KINDS)):
            entries[step].append(entry)
        changed = defaultdict(list)
        for step, index in zip(batch.entities.step, batch.entities.index, strict=True):
            changed[int(step)].append(int(index))
        for step in sorted({*entries, *changed}):
            game = batch.game.at(step)
            for index in changed[step]:
                _follow(state, index, game)
            state.entries += [_told_by(entry, game) for entry in entries[step]]
            _pair(state, game.raw_s or 0)

    def result(self, state: WardsState, match: gs.Match) -> WardsResult:
        why = gs.Causes(match).lacking(gs.Selection(combat="DEATH"))
        warnings = [f"the fate of each ward that ended is unknown: {why}"] if why else []
        return WardsResult.of(match, _WARDS, warnings=warnings, wards=state.rows)


def _follow(state: WardsState, index: int, game: gs.Game) -> None:
    """Ends the ward that stood at this index, and places the one that stands there now."""
    ward, earlier = game.entity(index), game.before.entity(index)
    handle = ward.handle if ward and ward.is_alive is not False else None
    if earlier and earlier.handle != handle and earlier.handle in state.standing:
        number = state.standing.pop(earlier.handle)
        state.rows.update(ward=number, end_s=game, fate="unknown")
        state.ends.append(Unpaired(game.raw_s or 0, _kind(earlier), earlier.team, {"ward": number}))
    if ward and handle is not None and handle not in state.standing:
        state.standing[handle] = len(state.rows) + 1
        _place(state.rows, ward, game)


def _place(rows: gs.Rows, ward: gs.Entity, game: gs.Game) -> None:
    earlier = ward.before
    is_seen = ward.is_spawn or (earlier is not None and earlier.is_alive is False)
    if not is_seen:
        game.warn("some wards have no time_s: they were placed before the start, or in a gap")
    elif game.follows_long_wait:
        game.warn("wards are seen late, or missed: the replay's packets are far apart")
    cell, offset = map(ward.get, _HEIGHT)
    who = gs.who(ward.owner)
    rows.add(
        ward=len(rows) + 1,
        time_s=game if is_seen else None,
        kind=_kind(ward),
        **who | {"side": who["side"] or SIDE_OF_TEAM.get(ward.team)},
        x=ward.x,
        y=ward.y,
        z=None if None in (cell, offset) else 128 * cell + offset,
        handle=ward.handle,
        before_s=game.before if is_seen else None,
    )


def _kind(ward: gs.Entity) -> str:
    return "sentry" if ward.class_name.endswith("TrueSight") else "observer"


def _told_by(entry: gs.CombatEntry, game: gs.Game) -> Unpaired:
    """A ward that runs out is its own attacker."""
    columns: dict[str, Any] = {"fate": "expired"}
    if entry.attacker != entry.target:
        killer = game.source_of(entry)
        name = killer.hero if killer else entry.attacker
        columns = {"fate": "killed", "killer_slot": killer and killer.slot, "killer": name}
    kind = _KINDS[entry.target or ""]
    return Unpaired(game.raw_s or 0, kind, entry.details.get("target_team"), columns)


def _pair(state: WardsState, raw_s: float) -> None:
    """In order, and only after a whole step, as several wards can end in one."""
    ends = [each for each in state.ends if raw_s - each.raw_s <= _SAME_END_S]
    entries = [each for each in state.entries if raw_s - each.raw_s <= _SAME_END_S]
    state.ends, state.entries = [], entries
    for end in ends:
        if entry := next(filter(end.fits, entries), None):
            entries.remove(entry)
            state.rows.update(**end.columns, **entry.columns)
        else:
            state.ends.append(end)


def _forget_the_lost(state: WardsState, game: gs.Game) -> None:
    """A ward that a keyframe does not list alive has ended unseen."""
    listed = {ward.handle for ward in game.entities(*_WARDS.classes) if ward.is_alive is not False}
    for handle in state.standing.keys() - listed:
        state.rows.update(ward=state.standing.pop(handle), fate="unknown")
        game.warn("some wards have no end_s: they ended in a gap")

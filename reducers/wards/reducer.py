"""Each ward, from its placing to its end. The entity says when, and the combat log says why."""

from typing import Any

import msgspec

import gem_stream as gs

from ..constants import OWNERS, SIDE_OF_TEAM

_HEIGHT = "CBodyComponent.m_cellZ", "CBodyComponent.m_vecZ"
_WARDS = gs.Selection("CDOTA_NPC_Observer_Ward*", _HEIGHT, must_match=False)
_KINDS = {"npc_dota_observer_wards": "observer", "npc_dota_sentry_wards": "sentry"}
_LIFE_S = {"observer": 360, "sentry": 420}
_SAME_END_S = 1.0  # a ward's end and its entry in the log are no further apart
_FAR_APART = gs.Miss(
    "wards are seen late, or missed: the replay's packets are far apart", gs.Causes.FAR_APART
)
_NO_END = gs.Miss("some wards have no end_s: they ended in a gap", gs.Causes.IN_PART, ("wards",))
_NO_START = gs.Miss(
    "some wards have no time_s: they were placed before the start, or in a gap",
    gs.Causes.IN_PART,
    ("wards",),
)
_ABOUT = """A row for each ward.

time_s: when it was placed. Null if that was before the source's start, or in a gap.
end_s: when it ended. Null while it stands, if it stood at the match's end, or if it ended in a gap.
kind: observer or sentry.
slot, hero, side: whose it is.
x, y, z: where it stands, in world units.
fate: expired or killed, or unknown if the combat log does not say. Null while it stands.
killer_slot, killer: who has the credit for killing it, and that hero or unit. It may be an ally.
handle: that of the ward's entity.
before_s: the time of the packet before it was placed, from which OpenDota takes its second.

The combat log names no entity, so each end takes an entry within a second that has its kind, side
and owner. Of two such wards, the one that has lived its full time is the one that expired.

OpenDota and gem-dota let a ward expire after the match's end, and name an expired ward's owner as
its attacker. Here the first has no end, and the second no killer.
"""


class End(msgspec.Struct):
    """What a ward's entity or a combat entry tells of its end, until the other comes."""

    raw_s: float
    kind: str
    side: str | None
    owner: str | None  # a hero
    has_run_out: bool
    columns: dict[str, Any]

    def fits(self, other: "End") -> bool:
        pairs = (self.kind, other.kind), (self.side, other.side), (self.owner, other.owner)
        return all(ours == theirs or None in (ours, theirs) for ours, theirs in pairs)


class Wards(gs.Reducer):
    """Where each ward stood, whose it was, and how it ended.

    Its moments are `ward` and `deward`, both minor.
    """

    selection = gs.Selection(
        _WARDS.classes,
        "m_lifeState",
        combat="DEATH",
        target=tuple(_KINDS),
        must_match=False,
        looks_up=(_WARDS, OWNERS, gs.PLAYERS),
    )
    ends_with_match = True
    view = ".views:WardsView"
    tables = {
        "wards": gs.Rows(
            {
                "time_s": gs.GameTime,
                "end_s": gs.GameTime,
                "kind": str,
                "slot": gs.Slot,
                "x": float,
                "y": float,
                "fate": str,
                "killer_slot": gs.Slot,
                "hero": str,
                "side": str,
                "killer": str,
                "ward": gs.RowNumber,
                "handle": int,
                "z": float,
                "before_s": gs.GameTime,
            },
            needs=gs.Selection(_WARDS.classes, must_match=False),
            without={gs.Selection(combat="DEATH"): "the fate of each ward that ended is unknown"},
            about=_ABOUT,
        )
    }

    class State(gs.State):
        standing: dict[int, int] = {}  # each ward's row, by its handle
        ends: list[End] = []  # that entities have shown
        entries: list[End] = []  # that the combat log has told

    def on_entity(self, state: State, event: gs.EntityEvent, game: gs.Game) -> None:
        ward, earlier = game.entity(event), game.before.entity(event.index)
        if ward and (event.kind == "deleted" or ward.is_alive is False):
            ward = None
        if earlier and earlier != ward and earlier.handle in state.standing:
            _end(state, state.standing.pop(earlier.handle), game.raw_s or 0)
        if ward and ward.handle not in state.standing:
            state.standing[ward.handle] = _place(state.wards, ward, game)

    def on_combat(self, state: State, death: gs.CombatEntry, game: gs.Game) -> None:
        killer, has_run_out = game.source_of(death), death.attacker == death.target
        name = killer.hero if killer else death.attacker
        killed = {"fate": "killed", "killer_slot": killer and killer.slot, "killer": name}
        owner = death.details.get("target_source")
        entry = End(
            game.raw_s or 0,
            _KINDS[death.target or ""],
            SIDE_OF_TEAM.get(death.details.get("target_team")),
            owner if game.players_of_hero(owner) else None,
            has_run_out,
            {"fate": "expired"} if has_run_out else killed,
        )
        _pair(state.wards, entry, state.ends, state.entries)

    def on_keyframe(self, state: State, keyframe: gs.Event, game: gs.Game) -> None:
        alive = {w.handle for w in game.entities(*_WARDS.classes) if w.is_alive is not False}
        for handle in state.standing.keys() - alive:
            state.wards.update(ward=state.standing.pop(handle), fate="unknown")
            game.warn(_NO_END)


def _place(wards: gs.Rows, ward: gs.Entity, game: gs.Game) -> int:
    earlier, owner = ward.before, ward.owner
    is_seen = ward.is_spawn or (earlier is not None and earlier.is_alive is False)
    if not is_seen:
        game.warn(_NO_START)
    elif game.follows_long_wait:
        game.warn(_FAR_APART)
    cell, offset = map(ward.get, _HEIGHT)
    return wards.add(
        time_s=game if is_seen else None,
        before_s=game.before if is_seen else None,
        kind="sentry" if ward.class_name.endswith("TrueSight") else "observer",
        slot=owner,
        side=owner.side if owner else SIDE_OF_TEAM.get(ward.team),
        x=ward.x,
        y=ward.y,
        z=None if None in (cell, offset) else 128 * cell + offset,
        handle=ward.handle,
    )


def _end(state: Wards.State, number: int, raw_s: float) -> None:
    row = state.wards[number]
    state.wards.update(ward=number, end_s=raw_s, fate="unknown")
    is_old = row["time_s"] is None or raw_s - row["time_s"] > _LIFE_S[row["kind"]] - _SAME_END_S
    end = End(raw_s, row["kind"], row["side"], row["hero"], is_old, {"ward": number})
    _pair(state.wards, end, state.entries, state.ends)


def _pair(wards: gs.Rows, end: End, others: list[End], waiting: list[End]) -> None:
    """Joins an end with the other record of it, or lets it wait. Age decides between equals."""
    for records in others, waiting:
        records[:] = [each for each in records if end.raw_s - each.raw_s <= _SAME_END_S]
    if fitting := [*filter(end.fits, others)]:
        other = min(fitting, key=lambda each: each.has_run_out != end.has_run_out)
        others.remove(other)
        wards.update(**end.columns, **other.columns)
    else:
        waiting.append(end)

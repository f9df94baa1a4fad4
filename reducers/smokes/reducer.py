"""Each smoke: who went under it, whether it broke, and the fight that followed."""

from collections.abc import Sequence
from typing import Any

import msgspec

import gem_stream as gs

from ..fights.reducer import Fights

_ITEM, _MODIFIER = "item_smoke_of_deceit", "modifier_smoke_of_deceit"
_JOINS_S = 3  # after the use
_EARLY_S = 0.25  # a smoke that ends more than this before its time was broken
_FIGHT_S = 60  # from the use to the fight's first death
_WHO = {"slot": int, "hero": str, "side": str}
_END = {"end_s": gs.GameTime, "is_broken": bool}
_SMOKE_COLUMNS = {
    "time_s": gs.GameTime,
    "slot": int,
    "members": list[int],
    **_END,
    "fight": int,
    **_WHO,
    "x": float,
    "y": float,
    "smoke": int,
}
_MEMBER_COLUMNS = {"smoke": int, **_WHO, "time_s": gs.GameTime, **_END}


class Smoke(msgspec.Struct):
    number: int
    raw_s: float
    user: str | None
    team: int | None
    members: list[int] = []
    hidden: dict[int, tuple[float, float | None]] = {}  # by slot: since when, and for how long
    breaks: list[bool | None] = []  # of those who came out


class SmokesState(msgspec.Struct):
    smokes: gs.Rows
    members: gs.Rows
    open: list[Smoke] = []


class SmokeUses(gs.Reducer[SmokesState, gs.TableResult]):
    """All but the fight."""

    selection = gs.Selection(
        combat=("ITEM", "MODIFIER_ADD", "MODIFIER_REMOVE"), looks_up=gs.HEROES, is_optional=True
    )

    def start(self) -> SmokesState:
        members = gs.Rows(_MEMBER_COLUMNS, ("smoke", "slot"))
        return SmokesState(gs.Rows(_SMOKE_COLUMNS, "smoke"), members)

    def fold(self, state: SmokesState, batch: gs.Batch) -> None:
        if batch.gap and any(smoke.hidden for smoke in state.open):
            batch.game.warn("some smokes have no end_s: a gap hides it")
            state.open = []
        entries = gs.find_entries(batch, inflictor=(_ITEM, _MODIFIER))
        # Within a step, the use may be logged after its modifiers.
        for step, entry in sorted(entries, key=lambda pair: (pair[0], pair[1].type != "ITEM")):
            game, raw_s = batch.game.at(step), entry.raw_s or 0
            state.open = [s for s in state.open if s.hidden or raw_s - s.raw_s <= _JOINS_S]
            if entry.type == "ITEM":
                _use(state, entry, game)
            elif player := game.target_of(entry):
                _come_out(state, entry, player.slot)
                if entry.type == "MODIFIER_ADD":
                    _go_under(state, entry, player)

    def result(self, state: SmokesState, match: gs.Match) -> gs.TableResult:
        log = gs.Selection(combat="ITEM")
        return gs.TableResult.of(match, log, smokes=state.smokes, smoke_members=state.members)


def _use(state: SmokesState, entry: gs.CombatEntry, game: gs.Game) -> None:
    user, number = game.attacker_of(entry), len(state.smokes) + 1
    state.open.append(Smoke(number, entry.raw_s or 0, entry.attacker, user.team if user else None))
    place = {"x": user.x, "y": user.y} if user else {}
    state.smokes.add(smoke=number, time_s=entry, **gs.who(user), members=[], **place)


def _go_under(state: SmokesState, entry: gs.CombatEntry, player: gs.PlayerState) -> None:
    raw_s = entry.raw_s or 0
    for smoke in reversed(state.open):
        is_its = smoke.user == entry.attacker and smoke.team in (player.team, None)
        if is_its and raw_s - smoke.raw_s <= _JOINS_S:
            smoke.members = sorted({*smoke.members, player.slot})
            smoke.hidden[player.slot] = raw_s, entry.details.get("modifier_duration")
            state.smokes.update(smoke=smoke.number, members=smoke.members, end_s=None)
            state.members.add(smoke=smoke.number, **gs.who(player), time_s=entry)
            return


def _come_out(state: SmokesState, entry: gs.CombatEntry, slot: int) -> None:
    """A new smoke also ends the one before, but does not break it."""
    for smoke in (each for each in state.open if slot in each.hidden):
        since_s, duration_s = smoke.hidden.pop(slot)
        duration_s = duration_s or entry.details.get("modifier_duration")
        is_broken: bool | None = False
        if entry.type == "MODIFIER_REMOVE":
            lasted_s = (entry.raw_s or 0) - since_s
            is_broken = lasted_s < duration_s - _EARLY_S if duration_s else None
        smoke.breaks.append(is_broken)
        state.members.update(smoke=smoke.number, slot=slot, end_s=entry, is_broken=is_broken)
        is_open = bool(smoke.hidden) or None in smoke.breaks
        state.smokes.update(
            smoke=smoke.number,
            end_s=None if smoke.hidden else entry,
            is_broken=any(smoke.breaks) or (None if is_open else False),
        )


class SmokesResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import SmokesView

        return [SmokesView(self)]


class Smokes(gs.Composition[SmokesResult]):
    def parts(self) -> tuple[SmokeUses, Fights]:
        return SmokeUses(), Fights()

    def combine(self, results: Sequence[Any], match: gs.Match) -> SmokesResult:
        uses, fights = results
        tables = uses.tables()
        if (smokes := tables.get("smokes")) is not None:
            found = list(fights.tables()["fights"])
            rows = [row | {"fight": _fight_after(row["time_s"], found)} for row in smokes]
            tables["smokes"] = gs.Table(smokes.columns, [[*r.values()] for r in rows], smokes.key)
        return SmokesResult(match=match, warnings=uses.warnings, by_name=tables)


def _fight_after(time_s: float | None, fights: list[dict[str, Any]]) -> int | None:
    if time_s is None:
        return None
    soon = (row["fight"] for row in fights if 0 <= row["first_death_s"] - time_s <= _FIGHT_S)
    return next(soon, None)

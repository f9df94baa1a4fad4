"""Each smoke: who went under it, whether it broke, and what followed."""

from collections.abc import Sequence
from typing import Any

import msgspec

import gem_stream as gs

from ..fights.reducer import Fights

_ITEM, _MODIFIER = "item_smoke_of_deceit", "modifier_smoke_of_deceit"
_JOINS_FROM_S, _JOINS_TO_S = -0.5, 46  # from the use. A modifier's entry may come before the item's
_EARLY_S = 0.25  # a smoke that ends more than this before its time was broken
_FOLLOWS_S = 60  # what happens this long after the use is put down to the smoke
_LOG = gs.Selection(combat="ITEM")
_END = {"end_s": gs.GameTime, "is_broken": bool}
_SMOKES = {
    "time_s": gs.GameTime,
    "slot": gs.Slot,
    "members": list[int],
    **_END,
    "fight": int,
    "hero": str,
    "side": str,
    "x": float,
    "y": float,
    "smoke": gs.RowNumber,
    "kills": int,
    "deaths": int,
}
_MEMBERS = {"smoke": int, "slot": gs.Slot, "time_s": gs.GameTime, **_END}
_ABOUT_SMOKES = """A row for each Smoke of Deceit that was used.

slot, hero, side: who used it.
members: the slots of the real heroes who went under it, at once or later. There may be none.
end_s: when the last of them came out. Null until then, or if a gap or the match's end comes first.
is_broken: whether any came out over 0.25 s early. Null while that is open, or if the combat log
    gives no duration.
fight: the number of the first fight, anywhere, whose first death came within 60 s of the use.
x, y: where it was used, in world units.
kills, deaths: the other side's deaths and the user's side's, anywhere, in the 60 s after the use.
    They grow until then. Null if a gap falls in that time.

A smoke spreads to allies who come near for as long as its user is under it. gem-dota counts only
those who get it within 3 s.
"""
_ABOUT_MEMBERS = """A row for each smoke and each real hero who went under it.

smoke: its number in smokes.
time_s: when the hero went under it.
end_s: when the hero came out. Null until then, or if a gap or the match's end comes first.
is_broken: whether that was over 0.25 s early, and not for a new smoke. Null without an end, or if
    the combat log gives no duration.
"""
_NO_END = gs.Miss("some smokes have no end_s: a gap hides it", gs.Causes.IN_PART, ("smokes",))
_NO_OUTCOME = gs.Miss(
    "some smokes have no kills or deaths: a gap hides them", gs.Causes.IN_PART, ("smokes",)
)


class Use(msgspec.Struct):
    raw_s: float
    user: str | None  # as the combat log names it
    slot: int | None = None
    side: str | None = None
    x: float | None = None
    y: float | None = None
    fallen: list[str] | None = None  # the side of each hero that died after it; None if unknown


class Stay(msgspec.Struct):
    """One hero's time under a smoke."""

    raw_s: float
    user: str | None
    slot: int
    side: str
    duration_s: float | None = None
    end_s: float | None = None
    is_broken: bool | None = None

    def is_under(self, use: Use) -> bool:
        is_in_time = _JOINS_FROM_S <= self.raw_s - use.raw_s <= _JOINS_TO_S
        return is_in_time and self.user == use.user and use.side in (self.side, None)


class SmokeUses(gs.Reducer):
    """All that `Smokes` tells but the fight."""

    selection = gs.Selection(
        combat=("ITEM", "MODIFIER_ADD", "MODIFIER_REMOVE"),
        inflictor=(_ITEM, _MODIFIER),
        looks_up=gs.HEROES,
    )
    ends_with_match = True
    view = ".views:SmokesView"
    tables = {
        "smokes": gs.Rows(_SMOKES, needs=_LOG, about=_ABOUT_SMOKES),
        "smoke_members": gs.Rows(_MEMBERS, ("smoke", "slot"), needs=_LOG, about=_ABOUT_MEMBERS),
    }

    class State(gs.State):
        uses: list[Use] = []
        stays: list[Stay] = []
        hidden: dict[int, int] = {}  # by slot: the place in `stays` of one that goes on

    def on_combat(self, state: State, entry: gs.CombatEntry, game: gs.Game) -> None:
        raw_s, duration_s = entry.raw_s or 0, entry.details.get("modifier_duration")
        if entry.type == "ITEM":
            user = game.attacker_of(entry)
            known: Any = (user.slot, user.side, user.x, user.y, []) if user else ()
            state.uses.append(Use(raw_s, entry.attacker, *known))
        elif player := game.target_of(entry):
            if player.slot in state.hidden:
                _come_out(state.stays[state.hidden.pop(player.slot)], entry)
            if entry.type == "MODIFIER_ADD":
                state.hidden[player.slot] = len(state.stays)
                state.stays.append(
                    Stay(raw_s, entry.attacker, player.slot, player.side, duration_s)
                )

    def on_death(self, state: State, death: gs.Death) -> None:
        for use in _followed(state.uses, death.raw_s):
            victim = death.victim
            use.fallen = [*use.fallen, victim.side] if victim and use.fallen is not None else None

    def on_gap(self, state: State, gap: gs.Gap, game: gs.Game) -> None:
        if state.hidden:
            game.warn(_NO_END)
            state.hidden.clear()
        for use in _followed(state.uses, gap.from_raw_s):
            game.warn(_NO_OUTCOME)
            use.fallen = None

    def result_basis(self, state: State) -> object:
        return msgspec.msgpack.encode((state.uses, state.stays))

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        smokes, members = state.smokes.empty(), state.smoke_members.empty()
        stays_of: list[list[Stay]] = [[] for _ in state.uses]
        for stay in state.stays:
            latest_first = reversed(range(len(state.uses)))
            at = next((at for at in latest_first if stay.is_under(state.uses[at])), None)
            if at is not None:
                stays_of[at].append(stay)
                end = {"end_s": stay.end_s, "is_broken": stay.is_broken}
                members.add(smoke=at + 1, slot=stay.slot, time_s=stay.raw_s, **end)
        for use, stays in zip(state.uses, stays_of, strict=True):
            smokes.add(time_s=use.raw_s, slot=use.slot, x=use.x, y=use.y, **_outcome(use, stays))
        return self.tabulate(match, {"smokes": smokes, "smoke_members": members})


def _followed(uses: list[Use], raw_s: float | None) -> list[Use]:
    return [use for use in uses if raw_s is not None and raw_s - use.raw_s <= _FOLLOWS_S]


def _come_out(stay: Stay, entry: gs.CombatEntry) -> None:
    """A new smoke also ends the one before, but does not break it."""
    stay.end_s = entry.raw_s or 0
    if entry.type == "MODIFIER_ADD":
        stay.is_broken = False
    elif duration_s := stay.duration_s or entry.details.get("modifier_duration"):
        stay.is_broken = stay.end_s - stay.raw_s < duration_s - _EARLY_S


def _outcome(use: Use, stays: list[Stay]) -> dict[str, Any]:
    row: dict[str, Any] = {"members": sorted({stay.slot for stay in stays})}
    if stays:
        ends, breaks = [s.end_s for s in stays if s.end_s is not None], [s.is_broken for s in stays]
        row["end_s"] = max(ends) if len(ends) == len(stays) else None
        row["is_broken"] = any(breaks) or (None if None in breaks else False)
    if use.fallen is not None:
        row["deaths"] = sum(side == use.side for side in use.fallen)
        row["kills"] = len(use.fallen) - row["deaths"]
    return row


class Smokes(gs.Composition[gs.TableResult]):
    """Who smoked with whom, whether it broke, and the kills, deaths and fight that followed.

    Each use is a normal moment, smoke.
    """

    tables = SmokeUses.tables

    def parts(self) -> tuple[SmokeUses, Fights]:
        return SmokeUses(), Fights()

    def combine(self, results: Sequence[gs.TableResult], match: gs.Match) -> gs.TableResult:
        uses, fights = results
        if (smokes := uses.by_name.get("smokes")) is None:
            return uses
        found = list(fights.by_name.get("fights", ()))
        rows = [[*(row | {"fight": _fight_after(row["time_s"], found)}).values()] for row in smokes]
        tables = uses.by_name | {"smokes": gs.Table(smokes.columns, rows, smokes.key)}
        return msgspec.structs.replace(uses, by_name=tables)


def _fight_after(time_s: float | None, fights: list[dict[str, Any]]) -> int | None:
    if time_s is None:
        return None
    soon = (row["fight"] for row in fights if 0 <= row["first_death_s"] - time_s <= _FOLLOWS_S)
    return next(soon, None)

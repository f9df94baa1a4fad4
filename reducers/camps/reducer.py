"""Stacks, which the game credits, and pulls, which show as lane creeps killing neutrals."""

import math
from collections import defaultdict
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

from .trail import Trail

_SPAWNER, _NEUTRAL = "CDOTA_NeutralSpawner", "CDOTA_BaseNPC_Creep_Neutral"
_STACKED, _SIZE = "m_iCampsStacked", "m_Type"
_WAITING, _HOME = "m_bIsWaitingToSpawn", "m_hNeutralSpawner"
_SIZES: dict[int | None, str] = dict(enumerate(("small", "medium", "large", "ancient")))
_LANE_CREEPS = "npc_dota_creep_*guys_*", "npc_dota_*guys_siege*"
_REACH = 1500  # from a camp to whoever drew its creeps out
_STACKER_S = 10, 3  # the stacker was at the camp between these times before the spawn
_PULL_S = 30  # kills this close are one pull, and the puller was there this long before at most
_MOST_AT_ONCE = 30  # a map has no more camps, so a larger rise of the count is damage
_COLUMNS = {
    "time_s": gs.GameTime,
    "slot": int,
    "x": float,
    "y": float,
    "camp": str,
    "hero": str,
    "side": str,
}


class Pull(msgspec.Struct):
    number: int
    side: str
    camp: int | None  # its spawner's handle
    last_s: float
    kills: int = 0


class CampsState(msgspec.Struct):
    stacks: gs.Rows
    pulls: gs.Rows
    trail: Trail
    open: list[Pull] = []


class CampsResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import CampsView

        return [CampsView(self)]


class Camps(gs.Reducer[CampsState, CampsResult]):
    selection = gs.Selection(
        combat="DEATH",
        looks_up=(
            gs.HEROES,
            gs.figures(_STACKED),
            gs.Selection((_SPAWNER, _NEUTRAL), (_WAITING, _HOME, _SIZE), must_match=False),
        ),
        is_optional=True,
    )

    def start(self) -> CampsState:
        stacks = gs.Rows(_COLUMNS | {"stack": int}, "stack")
        return CampsState(stacks, gs.Rows(_COLUMNS | {"kills": int, "pull": int}, "pull"), Trail())

    def fold(self, state: CampsState, batch: gs.Batch) -> None:
        state.trail.extend(batch)
        for step, credited in _credits(batch).items():
            _stack(state, credited, batch.game.at(step))
        kills = gs.find_entries(batch, attacker=_LANE_CREEPS, target="npc_dota_neutral_*")
        for step, kill in kills:
            _pull(state, kill, batch.game.at(step))
        state.trail.keep_last(_PULL_S)

    def result(self, state: CampsState, match: gs.Match) -> CampsResult:
        stacks = CampsResult.of(match, gs.figures(_STACKED), stacks=state.stacks)
        fields = match.header.schema.ids_by_name
        if match.tick is not None and not any(name.endswith(_STACKED) for name in fields):
            why = "there is no table stacks: this build does not count them"
            stacks = CampsResult(match=match, warnings=(why,))
        return stacks | CampsResult.of(match, gs.Selection(combat="DEATH"), pulls=state.pulls)


def _credits(batch: gs.Batch) -> dict[int, list[int]]:
    """By step, a slot for each stack that the game credits in it."""
    credits: dict[int, list[int]] = defaultdict(list)
    counts = batch.game.figures([_STACKED])[..., 0]
    before = np.full((1, gs.SLOTS), math.nan)
    for player in batch.game.at(0).players:
        count = player.before.get(_STACKED)
        before[0, player.slot] = math.nan if count is None else count
    rises = np.diff(counts, axis=0, prepend=before)
    for step, slot in np.argwhere(rises > 0).tolist():
        credits[step] += [slot] * min(int(rises[step, slot]), _MOST_AT_ONCE)
    return credits


def _stack(state: CampsState, credited: list[int], game: gs.Game) -> None:
    """Each credit goes to the stacked camp that its player had come nearest to."""
    camps, since_s, until_s = _stacked_camps(game), *((game.raw_s or 0) - s for s in _STACKER_S)
    is_plain = len(set(credited)) == 1 and len(camps) <= len(credited)
    pairs = sorted(
        (state.trail.nearest(slot, camp, since_s, until_s), credit, place)
        for credit, slot in enumerate(credited)
        for place, camp in enumerate(camps)
    )
    place_of: dict[int, int] = {}
    for distance, credit, place in pairs:
        is_free = credit not in place_of and place not in place_of.values()
        if is_free and (is_plain or distance <= _REACH):
            place_of[credit] = place
    for credit, slot in enumerate(credited):
        where = _where(camps[place_of[credit]] if credit in place_of else None, game)
        number = len(state.stacks) + 1
        state.stacks.add(stack=number, time_s=game, **gs.who(game.player(slot)), **where)


def _stacked_camps(game: gs.Game) -> list[gs.Entity]:
    """Those in which creeps spawn in this step, while older ones live."""
    ages: dict[int | None, set[bool]] = defaultdict(set)
    for creep in filter(_is_out, game.entities(_NEUTRAL)):
        ages[creep.get(_HOME)].add(_is_out(creep.before))
    camps = (game.by_handle(handle) for handle, found in ages.items() if len(found) == 2)
    return [camp for camp in camps if camp]


def _is_out(creep: gs.Entity | None) -> bool:
    return creep is not None and creep.is_alive is not False and not creep.get(_WAITING)


def _pull(state: CampsState, kill: gs.CombatEntry, game: gs.Game) -> None:
    raw_s, camp = game.raw_s or 0, _camp_of_the_dying(game)
    side = "radiant" if "goodguys" in (kill.attacker or "") else "dire"
    handle = camp.handle if camp else None
    state.open = [each for each in state.open if raw_s - each.last_s <= _PULL_S]
    same = (p for p in state.open if p.side == side and len({p.camp, handle} - {None}) < 2)
    if not (pull := next(same, None)):
        state.open.append(pull := Pull(len(state.pulls) + 1, side, None, raw_s))
        state.pulls.add(pull=pull.number, time_s=game, side=side, **_where(camp, game))
    if camp and pull.camp is None:
        pull.camp = handle
        allies = [player for player in game.players if player.side == side]
        reach = {p: state.trail.nearest(p.slot, camp, raw_s - _PULL_S, raw_s) for p in allies}
        puller = min((p for p in allies if reach[p] <= _REACH), key=reach.__getitem__, default=None)
        who = gs.who(puller) | {"side": side}
        state.pulls.update(pull=pull.number, **who, **_where(camp, game))
    pull.last_s, pull.kills = raw_s, pull.kills + 1
    state.pulls.update(pull=pull.number, kills=pull.kills)


def _camp_of_the_dying(game: gs.Game) -> gs.Entity | None:
    """The log names no entity, so a kill has a place only if one camp loses creeps in its step."""
    homes = set()
    for creep in game.before.entities(_NEUTRAL):
        if not _is_out(game.by_handle(creep.handle)) and _is_out(creep):
            homes.add(creep.get(_HOME))
    return game.by_handle(homes.pop()) if len(homes) == 1 else None


def _where(camp: gs.Entity | None, game: gs.Game) -> dict[str, Any]:
    if camp is None:
        game.warn("some stacks or pulls have no camp: the creeps' entities do not tell which")
        return {}
    return {"x": camp.x, "y": camp.y, "camp": _SIZES.get(camp.get(_SIZE))}

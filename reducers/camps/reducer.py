"""Stacks, which the game credits, and pulls, which show as lane creeps killing neutrals."""

from collections import Counter, defaultdict
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

from ..constants import SAME_EVENT_S
from ..nearby import entities_near
from .trail import Trail

_SPAWNER, _NEUTRAL = "CDOTA_NeutralSpawner", "CDOTA_BaseNPC_Creep_Neutral"
_STACKED, _SIZE = "m_iCampsStacked", "m_Type"
_LIFE, _WAITING, _HOME = "m_lifeState", "m_bIsWaitingToSpawn", "m_hNeutralSpawner"
_SIZES: dict[int | None, str] = dict(enumerate(("small", "medium", "large", "ancient")))
_REACH = 1500  # from a camp to whoever drew its creeps out
_STACKER_S = 10, 3  # the stacker was at the camp between these times before the spawn
_PULL_S = 30  # kills this close are one pull, and the puller was there this long before at most
_MOST_AT_ONCE = 30  # a map has no more camps, so a larger rise of the count is damage
_KILLS = gs.Selection(combat="DEATH")
_CREEPS = gs.Selection(_NEUTRAL, must_match=False)
_PLACES = {gs.Selection((_SPAWNER, _NEUTRAL), must_match=False): "stacks and pulls have no camp"}
_COLUMNS = {
    "time_s": gs.GameTime,
    "slot": gs.Slot,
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
    awaits_death: bool = False  # whether its last kill's entry came before any creep died


class Camps(gs.Reducer):
    """Who stacked or pulled which camp, and when."""

    selection = gs.Selection(
        _NEUTRAL,
        (_LIFE, _WAITING),
        combat="DEATH",
        attacker=("npc_dota_creep_*guys_*", "npc_dota_*guys_siege*"),
        target="npc_dota_neutral_*",
        must_match=False,
        positions=False,
        looks_up=(
            gs.HEROES,
            gs.figures(_STACKED),
            gs.Selection(_NEUTRAL, _HOME, must_match=False, positions=False),
            gs.Selection(_SPAWNER, _SIZE, must_match=False),
        ),
    )
    ends_with_match = True
    view = ".views:CampsView"
    tables = {
        "stacks": gs.Rows(
            _COLUMNS | {"stack": gs.RowNumber}, needs=gs.figures(_STACKED), without=_PLACES
        ),
        "pulls": gs.Rows(
            _COLUMNS | {"kills": int, "pull": gs.RowNumber},
            needs=_KILLS,
            without=_PLACES,
        ),
    }

    class State(gs.State):
        trail: Trail = msgspec.field(default_factory=Trail)
        open: list[Pull] = []
        # These three are of the last moment only, and start with their time.
        spawns: list[tuple[float, int | None]] = []  # each creep's camp
        deaths: list[tuple[float, int | None]] = []
        credits: list[tuple[float, int, int]] = []  # the slot and row of a stack with no camp yet

    def fold(self, state: State, batch: gs.Batch) -> None:
        state.trail.extend(batch)
        credited, kills = _credited(batch), defaultdict(list)
        for step, kill in gs.find_entries(batch):
            kills[step].append(kill)
        creeps = entities_near(batch, [*credited, *kills])
        for step in sorted({*credited, *kills, *creeps}):
            game = batch.game.at(step)
            _note_creeps(state, creeps.get(step, set()), game)
            for slot in credited.get(step, ()):
                number = state.stacks.add(time_s=game, slot=game.player(slot))
                state.credits.append((game.raw_s or 0, slot, number))
            if state.credits and state.spawns:
                _place_stacks(state, game)
            for pull in state.open:
                if pull.awaits_death and (game.raw_s or 0) - pull.last_s <= SAME_EVENT_S:
                    _place_pull(state, pull, game)
            for kill in kills.get(step, ()):
                _pull(state, kill, game)
        state.trail.keep_last(_PULL_S)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        is_unplaced = any(np.isnan(rows.numbers("x")).any() for rows in state.tables.values())
        why = "some stacks or pulls have no camp: the creeps' entities do not tell which"
        result = self.tabulate(match, state.tables, [why] * is_unplaced)
        for lack in match.lacks(_CREEPS):
            if lack.kind is gs.LackKind.ABSENT:  # a log that left them out still has their deaths
                result = result.without("pulls", why=str(lack))
        fields = match.header.schema.ids_by_name
        if match.tick is not None and not any(name.endswith(_STACKED) for name in fields):
            return result.without("stacks", why="this build does not count stacks")
        return result


def _credited(batch: gs.Batch) -> dict[int, list[int]]:
    """By step, a slot for each stack that the game credits in it."""
    changes, credited = batch.game.figure_changes(_STACKED), defaultdict[int, list[int]](list)
    rises = (changes.after - changes.before).clip(max=_MOST_AT_ONCE)
    for row in (rises > 0).nonzero()[0]:
        credited[int(changes.step[row])] += [int(changes.slot[row])] * int(rises[row])
    return credited


def _note_creeps(state: Camps.State, indexes: set[int], game: gs.Game) -> None:
    raw_s, before = game.raw_s or 0, game.before
    state.spawns = [each for each in state.spawns if raw_s - each[0] <= SAME_EVENT_S]
    state.deaths = [each for each in state.deaths if raw_s - each[0] <= SAME_EVENT_S]
    state.credits = [each for each in state.credits if raw_s - each[0] <= SAME_EVENT_S]
    for index in sorted(indexes):
        old, new = _creep_that_is_out(before, index), _creep_that_is_out(game, index)
        if old and old != new:
            state.deaths.append((raw_s, old.get(_HOME)))
        if new and old != new:
            state.spawns.append((raw_s, new.get(_HOME)))


def _creep_that_is_out(game: gs.Game, index: int) -> gs.Entity | None:
    creep = game.entity(index)
    is_out = (
        creep and creep.class_name == _NEUTRAL and not (creep.get(_LIFE) or creep.get(_WAITING))
    )
    return creep if is_out else None


def _place_stacks(state: Camps.State, game: gs.Game) -> None:
    """Each credit goes to the stacked camp that its player had come nearest to."""
    camps, credits = _stacked_camps(state, game), state.credits
    is_plain = len({slot for _, slot, _ in credits}) == 1 and len(camps) <= len(credits)
    pairs = [
        (state.trail.nearest(slot, camp, *(raw_s - s for s in _STACKER_S)), number, camp)
        for raw_s, slot, number in credits
        for camp in camps
    ]
    placed: dict[int, gs.Entity] = {}
    for distance, number, camp in sorted(pairs, key=lambda pair: pair[:2]):
        is_free = number not in placed and camp not in placed.values()
        if is_free and (is_plain or distance <= _REACH):
            placed[number] = camp
            state.stacks.update(stack=number, **_where(camp))
    taken = {camp.handle for camp in placed.values()}
    state.spawns = [each for each in state.spawns if each[1] not in taken]
    state.credits = [each for each in credits if each[2] not in placed]


def _stacked_camps(state: Camps.State, game: gs.Game) -> list[gs.Entity]:
    """Those in which creeps have just spawned, while older ones live."""
    indexes = [creep.index for creep in game.entities(_NEUTRAL)]
    home, life, waiting = game.read((_HOME, _LIFE, _WAITING), game.step, indexes).T
    living = Counter(home[~((life > 0) | (waiting > 0))].tolist())
    new = Counter(camp for _, camp in state.spawns)
    return [*filter(None, (game.by_handle(camp) for camp in new if living[camp] > new[camp]))]


def _pull(state: Camps.State, kill: gs.CombatEntry, game: gs.Game) -> None:
    raw_s, camp = game.raw_s or 0, _camp_of_the_dead(state, game)
    side = "radiant" if "goodguys" in (kill.attacker or "") else "dire"
    state.open = [each for each in state.open if raw_s - each.last_s <= _PULL_S]
    same = (p for p in state.open if p.side == side and (not camp or p.camp in (None, camp.handle)))
    if not (pull := next(same, None)):
        state.open.append(pull := Pull(state.pulls.add(time_s=game, side=side), side, None, raw_s))
    pull.last_s, pull.kills = raw_s, pull.kills + 1
    state.pulls.update(pull=pull.number, kills=pull.kills)
    _place_pull(state, pull, game)


def _place_pull(state: Camps.State, pull: Pull, game: gs.Game) -> None:
    """The puller is the ally who came nearest to the camp."""
    pull.awaits_death = not state.deaths
    if pull.camp is None and (camp := _camp_of_the_dead(state, game)):
        pull.camp, raw_s = camp.handle, game.raw_s or 0
        allies = [player for player in game.players if player.side == pull.side]
        reach = {p: state.trail.nearest(p.slot, camp, raw_s - _PULL_S, raw_s) for p in allies}
        puller = min((p for p in allies if reach[p] <= _REACH), key=reach.__getitem__, default=None)
        state.pulls.update(pull=pull.number, slot=puller, side=pull.side, **_where(camp))


def _camp_of_the_dead(state: Camps.State, game: gs.Game) -> gs.Entity | None:
    """The log names no entity, so a kill has a camp only if the latest deaths are all of one."""
    camps = {camp for raw_s, camp in state.deaths if raw_s == state.deaths[-1][0]}
    return game.by_handle(camps.pop()) if len(camps) == 1 else None


def _where(camp: gs.Entity) -> dict[str, Any]:
    return {"x": camp.x, "y": camp.y, "camp": _SIZES.get(camp.get(_SIZE))}

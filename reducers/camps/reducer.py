"""Stacks, which the game credits, and pulls, in which lane creeps and neutrals kill each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import SAME_EVENT_S
from ..landmarks.camps import HOME, NEUTRAL, SPAWNER
from ..nearby import entities_near
from .trail import NEUTRAL_NAMES, Trail

_HERO_NAMES, _LANE_NAMES = "npc_dota_hero_*", ("npc_dota_creep_*guys_*", "npc_dota_*guys_siege*")
_STACKED, _SIZE = "m_iCampsStacked", "m_Type"
_LIFE, _WAITING = "m_lifeState", "m_bIsWaitingToSpawn"
_SIZES: dict[int | None, str] = dict(enumerate(("small", "medium", "large", "ancient")))
_REACH = 1500  # from a camp to whoever stacked it
_HIT_REACH, _AGGRO_REACH = 900, 600  # from a camp to a puller who hit its creeps, or who did not
_STACKER_S = 10, 3  # the stacker was at the camp between these times before the spawn
_PULL_S = 30  # kills this close are one pull, and the puller was there this long before at most
_MOST_AT_ONCE = 30  # a map has no more camps, so a larger rise of the count is damage
_KILLS = gs.Selection(combat="DEATH")
_CREEPS = gs.Selection(NEUTRAL, must_match=False)
_PLACES = {gs.Selection((SPAWNER, NEUTRAL), must_match=False): "stacks and pulls have no camp"}
_COLUMNS = {
    "time_s": gs.GameTime,
    "slot": gs.Slot,
    "x": float,
    "y": float,
    "camp": str,
    "hero": str,
    "side": str,
}
_CAMP = """x, y, camp: the camp's place, and its size: small, medium, large or ancient. Null if the
    creeps' entities do not tell which camp it was."""
_ABOUT_STACKS = f"""A row for each stack that the game credits to a player, in m_iCampsStacked.

time_s: when the new creeps spawned.
{_CAMP}

Its camp is one where creeps spawned at that moment while older ones lived. If several could be
meant, it is the one that the player was nearest to 3 to 10 s before, within 1,500 units. A stack
with no camp keeps its row, where gem-dota has none: the counter still shows it.
"""
_ABOUT_PULLS = f"""A row for each pull: a side's lane creeps and a camp's neutrals kill each other.

time_s: when the first of those kills was made.
slot, hero: who pulled. Null if that cannot be told.
side: that of the lane creeps.
{_CAMP}
kills: how many neutrals the lane creeps killed. With 0, only lane creeps were killed.

The game does not record a pull, nor blows between creeps, so their kills are the only sign. Kills
at most 30 s apart are one pull. One in which heroes take every last hit, and no lane creep is lost,
leaves no trace. A creep that a hero controls is no neutral.

The puller is the first of the side's heroes to hit a neutral from within 900 units of the camp, in
the 30 s before. If none did, it is the only one who came within 600 units. A pull with no camp
keeps its row, where gem-dota has none.
"""


class Pull(msgspec.Struct):
    number: int
    side: str
    camp: int | None  # its spawner's handle
    last_s: float
    kills: int = 0
    awaits_death: bool = False  # whether its last kill's entry came before any creep died


class Camps(gs.Reducer):
    """Who stacked or pulled which camp, and when.

    Where it runs beside `Laning`, the laning report shows the stacks and pulls up to 10:00 in their
    hero's lane, or else in the lane where the camp lies. They are not added to `lane_events`.

    Its moments are `stack` and `pull`, both minor.
    """

    selection = gs.Selection(
        NEUTRAL,
        (_LIFE, _WAITING),
        combat=("DEATH", "DAMAGE"),
        attacker=(*_LANE_NAMES, NEUTRAL_NAMES, _HERO_NAMES),
        target=(*_LANE_NAMES, NEUTRAL_NAMES),
        must_match=False,
        positions=False,
        looks_up=(
            gs.HEROES,
            gs.figures(_STACKED),
            gs.Selection(NEUTRAL, HOME, must_match=False, positions=False),
            gs.Selection(SPAWNER, _SIZE, must_match=False),
        ),
    )
    ends_with_match = True
    view = ".views:CampsView"
    tables = {
        "stacks": gs.Rows(
            _COLUMNS | {"stack": gs.RowNumber},
            needs=gs.figures(_STACKED),
            without=_PLACES,
            about=_ABOUT_STACKS,
        ),
        "pulls": gs.Rows(
            _COLUMNS | {"kills": int, "pull": gs.RowNumber},
            needs=_KILLS,
            without=_PLACES,
            about=_ABOUT_PULLS,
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
        for step, kill in gs.find_entries(batch, _kills_between_creeps(batch)):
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
        result = self.tabulate(match, state.tables, _unknowns(state))
        for lack in match.lacks(_CREEPS):
            if lack.kind is gs.LackKind.ABSENT:  # a log that left them out still has their deaths
                result = result.without("pulls", why=str(lack))
        fields = match.header.schema.ids_by_name
        if match.tick is not None and not any(name.endswith(_STACKED) for name in fields):
            return result.without("stacks", why="this build does not count stacks")
        return result


def _unknowns(state: Camps.State) -> Iterator[gs.Miss]:
    if any(np.isnan(rows.numbers("x")).any() for rows in state.tables.values()):
        why = "the creeps' entities do not always tell which camp it was"
        yield gs.Causes.miss("some stacks or pulls have no camp", why, "camps")
    if (np.isnan(state.pulls.numbers("slot")) > np.isnan(state.pulls.numbers("x"))).any():
        why = "it is not always plain who drew a camp's creeps out"
        yield gs.Causes.miss("some pulls have no player", why, "who pulled")


def _kills_between_creeps(batch: gs.Batch) -> NDArray[np.bool_]:
    """By entry: whether a lane creep killed a neutral, or the reverse, and no hero owned either."""
    attacker, target, *sources = (
        gs.names_of(batch, each)
        for each in ("attacker", "target", "damage_source", "target_source")
    )
    is_between = attacker.fits(*_LANE_NAMES) & target.fits(NEUTRAL_NAMES)
    is_between |= attacker.fits(NEUTRAL_NAMES) & target.fits(*_LANE_NAMES)
    for source in sources:
        is_between &= ~source.fits(_HERO_NAMES)
    is_between &= batch.combat.type == gs.CombatType.DEATH.value
    return is_between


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
            state.deaths.append((raw_s, old.get(HOME)))
        if new and old != new:
            state.spawns.append((raw_s, new.get(HOME)))


def _creep_that_is_out(game: gs.Game, index: int) -> gs.Entity | None:
    creep = game.entity(index)
    is_out = creep and creep.class_name == NEUTRAL and not (creep.get(_LIFE) or creep.get(_WAITING))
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
    indexes = [creep.index for creep in game.entities(NEUTRAL)]
    home, life, waiting = game.read((HOME, _LIFE, _WAITING), game.step, indexes).T
    living = Counter(home[~((life > 0) | (waiting > 0))].tolist())
    new = Counter(camp for _, camp in state.spawns)
    return [*filter(None, (game.by_handle(camp) for camp in new if living[camp] > new[camp]))]


def _pull(state: Camps.State, kill: gs.CombatEntry, game: gs.Game) -> None:
    """A lane creep's death keeps a pull going or starts one, but does not tell the camp."""
    is_of_neutral = (kill.target or "").startswith(NEUTRAL_NAMES[:-1])
    raw_s, camp = game.raw_s or 0, _camp_of_the_dead(state, game) if is_of_neutral else None
    side = "radiant" if "goodguys" in f"{kill.attacker} {kill.target}" else "dire"
    state.open = [each for each in state.open if raw_s - each.last_s <= _PULL_S]
    same = (p for p in state.open if p.side == side and (not camp or p.camp in (None, camp.handle)))
    if not (pull := next(same, None)):
        state.open.append(pull := Pull(state.pulls.add(time_s=game, side=side), side, None, raw_s))
    pull.last_s, pull.kills = raw_s, pull.kills + is_of_neutral
    state.pulls.update(pull=pull.number, kills=pull.kills)
    if is_of_neutral:
        _place_pull(state, pull, game)


def _place_pull(state: Camps.State, pull: Pull, game: gs.Game) -> None:
    pull.awaits_death = not state.deaths
    if pull.camp is None and (camp := _camp_of_the_dead(state, game)):
        pull.camp, puller = camp.handle, _puller(state.trail, pull.side, camp, game)
        state.pulls.update(pull=pull.number, slot=puller, side=pull.side, **_where(camp))


def _puller(trail: Trail, side: str, camp: gs.Entity, game: gs.Game) -> gs.PlayerState | None:
    """The ally who hit the camp first, or else the only one who came close enough to draw it."""
    allies = {player.slot: player for player in game.players if player.side == side}
    when = (game.raw_s or 0) - _PULL_S, game.raw_s or 0
    hitters = [slot for slot in trail.hitters(camp, _HIT_REACH, *when) if slot in allies]
    found = hitters[:1] or [s for s in allies if trail.nearest(s, camp, *when) <= _AGGRO_REACH]
    return allies[found[0]] if len(found) == 1 else None


def _camp_of_the_dead(state: Camps.State, game: gs.Game) -> gs.Entity | None:
    """The log names no entity, so a kill has a camp only if the latest deaths are all of one."""
    camps = {camp for raw_s, camp in state.deaths if raw_s == state.deaths[-1][0]}
    return game.by_handle(camps.pop()) if len(camps) == 1 else None


def _where(camp: gs.Entity) -> dict[str, Any]:
    return {"x": camp.x, "y": camp.y, "camp": _SIZES.get(camp.get(_SIZE))}

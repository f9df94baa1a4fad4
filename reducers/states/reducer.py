"""A row for each player and second: the data set that a model or an overlay starts from."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..vision.sight import SIGHT, sight
from .buybacks import PRICES, SPENT, Payments, cost_of

_FIELDS = "m_lifeState", "m_flRespawnTime", "m_iHealth", "m_iMaxHealth", "m_flMana", "m_flMaxMana"
_FIGURES = "level", "xp", "reliable_gold", "unreliable_gold", "net_worth", "m_flBuybackCooldownTime"
_VITALS = gs.Selection(gs.HEROES.classes, _FIELDS, must_match=False)
_INVENTORY = 6  # the positions before the backpack
_COLUMNS = {
    "time_s": gs.Second,
    "slot": gs.Slot,
    "x": float,
    "y": float,
    "is_alive": bool,
    "respawn_s": float,
    "health": int,
    "max_health": int,
    "mana": float,
    "max_mana": float,
    "level": int,
    "xp": int,
    "gold": int,
    "net_worth": int,
    "buyback_cost": int,
    "can_buy_back": bool,
    "items": list[str],
    "is_seen": bool,
}
_ABOUT = """A row for each real hero and second, from the hero's spawn to the match's end.

is_alive: whether the hero lives.
respawn_s: the seconds until it is due back. That is 0 while it lives.
health, max_health, mana, max_mana: the hero's own. Mana is rounded to a tenth.
level, xp, net_worth: the game's own counters, as in ledger.
gold: in hand, reliable and unreliable together.
buyback_cost: 200 and a thirteenth of the net worth, rounded down.
can_buy_back: whether the player has that gold and no buyback on cooldown, dead or alive.
items: those in the six places of the inventory, in their order.
is_seen: whether the enemy sees the hero, as in vision.

It is read at the same steps as positions. A column that the source does not tell is null, and a
warning names it.

A replay does not hold the cost of a buyback, and patches change the formula. Ours came with patch
7.29, fits the game's own posts from 2021 to 2025, and is unchanged in the notes up to 7.42.

buyback_cost and can_buy_back are null, with a warning, in these cases:
- Most of the match's buybacks, or of the player's own, are over 3% off. `gem-stream verify` shows
  each difference.
- The match may be older than the formula, and nobody has bought back.
- The player is Doom, whom a facet charged more from 7.36 to 7.39, and he has not bought back.
"""


class StatesResult(gs.TableResult, frozen=True, kw_only=True):
    """The table `player_states`, which is also to be had as an array for machine learning.

    features: the names of the columns that `to_numpy` can give, which are the numbers and flags.
    """

    features = tuple(name for name, kind in _COLUMNS.items() if kind in (float, int, bool))

    @property
    def seconds(self) -> NDArray[np.int64]:
        """The second from the horn of each reading, which is the first axis of `to_numpy`."""
        return np.unique(self._numbers("time_s")).astype(np.int64)

    def to_numpy(self, features: Sequence[str] = features) -> NDArray[np.float32]:
        """These features, or all of them, as float32 by reading, slot and feature.

        A null is NaN, and so is a hero that is not there yet.
        """
        features = [features] if isinstance(features, str) else features
        if unknown := [name for name in features if name not in self.features]:
            raise gs.UsageError(f"{unknown[0]!r} is no feature: use {', '.join(self.features)}")
        seconds, readings = np.unique(self._numbers("time_s"), return_inverse=True)
        slots = self._numbers("slot").astype(np.intp)
        array = np.full((len(seconds), gs.SLOTS, len(features)), np.nan, np.float32)
        for place, name in enumerate(features):
            array[readings, slots, place] = self._numbers(name)
        return array

    def _numbers(self, name: str) -> NDArray[np.float64]:
        """A column of the rows that have a time, which none has until the horn."""
        table = self._table("player_states")
        is_timed = ~table.to_numpy("time_s").mask
        return np.asarray(np.ma.filled(table.to_numpy(name)[is_timed].astype(float), np.nan))


class States(gs.Sampler[StatesResult]):
    """Each player's place, health, mana, gold, buyback and items, second by second.

    `States(every_s=10)` reads every tenth second. The result is a `StatesResult`.
    """

    selection = gs.Selection(looks_up=(_VITALS, gs.figures(*_FIGURES), PRICES, gs.ITEMS, SIGHT))
    has_pre_game = True
    view = ".views:StatesView"
    tables = {
        "player_states": gs.Rows(_COLUMNS, key=("slot", "time_s"), needs=gs.PLAYERS, about=_ABOUT)
    }

    class State(gs.Sampler.State):
        payments: Payments = msgspec.field(default_factory=Payments)

    def __init__(self, every_s: int = 1) -> None:
        self.every_s = every_s

    def fold(self, state: State, batch: gs.Batch) -> None:
        super().fold(state, batch)
        state.payments.fold(batch.game)

    def sample(self, state: State, due: gs.Due, game: gs.Game) -> None:
        heroes, now_s = game.hero_indexes(), due.raw_s[:, None]
        vitals = game.read(_FIELDS, due.step[:, None], heroes)
        life, respawns_s, health, max_health, mana, max_mana = np.moveaxis(vitals, -1, 0)
        figures = game.figures(_FIGURES, due.step)
        level, xp, reliable, unreliable, net_worth, cooled_s = np.moveaxis(figures, -1, 0)
        x, y = np.moveaxis(game.positions(due.step), -1, 0)
        gold, wait_s = reliable + unreliable, np.round(respawns_s - now_s, 3)
        # A build that does not count the gold spent on buybacks is older than the formula.
        cost = cost_of(net_worth) if game.has_figure(SPENT) else np.nan
        can_buy_back = np.where(np.isnan(gold + cost + cooled_s), np.nan, gold >= cost)
        due.add(
            state.player_states,
            heroes >= 0,
            x=x,
            y=y,
            is_alive=np.where(np.isnan(life), np.nan, life == 0),
            respawn_s=np.where(life == 0, 0, np.where(wait_s >= 0, wait_s, np.nan)),
            health=health,
            max_health=max_health,
            mana=np.round(mana, 1),
            max_mana=np.round(max_mana, 1),
            level=level,
            xp=xp,
            gold=gold,
            net_worth=net_worth,
            buyback_cost=cost,
            can_buy_back=np.where(cooled_s > now_s, False, can_buy_back),
            items=_inventories(game.items(due.step)[..., :_INVENTORY]),
            is_seen=sight(game, due.step),
        )

    def result(self, state: State, match: gs.Match) -> StatesResult:
        table = self.tables_so_far(state, match)["player_states"]
        warnings = [*self.readings(state, match).warnings("player_states")]
        empty = _empty_columns(table) if match.end else []
        doubts = {each.slot: state.payments.doubt(each, match.match_id) for each in match.players}
        for why in dict.fromkeys(filter(None, doubts.values())):
            slots = [slot for slot in doubts if doubts[slot] == why]
            effect = f"buyback_cost and can_buy_back are null in slots {gs.Causes.spans(slots)}"
            warnings.append(gs.Causes.miss(effect, why, "who can buy back"))
            table = _without_buybacks(table, slots)
        if empty:
            warning = f"in player_states, the source does not tell {', '.join(empty)}"
            warnings.append(gs.Miss(warning, gs.Causes.NO_FIGURE, ("players' states",)))
        return self.tabulate(match, {"player_states": table}, warnings, StatesResult)


def _inventories(items: NDArray[np.object_]) -> gs.Names:
    """The lists of items, by reading and slot. Python runs only where an inventory has changed."""
    is_new = np.ones(items.shape[:2], bool)
    is_new[1:] = (items[1:] != items[:-1]).any(axis=-1)
    lists = [None if None in held else [*filter(None, held)] for held in items[is_new].tolist()]
    numbers = is_new.cumsum().reshape(is_new.shape) * is_new  # from 1, and 0 for a repeat
    return gs.Names(np.maximum.accumulate(numbers) - 1, lists)


def _without_buybacks(table: gs.Table, slots: list[int]) -> gs.Table:
    is_lost, names = np.isin(table.to_numpy("slot").data, slots), ("buyback_cost", "can_buy_back")
    columns = zip(table.columns, table.data, strict=True)
    data = [each._replace(null=each.null | (is_lost & (name in names))) for name, each in columns]
    return gs.Table.sharing(table.columns, data, table.key)


def _empty_columns(table: gs.Table) -> list[str]:
    columns = zip(table.columns, table.data, strict=True)
    return [name for name, each in columns if len(table) and each.null.all()]

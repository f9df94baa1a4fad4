"""Orders and pings by the minute, and the pauses."""

from collections import Counter
from itertools import pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from .pauses import Pauses

Integers = NDArray[np.int64]

_ORDER, _PING = "SpectatorPlayerUnitOrders", "LocationPing"
_ORDERS, _PINGS = range(2)  # the columns of a minute's counts
_WHO = {"slot": int, "hero": str, "side": str}
_COLUMNS = {"slot": int, "minute": int, "orders": int, "pings": int, **_WHO}


class ActivityState(msgspec.Struct):
    pauses: Pauses
    order_types: Counter[tuple[int, int]]  # by slot and type
    minutes: dict[int, Integers] = {}  # the counts by slot and column
    early: list[NDArray[np.float64]] = []  # rows of raw time, slot and column, until the horn


class ActivityResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ActivityView

        return [ActivityView(self)]


class Activity(gs.Reducer[ActivityState, ActivityResult]):
    selection = gs.Selection(
        gs.OWNERS.classes,
        ("m_nPlayerID", "m_iPlayerID"),
        messages=(_ORDER, _PING),
        must_match=False,
        looks_up=gs.OWNERS,
        is_optional=True,
    )

    def start(self) -> ActivityState:
        return ActivityState(Pauses(), Counter())

    def fold(self, state: ActivityState, batch: gs.Batch) -> None:
        state.pauses.fold(batch)
        raw_s, horn_s = batch.steps.raw_s, batch.facts.horn_s
        if len(batch.messages.step):
            orders, pings = _orders(batch), _pings(batch)
            _count_types(state, orders)
            for column, rows in (_ORDERS, orders), (_PINGS, pings):
                if len(rows):
                    columns = raw_s[rows[:, 0]], rows[:, 1], np.full(len(rows), column)
                    state.early.append(np.column_stack(columns))
        if horn_s is not None:
            _count(state, raw_s[~np.isnan(raw_s)], horn_s)

    def result(self, state: ActivityState, match: gs.Match) -> ActivityResult:
        pauses = ActivityResult.of(match, pauses=state.pauses.rows)
        needs = gs.Selection(gs.OWNERS.classes, messages=self.selection.messages)
        if match.tick is not None and not state.order_types and not gs.Causes(match).lacking(needs):
            why = "there is no table activity or order_types: the source has no orders"
            return ActivityResult(match=match, warnings=(why,)) | pauses
        tables = {"activity": _by_minute(state, match), "order_types": _by_type(state, match)}
        return ActivityResult.of(match, needs, warnings=(), **tables) | pauses


def _orders(batch: gs.Batch) -> Integers:
    """Rows of step, slot and type. An order names the entity of its player's controller."""
    orders = gs.message_numbers(batch, _ORDER, ("entindex", "order_type"))
    changes = orders[:, 0].searchsorted(batch.entities.step).tolist()  # of the controllers
    for start, stop in pairwise(sorted({0, *changes, len(orders)})):
        game, indexes = batch.game.at(int(orders[start, 0])), orders[start:stop, 1].copy()
        for index in set(indexes.tolist()):
            player = (entity := game.entity(index)) and entity.owner
            orders[start:stop, 1][indexes == index] = player.slot if player else -1
    return orders.compress(orders[:, 1] >= 0, axis=0)


def _pings(batch: gs.Batch) -> Integers:
    """Rows of step and slot. Those of spectators and coaches are left out."""
    pings = gs.message_numbers(batch, _PING, ("player_id",)).tolist()
    slots = {player.row: player.slot for player in batch.facts.players}
    return np.array([(step, slots[id]) for step, id in pings if id in slots], np.int64).reshape(
        -1, 2
    )


def _count_types(state: ActivityState, orders: Integers) -> None:
    found, counts = np.unique(orders[:, 2] * gs.SLOTS + orders[:, 1], return_counts=True)
    for both, count in zip(found.tolist(), counts.tolist(), strict=True):
        state.order_types[both % gs.SLOTS, both // gs.SLOTS] += count


def _no_counts() -> Integers:
    return np.zeros((gs.SLOTS, 2), np.int64)


def _count(state: ActivityState, seen_s: NDArray[np.float64], horn_s: float) -> None:
    """Each minute that is seen gets counts, so that one without an order has 0."""
    rows, state.early = np.concatenate([np.zeros((0, 3)), *state.early]), []
    rows = rows.compress(~np.isnan(rows[:, 0]), axis=0)
    minutes, (slot, column) = (rows[:, 0] - horn_s) // 60, rows[:, 1:].T.astype(np.int64)
    for minute in np.unique(np.append(minutes, (seen_s - horn_s) // 60)).tolist():
        counts = state.minutes.setdefault(int(minute), _no_counts())
        cells = (2 * slot + column)[minutes == minute]
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)


def _by_minute(state: ActivityState, match: gs.Match) -> gs.Table:
    """Until the horn has sounded, the minute is null."""
    minutes: list[tuple[int | None, Integers]] = [
        (m, state.minutes[m]) for m in sorted(state.minutes)
    ]
    if state.early:
        slot, column = np.concatenate(state.early)[:, 1:].T.astype(np.int64)
        minutes.append((None, _no_counts()))
        np.add.at(minutes[-1][1], (slot, column), 1)
    rows = [
        (player.slot, minute, *counts[player.slot].tolist(), player.hero, player.side)
        for minute, counts in minutes
        for player in match.players
    ]
    return gs.Table(_COLUMNS, rows, ("slot", "minute"))


def _by_type(state: ActivityState, match: gs.Match) -> gs.Table:
    players = {player.slot: player for player in match.players}
    rows = [
        (slot, players[slot].hero, players[slot].side, order_type, count)
        for (slot, order_type), count in sorted(state.order_types.items())
        if slot in players
    ]
    return gs.Table(_WHO | {"order_type": int, "orders": int}, rows, ("slot", "order_type"))

"""Orders and pings by the minute, and the pauses."""

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import OWNERS

Integers = NDArray[np.int64]

_PING = "LocationPing"
_INPUT = gs.Selection(messages=("SpectatorPlayerUnitOrders", _PING), looks_up=OWNERS)
_BY_MINUTE = {"slot": gs.Slot, "minute": int, "orders": int, "pings": int, "hero": str, "side": str}
_CELLS = 2 * gs.SLOTS  # of a minute's counts: each slot's orders, then each slot's pings
_TICKS_PER_S = 30
_UNTIMED = gs.Miss(
    "some pauses have no length_s: their start or end is not seen",
    "the start or end of a pause is not seen",
    ("pauses",),
)
_ABOUT_ACTIVITY = """A row for each player and each minute that the source shows.

minute: 0 is from 0:00 up to 1:00, and -1 the minute before. Null until the horn has sounded. A
    minute at an end of the source or of a gap counts only its part that is seen.
orders: commands to any of the player's units, such as a move, a cast or a purchase. Those given in
    a pause count too.
pings: those on the map.

A source with no orders at all, as of bots, has neither this table nor order_types. OpenDota goes on
counting after the match's end, and stops at a match's 10,000th ping. We do neither.
"""
_ABOUT_TYPES = """A row for each player and type of order.

order_type: the game's number. 1 and 2 move, 3 and 4 attack, 5 to 9 cast, 10 holds, 11 learns, 16
    buys, 17 sells and 21 stops.
orders: how many the player gave in the whole match.
"""
_ABOUT_PAUSES = """A row for each pause.

time_s: where the clock stood.
length_s: in real seconds. Null while it lasts, or if the source does not show its start or its end.
"""


class Activity(gs.Reducer):
    """How many orders and pings each player gave, and when the game was paused.

    Its minor moments are pause and unpause.
    """

    selection = gs.Selection(messages=_INPUT.messages, looks_up=(gs.PLAYERS, OWNERS))
    ends_with_match = True
    view = ".views:ActivityView"
    tables = {
        "activity": gs.Rows(_BY_MINUTE, ("slot", "minute"), needs=_INPUT, about=_ABOUT_ACTIVITY),
        "order_types": gs.Sums(
            {"slot": gs.Slot, "order_type": int, "orders": int},
            of="orders",
            needs=_INPUT,
            about=_ABOUT_TYPES,
        ),
        "pauses": gs.Rows(
            {"time_s": gs.GameTime, "length_s": float, "pause": gs.RowNumber},
            needs=(),
            about=_ABOUT_PAUSES,
        ),
    }

    class State(gs.State):
        minutes: dict[int, Integers] = {}  # the counts of each minute that is seen
        # The raw time and the cell of each order or ping that waits for the horn to get its minute.
        early: NDArray[np.float64] = msgspec.field(default_factory=lambda: np.zeros((2, 0)))
        is_paused: bool = False
        paused_at: int | None = None  # the tick at which the present pause began, if that was seen
        tick: int | None = None  # of the last step

    def fold(self, state: State, batch: gs.Batch) -> None:
        _note_pauses(state, batch)
        if len(batch.messages.step):
            orders = gs.orders_of(batch)
            state.order_types.extend(slot=orders.slot, order_type=orders.type, orders=1)
            ping_steps, ids = gs.message_numbers(batch, _PING, ["player_id"]).T
            pingers = batch.game.slots_with_ids(ids)
            is_players = np.concatenate((orders.slot, pingers)) >= 0
            raw_s = batch.steps.raw_s[np.concatenate((orders.step, ping_steps))]
            new = np.array((raw_s, np.concatenate((orders.slot, pingers + gs.SLOTS))))
            state.early = np.hstack((state.early, new.compress(is_players, axis=1)))
        if batch.facts.horn_s is not None:
            _count(state, batch, batch.facts.horn_s)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        minutes: dict[int | None, Integers] = {m: state.minutes[m] for m in sorted(state.minutes)}
        if state.early.size:
            minutes[None] = np.bincount(state.early[1].astype(np.int64), minlength=_CELLS)
        slots, activity = [player.slot for player in match.players], state.activity.empty()
        counts = np.array([*minutes.values()], np.int64).reshape(-1, 2, gs.SLOTS)[..., slots]
        activity.extend(
            slot=np.tile(np.array(slots, np.int64), len(minutes)),
            minute=[minute for minute in minutes for _ in slots],
            orders=counts[:, 0].ravel(),
            pings=counts[:, 1].ravel(),
        )
        result = self.tabulate(match, state.tables | {"activity": activity})
        if match.tick is not None and not len(state.order_types):
            return result.without("activity", "order_types", why="the source has no orders")
        return result


def _count(state: Activity.State, batch: gs.Batch, horn_s: float) -> None:
    """Each minute that is seen gets counts, so that one without an order has 0."""
    (raw_s, cells), state.early = state.early, np.zeros((2, 0))
    minutes, cells = np.floor((raw_s - horn_s) / 60), cells.astype(np.int64)
    seen = np.unique(np.append(minutes, np.floor(batch.time_s / 60)))
    for minute in seen[np.isfinite(seen)].tolist():
        counts = np.bincount(cells[minutes == minute], minlength=_CELLS)
        state.minutes[int(minute)] = state.minutes.get(int(minute), 0) + counts


def _note_pauses(state: Activity.State, batch: gs.Batch) -> None:
    """The clock stands still in a pause, so its length is counted in the server's ticks."""
    paused, ticks = batch.steps.paused, batch.steps.net_tick
    if batch.gap:
        state.paused_at = state.tick = None
    was_paused = np.concatenate(([state.is_paused], paused[:-1]))
    for step in (paused != was_paused).nonzero()[0].tolist():
        tick, before = int(ticks[step]), int(ticks[step - 1]) if step else state.tick
        is_seen = before is not None and tick - before <= gs.Seconds.CLOSE_S * _TICKS_PER_S
        if not is_seen:
            batch.game.warn(_UNTIMED)
        if paused[step]:
            state.paused_at = tick if is_seen else None
            state.pauses.add(time_s=batch.game.at(step))
        elif is_seen and state.paused_at is not None:
            length_s = round((tick - state.paused_at) / _TICKS_PER_S, 3)
            state.pauses.update(pause=len(state.pauses), length_s=length_s)
    state.is_paused, state.tick = bool(paused[-1]), int(ticks[-1])

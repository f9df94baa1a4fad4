"""Sampling by the clock: the base of each reducer that reads the game every so many seconds."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.engine import reducer
from gem_stream.engine.reducer import R, Reducer
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.facts import SLOTS
from gem_stream.events.lacks import Miss
from gem_stream.events.match import Match
from gem_stream.game.causes import Causes
from gem_stream.game.seconds import SAME_S, Floats, Seconds
from gem_stream.game.view import Game
from gem_stream.game_time import whole_second
from gem_stream.tables.cells import ExactSecond, Second
from gem_stream.tables.names import Names
from gem_stream.tables.rows import Rows
from gem_stream.tables.sums import Sums
from gem_stream.tables.table import Table

_KEPT_S = 5  # while the horn is unknown, the readings of this long may turn out to follow it


class Due(NamedTuple):
    """The readings that one batch brings to a `gs.Sampler`, as arrays by reading.

    step: the place in the batch at which to read. Several readings may share one.
    second: the time that the reading stands for, as a `gs.Second` column takes it.
    raw_s: the raw time of its step.
    game: the game, as `sample` gets it too.
    """

    game: Game
    step: NDArray[np.intp]
    second: Floats
    raw_s: Floats

    def add(self, rows: Rows, keep: Any = True, /, **columns: Any) -> None:
        """Add a row for each reading and player, or for those that the mask `keep` picks.

        `keep` and each column are arrays by reading and slot, or broadcast to that. The
        `gs.Second` column, `slot`, `hero` and `side` are filled in.
        """
        players = {player.slot: player for player in self.game.facts.players}
        grid = np.empty((len(self.step), SLOTS), np.bool_)
        grid[:] = [slot in players for slot in range(SLOTS)]
        grid &= keep
        reading, slots = grid.nonzero()
        for name, values in columns.items():
            is_whole = isinstance(values, Names) or np.shape(values) == grid.shape
            columns[name] = (values if is_whole else np.broadcast_to(values, grid.shape))[grid]
        for name in {"hero", "side"}.intersection(rows.columns).difference(columns):
            by_slot = [getattr(players.get(slot), name, None) for slot in range(SLOTS)]
            columns[name] = Names(slots, by_slot)
        columns |= dict.fromkeys(_second_column(rows), self.second[reading])
        rows.extend(slot=slots, **columns)


class Readings(NamedTuple):
    """The readings that a `gs.Sampler` took. Until the horn is known, there are none.

    match, every_s: as they were given.
    time_s: by reading, the game time that it stands for.
    read_s: by reading, the game time of its step.
    reached_s: the last second that the clock came to. It is minus infinity before the horn.
    """

    match: Match
    every_s: float
    time_s: Floats
    read_s: Floats
    reached_s: float

    def due(self, until_s: float = math.inf) -> int:
        """How many readings were due, from 0:00 to `until_s` or to the last second reached."""
        last_s = min(self.reached_s, until_s)
        return math.floor(last_s / self.every_s + SAME_S) + 1 if last_s >= 0 else 0

    def missing(self, until_s: float = math.inf) -> dict[str, list[range]]:
        """By cause: the numbers of the readings that were due and not taken. That of 0:00 is 0."""
        count, numbers = self.due(until_s), np.rint(self.time_s / self.every_s).astype(int)
        edges = np.concatenate(([-1], numbers[(numbers >= 0) & (numbers < count)], [count]))
        missing = defaultdict(list)
        for at in np.flatnonzero(np.diff(edges) > 1).tolist():
            hole = range(edges[at] + 1, edges[at + 1])
            missing[Causes(self.match).unsampled(hole.start * self.every_s)].append(hole)
        return dict(missing)

    def warnings(self, name: str) -> Iterator[Miss]:
        """The warnings for the table `name`: why it lacks readings, or has late ones."""
        for why, holes in self.missing().items():
            count = sum(map(len, holes))
            yield Causes.miss(f"{name} lacks {count} reading{'s' * (count > 1)}", why)
        yield from self.late(name)
        if self.reached_s < 0 and (why_not := Causes(self.match).unreached(self.reached_s)):
            yield Causes.miss(f"{name} has no readings from 0:00 on", why_not)

    def late(self, name: str) -> Iterator[Miss]:
        """A warning for the table `name`, if a reading was taken over 2 s late."""
        if (late_s := (self.read_s - self.time_s).max(initial=0)) > Seconds.CLOSE_S:
            late = f"the readings of {name} are up to {late_s:.0f} s late"
            yield Miss(f"{late}, as the replay's packets are far apart", Causes.FAR_APART)


class Sampler(Reducer[Any, R]):
    """A reducer that reads the game at 0:00, and then every `every_s` seconds to the match's end.

    Declare `tables` that have a `gs.Second` column, look up what you read, and define `sample`.

    every_s: whole seconds.
    has_pre_game: whether the readings before 0:00 are wanted too.
    until_s: the time of the last reading, if that comes before the match's end.

    All samplers read a second at the step at which OpenDota does, so their tables can be joined on
    `slot` and `time_s`. That is the first step whose raw time, rounded half up, is so many seconds
    past the rounded horn: up to a second before the exact time.

    Where packets are over 2 s apart, a step stands only for the latest reading that is due. After a
    gap, and where a source or a window starts, it does so only within a second of that reading. The
    others have no rows. Warnings give the cause, and say if readings are over 2 s late.
    """

    every_s: float = 1
    has_pre_game: bool = False
    until_s: float | None = None
    ends_with_match = True

    class State(reducer.State):
        """To remember more, subclass it. Rows with a `gs.Second` column may be among its fields."""

        seconds: Seconds = msgspec.field(default_factory=Seconds)
        taken: Rows = msgspec.field(
            default_factory=lambda: Rows({"second": ExactSecond, "raw_s": float})
        )
        knows_horn: bool = False
        is_done: bool = False

    def sample(self, state: Any, due: Due, game: Game) -> None:
        """Read the game at the steps `due.step`, and add rows, such as with `due.add`.

        The reading of 0:00 can come before the horn is known, so until then this is called for
        every second. The rows of the unwanted ones are dropped later, by their `gs.Second` column.
        So keep readings only in such rows, and add them up in `result`.
        """
        raise NotImplementedError(
            f"{type(self).__name__} needs a method sample(self, state, due, game)"
        )

    def start(self) -> Any:
        state = reducer.new_state(self.State, self.tables)
        is_whole = self.every_s >= 1 and self.every_s % 1 == 0
        for name, rows in state.tables.items():
            if Second in rows.columns.values() and not is_whole:
                raise UsageError(f"every_s is whole seconds from 1, not {self.every_s!r}")
            if _second_column(rows):
                if isinstance(rows, Sums):
                    raise TypeError(f"{name} has a gs.Second column, so it must be a gs.Rows")
                state.tables[name] = Rows(rows.columns)  # no reading comes twice: it needs no index
        vars(state).update(state.tables)
        return state

    def fold(self, state: Any, batch: Batch) -> None:
        super().fold(state, batch)
        horn_s = batch.facts.horn_s
        if horn_s is not None and not state.knows_horn:
            state.knows_horn = True
            for rows, seconds in _sampled_rows(state):
                rows.keep(self._is_wanted(seconds - whole_second(horn_s)))
        if not batch.facts.over:
            self._take_readings(state, batch)
        is_past = self.until_s is not None and state.seconds.reached_from(horn_s) >= self.until_s
        state.is_done = batch.facts.over or is_past

    def is_done(self, state: Any) -> bool:
        return bool(state.is_done)

    def result(self, state: Any, match: Match) -> R:
        warnings = self.readings(state, match).warnings(next(iter(self.tables), self.label()))
        return cast(R, self.tabulate(match, self.tables_so_far(state, match), warnings))

    def tables_so_far(self, state: Any, match: Match) -> dict[str, Table]:
        """The declared tables, finished, for a `result` of your own.

        Until the horn tells which readings are wanted, they show only if all of them are.
        """
        is_settled = state.knows_horn or (self.has_pre_game and self.every_s == 1)
        tables = {}
        for name, rows in state.tables.items():
            table = (rows if is_settled or not _second_column(rows) else rows.empty()).table(match)
            tables[name] = table.with_key(self.tables[name].key)
        return tables

    def readings(self, state: Any, match: Match) -> Readings:
        """The `gs.Readings` that were taken and missed, for warnings of your own."""
        horn_s = match.facts.horn_s
        if horn_s is None or not state.knows_horn:
            return Readings(match, self.every_s, np.zeros(0), np.zeros(0), -math.inf)
        time_s = state.taken.numbers("second") - whole_second(horn_s)
        reached_s = min(state.seconds.reached_from(horn_s), self._last_s)
        read_s = state.taken.numbers("raw_s") - horn_s
        return Readings(match, self.every_s, time_s, read_s, reached_s)

    @property
    def _last_s(self) -> float:
        return math.inf if self.until_s is None else self.until_s

    def _is_wanted(self, time_s: Floats) -> NDArray[np.bool_]:
        is_due = abs(np.rint(time_s / self.every_s) * self.every_s - time_s) < SAME_S
        return is_due & (time_s <= self._last_s) & ((time_s >= 0) | self.has_pre_game)

    def _take_readings(self, state: Any, batch: Batch) -> None:
        steps, seconds = state.seconds.due(batch, self.every_s)
        if not len(steps):
            return
        if (horn_s := batch.facts.horn_s) is not None:
            keep = self._is_wanted(seconds - whole_second(horn_s))
        else:
            oldest = -math.inf if self.has_pre_game else seconds[-1] - _KEPT_S
            keep = seconds > oldest
            for rows, earlier in () if self.has_pre_game else _sampled_rows(state):
                rows.keep(earlier > oldest)
        if len(steps := steps[keep]):
            due = Due(batch.game, steps, seconds[keep], batch.steps.raw_s[steps])
            state.taken.extend(second=due.second, raw_s=due.raw_s)
            untimed = _untimed_versions(state) if horn_s is None else {}
            self.sample(state, due, batch.game)
            for name in (n for n, version in untimed.items() if state.tables[n].version != version):
                raise TypeError(
                    f"sample fills {name}, so that must be a gs.Rows with a gs.Second column. Some "
                    "readings from before the horn are dropped later, and are found by it"
                )


def _second_column(rows: Rows) -> list[str]:
    """A list of the name of the column that holds a reading's second. It may be empty."""
    return [name for name, kind in rows.columns.items() if kind is Second or kind is ExactSecond]


def _untimed_versions(state: reducer.State) -> dict[str, object]:
    """The version of each table in which an unwanted reading could not be found or replaced."""
    return {
        name: rows.version
        for name, rows in state.tables.items()
        if not _second_column(rows) and (isinstance(rows, Sums) or not rows.key)
    }


def _sampled_rows(state: reducer.State) -> Iterator[tuple[Rows, Floats]]:
    """Each table of a state that has readings, with each row's raw second."""
    for rows in (*state.tables.values(), *msgspec.structs.astuple(state)):
        for name in _second_column(rows) if isinstance(rows, Rows) and len(rows) else ():
            yield rows, rows.numbers(name)

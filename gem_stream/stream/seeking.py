"""Starts a stored replay at its last full packet before the moment that a demand names.

Up to that packet the decoder follows only the facts and the string tables, so a fault in other
entities goes unseen. A full packet's own tables cannot stand in, as they can be from the future. If
the packet cannot restate all that went before, the replay is read from its start.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import takewhile

from gem_stream.decoder.decoder import Decoder
from gem_stream.decoder.packets import Split
from gem_stream.errors import DamageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import LAST_TICK, Demand
from gem_stream.events.header_and_end import Header
from gem_stream.sources.frames import Frames
from gem_stream.wire.ids import TICKS_PER_SECOND, Command

Records = Generator[Record, None, None]
Runs = Iterator[tuple[Frames, Split]]

_MARGIN_S = 0.1  # for the rounding of times
_MOST_HELD_BYTES = 32 << 20  # a minute, from one full packet to the next, takes about 6 MiB


def seek_or_read(read: Callable[[bool], Records], demand: Demand) -> Records:
    """`read` takes whether to seek. If that misses, as in a damaged replay, all is read anew.

    The state at a replay's end is never sought, so that it shows whether all can be decoded.
    """
    has_moment = demand.from_tick not in (None, LAST_TICK) or (demand.from_time_s or 0) > 0
    with closing(read(has_moment)) as records:
        yield next(records)
        first = next(records)
        if not has_moment or (isinstance(first, Batch) and _is_before(demand, *_when(first, 0))):
            yield first
            del first  # or it would be kept until the end
            yield from records
            return
    with closing(read(False)) as records:
        next(records)
        yield from records


class Seeker:
    def __init__(self, decoder: Decoder, demand: Demand) -> None:
        self._decoder, self._demand = decoder, demand
        self._tick, self._time_s = 0, 0.0  # of the last step that was passed over

    def passes_over(self, record: Header | Batch) -> bool:
        """Whether a record lies before the start. Ask as soon as the decoder gives each one."""
        if isinstance(record, Header) or self._decoder.start_tick is None:
            return False
        self._tick, self._time_s = _when(record, -1)
        return True

    def look_ahead(self, runs: Runs) -> Runs:
        """Holds each full packet's run back, until it knows whether a later one will do."""
        held: list[tuple[Frames, Split]] = []
        try:
            for frames, found in runs:
                ticks = frames.rows["tick"][frames.rows["command"] == Command.FULL_PACKET.value]
                early = list(takewhile(self._is_surely_before, ticks[ticks > 0].tolist()))
                is_of_client = found.packets["update_baseline"].any()
                if early and not is_of_client:
                    self._decoder.start_tick = early[-1]
                    yield from held
                    held = []
                held.append((frames, found))
                has_too_many = sum(len(each.data) for each, _ in held) > _MOST_HELD_BYTES
                if len(early) < (ticks > 0).sum() or is_of_client or has_too_many:
                    break
        except DamageError:
            yield from held
            raise
        while held:
            yield held.pop(0)
        yield from runs

    def _is_surely_before(self, tick: int) -> bool:
        """The clock may stand still, but never runs faster than the ticks."""
        return _is_before(self._demand, tick, self._time_s + (tick - self._tick) / TICKS_PER_SECOND)


def _when(batch: Batch, step: int) -> tuple[int, float]:
    """Its tick, and its game time, which is at most 0 until the horn."""
    time_s = 0.0 if batch.facts.horn_s is None else float(batch.time_s[step])
    return int(batch.steps.tick[step]), time_s


def _is_before(demand: Demand, tick: int, time_s: float) -> bool:
    if demand.from_tick is not None:
        return tick < demand.from_tick
    return time_s + _MARGIN_S < (demand.from_time_s or 0)

"""A replay as a stream, from a file or a pipe."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from functools import partial
from itertools import filterfalse

from gem_stream.decoder.decoder import Decoder
from gem_stream.decoder.packets import Split
from gem_stream.errors import DamageError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.sources.content import Content
from gem_stream.sources.frames import Frames
from gem_stream.sources.idle_timeout import IdleTimeout, IdleTimer
from gem_stream.sources.replay import frames_of
from gem_stream.stream.ahead import decode_ahead
from gem_stream.stream.seeking import Seeker, seek_or_read
from gem_stream.threads import read_ahead, thread_count


def decode_replay(
    pieces: Iterable[bytes],
    demand: Demand,
    timer: IdleTimer | None = None,
    is_stored: bool = False,
    seeks: bool = False,
) -> Generator[Record, None, None]:
    """Decode the bytes of a plain `.dem`, in pieces of any size. A live one has a `timer`."""
    decoder, problem = Decoder(demand), None
    seeker = Seeker(decoder, demand)
    try:
        # A stored replay is read past its last frame, for its compression's checksum comes there.
        with closing(_runs(pieces, decoder, is_stored, demand.run_bytes)) as coming:
            for frames, found in seeker.look_ahead(coming) if seeks else coming:
                yield from filterfalse(seeker.passes_over, decoder.feed(frames, found))
                if timer and decoder.file_info:
                    break
                if timer and decoder.has_stopped:
                    timer.shorten()
    except IdleTimeout as error:
        problem = None if decoder.has_stopped else str(error)
    except DamageError as error:
        problem = str(error)
    yield from filterfalse(seeker.passes_over, decoder.flush())
    yield decoder.finish(problem)


def _runs(
    pieces: Iterable[bytes], decoder: Decoder, is_stored: bool, run_bytes: int | None
) -> Generator[tuple[Frames, Split], None, None]:
    """A stored replay is framed on a thread, and read on yet another if there are cores for it."""
    with ExitStack() as threads:
        if is_stored and thread_count() > 2:
            pieces = threads.enter_context(closing(read_ahead(iter(pieces))))
        runs = ((frames, decoder.split(frames)) for frames in frames_of(pieces, run_bytes))
        yield from read_ahead(runs) if is_stored else runs


class ReplayOrigin:
    kind = "replay"

    def __init__(self, content: Content) -> None:
        self.name, self.is_rereadable = content.name, content.is_rereadable
        self.content = content

    def progress(self) -> float | None:
        return self.content.progress()

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        if self.is_rereadable:
            return decode_ahead(self._read_stored, demand)
        return self.content.records(partial(decode_replay, demand=demand, timer=self.content.timer))

    def _read_stored(self, demand: Demand) -> Generator[Record, None, None]:
        decode = partial(decode_replay, demand=demand, is_stored=True)
        return seek_or_read(
            lambda seeks: self.content.records(partial(decode, seeks=seeks)), demand
        )

"""Valve's HTTP broadcast as a stream.

A broadcast has no file header and no closing summary, so its `build` is None. Its `tick` is the
server's, which differs from a replay's by a constant. Its tables are otherwise the replay's.

After a rejoin, steps that come again are dropped, and another match ends the stream. Outside a tail
or the viewer, each fragment is waited for up to 30 s.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from gem_stream.decoder.decoder import Decoder, MissingPackets
from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match
from gem_stream.events.position import START, Skipper
from gem_stream.sources.broadcast import Body
from gem_stream.sources.fragments import Fragments, Rejoin
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.sources.relay import Relay, parse_url, public_name

_IDLE_TIMEOUT_S = 30.0  # outside a tail


def decode_broadcast(
    parts: Iterable[Body | Rejoin], demand: Demand, reject_body: Callable[[str], None]
) -> Generator[Record, None, None]:
    """`reject_body` is called when a body cannot be applied. A Rejoin should then come next."""
    decoder, problem, rejoins = Decoder(demand), None, _RejoinFilter()
    try:
        for each in _decode_parts(parts, decoder, reject_body):
            if isinstance(each, Rejoin):
                rejoins.rejoin()
            elif record := rejoins.take(each):
                yield record
    except DamageError as error:
        if not rejoins.match:
            raise
        problem = str(error)
    yield decoder.finish(problem)


class _RejoinFilter:
    """After a rejoin, drops the steps that come a second time, and refuses another match."""

    def __init__(self) -> None:
        self.match: Match | None = None
        self._position = START
        self._skip: Callable[[Batch], Batch | None] = lambda batch: batch

    def rejoin(self) -> None:
        if self.match:
            self._skip = Skipper(self._position, self.match.raw_s, self.match.facts)

    def take(self, record: Header | Batch) -> Record | None:
        if isinstance(record, Header):
            self.match = Match(record)
            return record
        assert self.match
        if self.match.match_id and record.facts.match_id != self.match.match_id:
            raise DamageError("the broadcast went on to another match")
        try:
            new = self._skip(record)
        except UsageError:
            raise DamageError("the broadcast started anew, with other packets") from None
        if new:
            self.match, self._position = self.match.after(new), self._position.after(new)
        return new


def _decode_parts(
    parts: Iterable[Body | Rejoin], decoder: Decoder, reject_body: Callable[[str], None]
) -> Iterator[Header | Batch | Rejoin]:
    """The batches that the decoder holds back come before a Rejoin, an error or the end."""
    try:
        for part in parts:
            if isinstance(part, Rejoin):
                yield from decoder.flush()
                decoder.rejoin(part.cause)
                yield part
                continue
            try:
                for frames in part.frames():
                    yield from decoder.feed(frames)
            except MissingPackets as error:
                reject_body(str(error))
            if decoder.has_stopped:
                break
    except DamageError:
        yield from decoder.flush()
        raise
    yield from decoder.flush()


class BroadcastOrigin:
    kind, is_rereadable = "broadcast", False

    def __init__(self, url: str, timer: IdleTimer | None = None) -> None:
        self._url, self._timer = parse_url(url), timer
        self.name = public_name(self._url)
        self._share: float | None = None

    def progress(self) -> float | None:
        return self._share

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        timer, first = self._timer or IdleTimer(_IDLE_TIMEOUT_S), None
        with closing(Relay(self._url, timer)) as relay:
            fragments = Fragments(relay, timer)
            try:
                for record in decode_broadcast(fragments, demand, fragments.reject_body):
                    if isinstance(record, Batch):
                        first = int(record.steps.net_tick[0]) if first is None else first
                        self._share = _share(first, record, fragments.newest_tick)
                    yield record
            except DamageError as error:
                raise SourceError(f"{self.name}: {error}") from None


def _share(first: int, batch: Batch, newest: float | None) -> float | None:
    """None once the reading has passed `newest`, the relay's last tick when it was asked."""
    reached = int(batch.steps.net_tick[-1])
    return (reached - first) / (newest - first) if newest and first < reached <= newest else None

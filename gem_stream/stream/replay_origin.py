"""A replay as a stream, from a file or a pipe."""

from collections.abc import Generator, Iterable

from gem_stream.decoder.decoder import Decoder
from gem_stream.errors import DamageError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.sources.content import Content
from gem_stream.sources.patience import Patience, Silence
from gem_stream.sources.replay import ReplayFramer

_CUT_SHORT = "the replay is cut short"


def decode_replay(
    pieces: Iterable[bytes], demand: Demand, patience: Patience | None = None
) -> Generator[Record, None, None]:
    """Decode the bytes of a plain `.dem`, in pieces of any size. A live one has a `patience`."""
    framer, decoder, problem = ReplayFramer(), Decoder(demand), None
    try:
        # A stored replay is read past its last frame, for its compression's checksum comes there.
        for piece in pieces:
            if not decoder.file_info:
                yield from _decode_piece(piece, framer, decoder)
            if patience and decoder.file_info:
                break
            if patience and decoder.has_stopped:
                patience.hear_stop()
    except Silence as error:
        problem = None if decoder.has_stopped else str(error)
    except DamageError as error:
        problem = str(error)
    if problem is None and framer.is_inside_frame and not decoder.file_info:
        problem = _CUT_SHORT
    yield decoder.finish(problem)


def _decode_piece(
    piece: bytes, framer: ReplayFramer, decoder: Decoder
) -> Generator[Record, None, None]:
    try:
        for frames in framer.feed(piece):
            yield from decoder.feed(frames)
    except DamageError:
        if not decoder.file_info:  # whatever follows the last frame is no part of the replay
            raise


class ReplayOrigin:
    kind = "replay"

    def __init__(self, content: Content, patience: Patience | None = None) -> None:
        self.name, self.is_rereadable = content.name, content.is_rereadable
        self.content, self._patience = content, patience

    def progress(self) -> float | None:
        return self.content.progress()

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        return decode_replay(self.content.pieces(), demand, self._patience)

"""A replay file as a stream."""

from collections.abc import Generator, Iterable
from pathlib import Path

from gem_stream.decoder.decoder import Decoder
from gem_stream.errors import DamageError, SourceError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.sources.replay import ReplayFramer

_PIECE_BYTES = 1 << 20


def decode_replay(pieces: Iterable[bytes], demand: Demand) -> Generator[Record, None, None]:
    """Decode the bytes of a plain `.dem`, in pieces of any size."""
    framer, decoder, problem = ReplayFramer(), Decoder(demand), None
    try:
        for piece in pieces:
            for frames in framer.feed(piece):
                yield from decoder.feed(frames)
            if decoder.file_info:
                break
        if framer.is_inside_frame:
            problem = "the replay is cut short"
    except DamageError as error:
        problem = str(error)
    yield decoder.finish(None if decoder.has_stopped and decoder.file_info else problem)


class ReplayOrigin:
    kind, is_rereadable = "replay", True

    def __init__(self, path: Path) -> None:
        self.name, self._path, self._share = str(path), path, 0.0

    def progress(self) -> float | None:
        return self._share

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        return decode_replay(self._pieces(), demand)

    def _pieces(self) -> Iterable[bytes]:
        try:
            with self._path.open("rb") as file:
                size = self._path.stat().st_size
                while piece := file.read(_PIECE_BYTES):
                    self._share = file.tell() / size
                    yield piece
        except OSError as error:
            raise SourceError(f"cannot read {self.name}: {error.strerror}") from None

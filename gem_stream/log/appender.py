"""Adds records to a log's file, after those that it holds already."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import msgspec

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.selection import Selection
from gem_stream.log import stored
from gem_stream.log.batches import BatchPacker, BatchUnpacker
from gem_stream.log.file import LogFile
from gem_stream.log.framing import (
    FIRST_OFFSET,
    FrameReader,
    Kind,
    file_pieces,
    frame_bytes,
    preamble,
)
from gem_stream.log.header import pack_header
from gem_stream.log.index import index_entry
from gem_stream.log.parts import pack_payload
from gem_stream.log.reader import errors_at, load_end, read_header
from gem_stream.log.stored import encodable, translate


class Appender:
    """Writes frames to a log. Its first write cuts off all that `recover` has not kept."""

    def __init__(self, file: LogFile) -> None:
        self.header: Header | None = None
        self.last: Batch | None = None
        self.is_finished = False  # by an end without a problem
        self._file, self._size, self._is_cut = file, 0, False
        self._keyframes: list[stored.Keyframe] = []

    def recover(self) -> Iterator[tuple[int, Batch]]:
        """Read the file's records, so that more can follow. Gives each batch with its kind.

        A kill leaves at most a torn last frame. Any other damage is refused, because cutting the
        file there would destroy what lies after it.
        """
        frames = FrameReader(file_pieces(self._file.raw))
        try:
            self.header = read_header(frames)
            yield from self._recover_batches(frames, self.header)
        except SourceError as error:
            if not frames.is_torn:
                raise UsageError(
                    f"{self._file.path} cannot be continued: {error}. Record to another file"
                ) from None

    def _recover_batches(self, frames: FrameReader, header: Header) -> Iterator[tuple[int, Batch]]:
        unpack = BatchUnpacker(header, Demand([Selection(classes="*", modifiers="*")]))
        self._size = frames.offset
        while True:
            frame = frames.read()
            if frame.kind == Kind.END:
                self.is_finished = load_end(frame).problem is None
                if frames.has_more():
                    raise DamageError(f"other bytes follow its end at byte {frame.stop}")
                return
            if frame.kind in (Kind.BATCH, Kind.SNAPSHOT):
                with errors_at(frame):
                    for batch in unpack(frame):
                        self._note(frame.offset, batch)
                        yield frame.kind, batch
            if frame.kind != Kind.INDEX:
                self._size = frame.stop

    def add_header(self, header: Header) -> None:
        self._write(preamble() + frame_bytes(Kind.HEADER, FIRST_OFFSET, pack_header(header)))
        self.header = header

    def add_snapshot(self, snapshot: Batch) -> None:
        """Writes a snapshot as a record of its own. The record before must have been ended."""
        with suppress(DamageError):  # the world is too large for a record, so seeks start earlier
            self._packer.add(snapshot)
            self._write_record(Kind.SNAPSHOT)
        self._packer.clear()

    def add_batch(self, batch: Batch) -> None:
        """Adds a batch to the current record, which `end_record` writes."""
        with self._naming_the_tick():
            self._packer.add(batch)

    def end_record(self) -> None:
        if self.header and self._packer.held:
            with self._naming_the_tick():
                self._write_record(Kind.BATCH)
            self._packer.clear()

    def add_end(self, end: End) -> None:
        end = msgspec.structs.replace(end, problem=end.problem and encodable(end.problem))
        index = stored.Index(self.last.facts.horn_s if self.last else None, self._keyframes)
        for kind, contents in (Kind.INDEX, index), (Kind.END, translate(end, stored.End)):
            self._write(frame_bytes(kind, self._size, pack_payload(contents)))
        self.is_finished = end.problem is None

    @cached_property
    def _packer(self) -> BatchPacker:
        assert self.header
        return BatchPacker(self.header.schema)

    @contextmanager
    def _naming_the_tick(self) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            tick = self._packer.held[0].steps.tick[0]
            raise DamageError(f"the batch at tick {tick} does not fit a log: {error}") from None

    def _write_record(self, kind: Kind) -> None:
        offset, (batch, payload, sections) = self._size, self._packer.pack(self.last)
        self._write(frame_bytes(kind, offset, payload, sections))
        self._note(offset, batch)

    def _note(self, offset: int, batch: Batch) -> None:
        self.last = batch
        if batch.is_keyframe:
            self._keyframes.append(index_entry(offset, batch))

    def _write(self, data: bytes) -> None:
        if not self._is_cut:
            if self._size:  # a log of version 1 keeps its records, and goes on in this version
                self._file.overwrite_start(preamble())
            self._file.cut(self._size)
            self._is_cut = True
        self._file.append(data)
        self._size += len(data)

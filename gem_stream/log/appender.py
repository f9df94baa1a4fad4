"""Adds records to a log's file, with the snapshots and the index that go with them."""

import msgspec

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.bounds import End, Header
from gem_stream.events.demand import Demand
from gem_stream.events.position import START
from gem_stream.events.selection import Selection
from gem_stream.events.world import World
from gem_stream.log import stored
from gem_stream.log.batches import BatchUnpacker, pack_batch
from gem_stream.log.file import LogFile
from gem_stream.log.framing import (
    FIRST_OFFSET,
    FrameReader,
    Kind,
    file_pieces,
    frame_before,
    frame_bytes,
    preamble,
)
from gem_stream.log.index import index_entry
from gem_stream.log.parts import pack_parts
from gem_stream.log.reader import blaming, load_end, read_header
from gem_stream.log.thinning import thin
from gem_stream.log.translate import encodable, translate
from gem_stream.wire.ids import TICKS_PER_SECOND

SNAPSHOT_TICKS = 3 * 60 * TICKS_PER_SECOND


class Appender:
    """Whatever the file holds past the records that it knows of goes at its first write."""

    def __init__(self, file: LogFile) -> None:
        self.header: Header | None = None
        self.last: Batch | None = None
        self.position = START
        self.is_finished = False  # by an end without a problem
        self._file, self._size, self._is_cut = file, 0, False
        self._world = World()
        self._keyframes: list[stored.Keyframe] = []
        self._keyframe_tick: int | None = None  # the server's, where a reader last could start

    def recover(self) -> None:
        """Take in the file's whole records, so that more can follow them."""
        frames = FrameReader(file_pieces(self._file.raw, 0))
        try:
            self.header = read_header(frames)
        except SourceError as error:
            if frames.is_torn:
                return
            raise UsageError(f"{self._file.path} cannot be continued: {error}") from None
        try:
            self._recover_batches(frames, self.header)
        except DamageError as error:
            # A crash spoils only the tail. Records after other damage are not ours to destroy.
            if not frames.is_torn and frame_before(self._file.raw, self._file.size):
                raise UsageError(
                    f"{self._file.path} cannot be continued: {error}. Record to another file"
                ) from None

    def _recover_batches(self, frames: FrameReader, header: Header) -> None:
        unpack = BatchUnpacker(header.schema, Demand([Selection(classes="*")]))
        self._size = frames.offset
        while True:
            frame = frames.read()
            if frame.kind == Kind.END:
                self.is_finished = load_end(frame).problem is None
                return
            if frame.kind in (Kind.BATCH, Kind.SNAPSHOT):
                with blaming(frame):
                    batch = unpack(frame.payload)
                self._note(frame.kind, frame.offset, batch)
            if frame.kind != Kind.INDEX:
                self._size = frame.stop

    def add_header(self, header: Header) -> None:
        payload = pack_parts([translate(header, stored.Header)])
        self._write(preamble() + frame_bytes(Kind.HEADER, FIRST_OFFSET, payload))
        self.header = header

    def add_batch(self, batch: Batch) -> None:
        """A snapshot is of the step before, so none is wasted at the end or before a keyframe."""
        is_due = self._keyframe_tick is not None and (
            self.position.net_tick - self._keyframe_tick >= SNAPSHOT_TICKS
        )
        if is_due and not batch.is_keyframe and (snapshot := self._world.keyframe()):
            try:
                self._add(Kind.SNAPSHOT, snapshot)
            except DamageError:  # the world is too large for a record, and seeks start earlier
                self._keyframe_tick = self.position.net_tick
        try:
            self._add(Kind.BATCH, batch)
        except DamageError as error:
            tick = batch.steps.tick[0]
            raise DamageError(f"the batch at tick {tick} does not fit a log: {error}") from None

    def add_end(self, end: End) -> None:
        end = msgspec.structs.replace(end, problem=end.problem and encodable(end.problem))
        index = stored.Index(self.last.facts.horn_s if self.last else None, self._keyframes)
        for kind, contents in (Kind.INDEX, index), (Kind.END, translate(end, stored.End)):
            self._write(frame_bytes(kind, self._size, pack_parts([contents])))
        self.is_finished = end.problem is None

    def _add(self, kind: Kind, batch: Batch) -> None:
        offset = self._size
        self._write(frame_bytes(kind, offset, pack_batch(batch, self.last)))
        self._note(kind, offset, batch)

    def _note(self, kind: int, offset: int, batch: Batch) -> None:
        if batch.is_keyframe:
            self._keyframes.append(index_entry(offset, batch))
        if batch.is_keyframe or self._keyframe_tick is None:
            self._keyframe_tick = int(batch.steps.net_tick[0])
        if kind == Kind.BATCH:
            self._world.apply(thin(batch))
            self.last, self.position = batch, self.position.after(batch)

    def _write(self, data: bytes) -> None:
        if not self._is_cut:
            self._file.cut(self._size)
            self._is_cut = True
        self._file.append(data)
        self._size += len(data)

"""Reads a log as a stream. Trouble before its header is raised; after it, it ends the stream.

A torn or damaged log gives every whole record before that place, and names the byte. A question
over a plain file reads and checks only the sections that it wants, so damage elsewhere neither
shows nor changes its answer. `info`, `verify` and `record` check every byte.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import msgspec

from gem_stream.errors import DamageError, SourceError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End, Header
from gem_stream.log import stored
from gem_stream.log.batches import BatchUnpacker
from gem_stream.log.framing import Frame, FrameReader, Kind, SkippingFrameReader, file_pieces
from gem_stream.log.header import load_header
from gem_stream.log.index import find_keyframe
from gem_stream.log.parts import load_payload
from gem_stream.log.stored import translate


def read_log(
    pieces: Iterable[bytes], demand: Demand, is_live: bool = False
) -> Generator[Record, None, None]:
    """From the start, checking every byte. A live log is not read past its end record."""
    frames = FrameReader(pieces)
    header = read_header(frames)
    yield header
    yield from _read_rest(frames, BatchUnpacker(header, demand), is_live=is_live)


def seek_log(file: BinaryIO, demand: Demand) -> Generator[Record, None, None]:
    """From the last keyframe before the demand's moment, if the log's index knows of one.

    It reads only the sections that are wanted. A demand for every entity from the start, as that
    of `info` or of `record`, has every byte checked.
    """
    offset = find_keyframe(file, demand)
    if offset is None and any(each.classes == each.fields == ("*",) for each in demand.selections):
        yield from read_log(file_pieces(file), demand)
        return
    frames = SkippingFrameReader(file)
    header = read_header(frames)
    yield header
    frames = SkippingFrameReader(file, frames.offset if offset is None else offset)
    yield from _read_rest(frames, BatchUnpacker(header, demand), needs_keyframe=offset is not None)


@contextmanager
def errors_at(frame: Frame) -> Iterator[None]:
    """Adds the frame's offset to the message of any damage that the block finds."""
    try:
        yield
    except DamageError as error:
        raise DamageError(
            f"the log's record at byte {frame.offset} is malformed: {error}"
        ) from None


def read_header(frames: FrameReader) -> Header:
    try:
        frames.read_preamble()
        with errors_at(frame := frames.read()):
            if frame.kind != Kind.HEADER:
                raise DamageError("it is no header")
            return load_header(frame.payload)
    except DamageError as error:
        raise SourceError(f"{error}, before the end of its header") from None


def load_end(frame: Frame) -> End:
    with errors_at(frame):
        return translate(load_payload(frame.payload, stored.End), End)


def _read_rest(
    frames: FrameReader, unpack: BatchUnpacker, is_live: bool = False, needs_keyframe: bool = False
) -> Iterator[Record]:
    last_tick = None
    try:
        while (frame := frames.read()).kind != Kind.END:
            if frame.kind == Kind.BATCH or needs_keyframe:
                with errors_at(frame):
                    for batch in unpack(frame):
                        if needs_keyframe and not batch.is_keyframe:
                            raise DamageError("the index takes it for a keyframe")
                        needs_keyframe, last_tick = False, int(batch.steps.tick[-1])
                        yield batch
        if needs_keyframe:
            raise DamageError("the log's index takes its end for a keyframe")
        end = load_end(frame)
    except DamageError as error:
        where = "" if last_tick is None else f" (the last whole tick is {last_tick})"
        yield End(f"{error}{where}")
    else:
        yield end if is_live else _with_leftovers(end, frames)


def _with_leftovers(end: End, frames: FrameReader) -> End:
    try:
        if not frames.has_more():
            return end
        trouble = f"the log ends at byte {frames.offset}, but other bytes follow and are not read"
    except DamageError as error:
        trouble = str(error)
    return msgspec.structs.replace(end, problem="; ".join(filter(None, (end.problem, trouble))))

"""Stores a source's stream as an event log."""

import warnings
from contextlib import closing
from itertools import compress
from typing import cast

import msgspec
import numpy as np

from gem_stream.errors import ResultWarning, UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.lacks import header_lacks
from gem_stream.events.match import Match
from gem_stream.events.messages import DECODED_IDS
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import MessagePatterns, Patterns, Selection
from gem_stream.log.writer import LogWriter
from gem_stream.stream import stream
from gem_stream.stream.opening import STANDARD_INPUT, Location
from gem_stream.targets import FileKind, Target

# Voice, sounds and particles are about half of a replay's bytes, and tell nothing of the match.
_USUAL_MESSAGES = "*", "!Voice[DI]*", "!Sounds", "!StopSound", "!Sos*", "!*ParticleManager"
# The allocator keeps the holes that each run's buffers leave, and with longer runs those add up.
_RUN_BYTES = 1 << 21


def record(
    source: stream.Source,
    log: Location,
    *,
    classes: Patterns = "*",
    force: bool = False,
    messages: MessagePatterns = (),
) -> Match:
    """Writes a source's events to the event log `log`, and returns the `gs.Match`.

    Whatever takes a replay takes its log, and gives the same answer sooner. The source may be a log
    too: that rewrites one of an earlier release, or packs a tail's small records anew.

    classes: glob patterns for the entities to keep. All that is no entity is kept anyway. A table
        that needs another class is later left out, with a warning that names the class.
    messages: those to keep of the ones that are left out by default: voice, sounds and particles.
        Every other message is kept, whether we know it or not.
    force: whether to replace a file that is there and not empty. It stays until the source has
        given its header. The source itself is never replaced, under any link.

    A source that is cut short or damaged gives a `gs.ResultWarning`, and a log that keeps all that
    was read and the cause. After an interrupt, a kill or a full disk, the log reads up to its last
    whole record, which spans under two minutes of play.

    A log that another writer has is refused, but it can be read while it is written.
    """
    match = write_log(stream.open(source), log, classes, force, messages)
    if match.losses:
        warnings.warn(f"the log is partial: {'; '.join(match.losses)}", ResultWarning, stacklevel=2)
    return match


def log_selection(classes: Patterns = "*", messages: MessagePatterns = ()) -> Selection:
    """What a log keeps."""
    added = cast(tuple[str, ...], Selection(messages=messages).messages)
    return Selection(classes, combat="*", messages=(*_USUAL_MESSAGES, *added), modifiers="*")


def continued_selection(header: Header) -> Selection:
    """What a log with this header keeps, of a source that has all its classes."""
    messages = ("*", *(f"!{each}" for each in header.omitted_messages))
    return Selection(
        "*",
        combat="*",
        messages=messages if header.has_messages else (),
        modifiers="*" if header.has_modifiers else (),
    )


def write_log(
    source: stream.Stream,
    log: Location,
    classes: Patterns,
    force: bool,
    messages: MessagePatterns = (),
) -> Match:
    own = STANDARD_INPUT if source.origin.name == "standard input" else source.origin.name
    target = Target(log, FileKind.LOG, force, [own])
    selection = log_selection(classes, messages)
    with (
        LogWriter(target.path, "replace" if force else "refuse") as writer,
        closing(
            source.records(Demand([selection], busy_threads=1, run_bytes=_RUN_BYTES))
        ) as records,
    ):
        header = next(records)
        assert isinstance(header, Header)
        for lack in header_lacks(header, [Selection(messages=messages)]):
            raise UsageError(f"in the source, {lack}")
        match = Match(narrowed_header(header, selection))
        narrow = Narrower(selection, header.schema)
        writer.write(match.header)
        try:
            for each in records:
                writer.write(narrow(each) if isinstance(each, Batch) else each)
                match = match.after(each)
        except KeyboardInterrupt:
            writer.write(End("the recording was interrupted"))
            raise
    return match


def narrowed_header(header: Header, selection: Selection) -> Header:
    """The header of a log that keeps the selection. It claims nothing that the source lacks."""
    schema, earlier = header.schema, header.recorded_classes
    selection.check(schema)
    kept = schema.class_mask(*selection.classes)
    if earlier is not None:
        kept = kept & schema.class_mask(*earlier)
        for pattern in selection.classes:
            if not (kept & schema.class_mask(pattern)).any():
                raise UsageError(f"the source is a log that did not record {pattern!r}")
    names = None if kept.all() else tuple(compress(schema.classes, kept))
    left_out = set(np.flatnonzero(~selection.message_mask()).tolist()) - DECODED_IDS
    omitted = tuple(sorted({*left_out, *header.omitted_messages})) if header.has_messages else ()
    return msgspec.structs.replace(header, recorded_classes=names, omitted_messages=omitted)

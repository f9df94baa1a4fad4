"""Writes a stream to a log. Packing and compression run on a second thread."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal, Self

from gem_stream.errors import AnotherMatchError, UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.event_types import last_raw_s
from gem_stream.events.facts import Facts
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.position import START, Skipper
from gem_stream.events.schema import Schema
from gem_stream.log.appender import Appender
from gem_stream.log.file import LogFile
from gem_stream.log.framing import Kind
from gem_stream.log.gathering import Gatherer
from gem_stream.log.snapshots import Snapshots

_WAITING_TASKS = 1
_HORN_SLACK_S = 1.0  # the combat log and the game rules may time the horn a tick apart


class LogWriter:
    """Give it a stream's records in order, and close it. It holds the log's lock until then.

    `existing` says what to do if the file has content. It is left as it is until there is
    something to write. To "continue" it, send the same match's stream again, from its start or
    from later: each step is stored once, and what is missing between becomes a gap.

    An error in writing is raised by a later call, and by each flush from then on. Nothing is
    written after one.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        existing: Literal["refuse", "replace", "continue"] = "refuse",
    ) -> None:
        self.path = Path(path)
        self._is_new = not self.path.exists()
        self._file = LogFile(self.path)
        self._appender = log = Appender(self._file)
        self._snapshots = Snapshots()
        self.recovered = START  # how far the log had come when it was opened
        try:
            if existing == "continue":
                self._recover()
            elif existing == "refuse" and self._file.size:  # another writer was quicker
                raise UsageError(f"{path} exists. Choose another name, or replace it with --force")
        except BaseException:
            self._file.close()
            raise
        self._is_finished = log.is_finished  # then it is left alone, unless the stream goes further
        self._facts = log.last.facts if log.last else Facts()
        raw_s = last_raw_s(log.last.steps) if log.last else None
        self._skipper, self._gatherer = Skipper(self.recovered, raw_s, self._facts), Gatherer()
        self._thread = ThreadPoolExecutor(1, "gem-stream-log")
        self._waiting: deque[Future[None]] = deque()
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def header(self) -> Header | None:
        """The log's own. Where a log is continued, it says what may be written."""
        return self._appender.header

    def write(self, record: Record) -> None:
        if isinstance(record, Header):
            self._write_header(record)
        elif isinstance(record, Batch):
            self._write_batch(record)
        elif not self._is_finished:
            self._write_end(record)

    def flush(self) -> None:
        """When this returns, all that was given is on the disk."""
        self._drain()
        self._file.sync()

    def close(self) -> None:
        """Without an end, the log reads as one that is cut short, and can be continued."""
        try:
            self._drain()
        finally:
            self._thread.shutdown()
            is_unused = self._is_new and not self._file.raw.closed and not self._file.size
            self._file.close()
            if is_unused:
                self.path.unlink(missing_ok=True)

    def _recover(self) -> None:
        for kind, batch in self._appender.recover():
            self._snapshots.apply(batch)
            if kind == Kind.BATCH:
                self.recovered = self.recovered.after(batch)

    def _write_header(self, header: Header) -> None:
        earlier = self._appender.header
        if earlier is None:
            self._appender.add_header(header)
        elif _layout(header.schema) != _layout(earlier.schema):
            raise self._of_another_match("the two have different classes or fields")
        elif header.recorded_classes != earlier.recorded_classes:
            raise UsageError(f"{self.path} records other classes. Record to another file")
        elif _lacks_what_is_claimed(header, earlier):
            raise UsageError(f"{self.path} has events that the source lacks. Use another file")

    def _write_batch(self, batch: Batch) -> None:
        if cause := _contradiction(self._facts, batch.facts):
            raise self._of_another_match(cause)
        if new := self._skipper(batch):
            if self._is_finished and new.gap and not (self._facts.match_id and new.facts.match_id):
                raise self._of_another_match("the source starts after the log's end")
            self._is_finished = False
            for starts_record, piece in self._gatherer.add(new):
                self._send(piece, starts_record)

    def _write_end(self, end: End) -> None:
        if end.problem is None and self._skipper.is_behind:
            raise self._of_another_match("the source ends before the log does")
        self._drain()
        self._submit(lambda: self._appender.add_end(end))
        self._drain()

    def _send(self, batch: Batch, starts_record: bool) -> None:
        """The snapshots are made on this thread, and packed on the other."""
        if starts_record:
            self._submit(self._appender.end_record)
            if snapshot := self._snapshots.take_before(batch):
                self._submit(lambda: self._appender.add_snapshot(snapshot))
        self._submit(lambda: self._appender.add_batch(batch))
        self._snapshots.apply(batch)

    def _submit(self, task: Callable[[], None]) -> None:
        self._waiting.append(self._thread.submit(self._run, task))
        self._wait(_WAITING_TASKS)

    def _run(self, task: Callable[[], None]) -> None:
        """Nothing is written after a failure, or the log would have a hole that it hides."""
        try:
            if self._failure is None:
                task()
        except Exception as error:
            self._failure = error

    def _drain(self) -> None:
        if self._gatherer.has_begun:
            self._gatherer.end_record()
            self._submit(self._appender.end_record)
        self._wait(0)

    def _wait(self, most: int) -> None:
        while len(self._waiting) > most:
            self._waiting.popleft().result()
        if self._failure is not None:
            raise self._failure

    def _of_another_match(self, cause: str) -> UsageError:
        return AnotherMatchError(f"{self.path} is the log of another match: {cause}")


def _layout(schema: Schema) -> tuple[object, ...]:
    """What the game declared. A field's name and sign are left out, as a release may mend them."""
    fields = [(field.type, field.parent, field.component) for field in schema.fields]
    return schema.classes, schema.members, fields


def _lacks_what_is_claimed(offered: Header, stored: Header) -> bool:
    omits_more = not set(offered.omitted_messages) <= set(stored.omitted_messages)
    lacks_messages = stored.has_messages and (omits_more or not offered.has_messages)
    return lacks_messages or stored.has_modifiers > offered.has_modifiers


def _contradiction(stored: Facts, offered: Facts) -> str | None:
    """Why the facts are of two matches, if they are. Without ids, their horns tell."""
    if stored.match_id and offered.match_id and stored.match_id != offered.match_id:
        return f"it holds match {stored.match_id}, and the source is match {offered.match_id}"
    if stored.horn_s and offered.horn_s and abs(stored.horn_s - offered.horn_s) > _HORN_SLACK_S:
        return "their horns sound at different times"
    return None

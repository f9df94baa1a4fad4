"""A tail's run with its log and its checkpoint, kept so that it can be killed at any moment.

The log is written before the checkpoint, and holds each event once however often it is continued.
A log with any damage but a torn last record is refused, and stays as it is. A log that cannot be
written ends the tail. A checkpoint that cannot be saved gets one warning, and is tried again.
"""

import os
import warnings
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import AnotherMatchError, UsageError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand, Reached
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.narrow import Narrower
from gem_stream.log.writer import LogWriter
from gem_stream.stream.opening import find_origin
from gem_stream.stream.recording import continued_selection, log_selection, narrowed_header
from gem_stream.targets import FileKind, kind_of

INTERRUPTED = End("the tail was stopped before the match ended")


class StoredRun:
    """The source is read from its start each time. The run and the log each skip what they have.

    With `force`, a file of another kind is replaced, and so is each of the kinds in `anew`. That
    waits until the source has given its header.
    """

    def __init__(
        self,
        reducers: Sequence[Foldable[Any] | str],
        log: Path | None,
        checkpoint: Path | None,
        force: bool,
        anew: Collection[FileKind] = (),
    ) -> None:
        if log and checkpoint and os.path.realpath(log) == os.path.realpath(checkpoint):
            raise UsageError("the log and the checkpoint need a file each")
        self._checkpoint, self._is_log_open = checkpoint, False
        self._log: LogWriter | None = None
        self.is_unsaved = False
        self._save_failures: set[str] = set()  # each is warned of once
        self._reducers, self._force = reducers, force
        self._replaces_checkpoint = FileKind.CHECKPOINT in anew
        self._has_source = False
        self.mismatch: FileKind | None = None  # the file that has proved to be of another match
        self.run = self._start_run()
        self.demand = self.run.demand
        if log:
            is_other = force and kind_of(log) not in (None, FileKind.LOG)
            header = self._open_log(log, is_other or FileKind.LOG in anew)
            self._kept = continued_selection(header) if header else log_selection()
            self.demand = Demand([self._kept, *self.run.demand.selections])
            self.demand.reached = self.run.demand.reached
            if logged := self.run.match:
                self.demand.reached = Reached(
                    logged.facts, logged.raw_s, self.run.position.net_tick
                )

    def take(self, record: Record) -> None:
        blamed = FileKind.LOG
        try:
            if self._log:
                self._log.write(self._for_log(record))
                self._is_log_open = not isinstance(record, End)
            if self._checkpoint and not self._replaces_checkpoint:  # else the log filled the run
                blamed = FileKind.CHECKPOINT
            self.run.take(record)
        except AnotherMatchError:
            self.mismatch = blamed
            raise
        self.is_unsaved = self._has_source = True

    def save(self) -> None:
        """The log goes first, so that the checkpoint is never ahead of it."""
        if self._log:
            self._log.flush()
        self.is_unsaved = not self.save_checkpoint()

    def save_checkpoint(self) -> bool:
        """Returns False if it cannot be written, as on Windows while another program has it open.

        The older one is still good, so that is no reason to lose a live match.
        """
        if self._checkpoint and self._has_source and self.run.can_save and not self.mismatch:
            try:
                self.run.save(self._checkpoint, force=self._force)
            except UsageError as error:
                if str(error) not in self._save_failures:
                    self._save_failures.add(str(error))
                    message = (
                        f"{error}. It keeps its earlier state until a save succeeds, and a restart "
                        "before then would tell the news since that state again"
                    )
                    warnings.warn(message, RuntimeWarning, stacklevel=1)
                return False
        return True

    def close(self, was_stopped: bool) -> None:
        """Saves both files. A log that was stopped says so at its end, and can be continued."""
        with ExitStack() as stack:
            if self._log:
                stack.callback(self._log.close)
                if was_stopped and self._is_log_open:
                    self._log.write(INTERRUPTED)
            self.save()

    def _for_log(self, record: Record) -> Record:
        if isinstance(record, Header):
            self._narrow = Narrower(self._kept, record.schema)
            return narrowed_header(record, self._kept)
        return record if isinstance(record, End) else self._narrow(record)

    def _start_run(self) -> Run:
        path = self._checkpoint
        found = kind_of(path) if path else None
        if path and found is FileKind.CHECKPOINT and not self._replaces_checkpoint:
            with suppress(UsageError) if self._force else ExitStack():
                return Run.resume(path, self._reducers)
        run = Run(self._reducers)
        if path and not (found and self._force):
            run.save(path)  # a path that cannot be written shows now, before the match begins
        return run

    def _open_log(self, path: Path, replaces: bool) -> Header | None:
        """Returns the header that the log has already, if any."""
        with ExitStack() as on_error:
            self._log = on_error.enter_context(
                LogWriter(path, "replace" if replaces else "continue")
            )
            if self._log.recovered > self.run.position:
                self._fill_run_from(path)
            on_error.pop_all()
        return self._log.header

    def _fill_run_from(self, log: Path) -> None:
        """A kill may leave the log ahead, with steps that the source no longer offers."""
        try:
            with closing(find_origin(log).read(self.run.demand)) as records:
                for record in records:
                    if not isinstance(record, End):
                        self.run.take(record)
        except AnotherMatchError:
            if not self._force:
                raise
            self.run = self._start_run()  # the source will tell which of the two files is wrong

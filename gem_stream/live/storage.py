"""A tail's run with its log and its checkpoint, kept so that it can be killed at any moment."""

import os
import warnings
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import UsageError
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

    With `force`, a file of another kind is replaced.
    """

    def __init__(
        self,
        reducers: Iterable[Foldable[Any] | str],
        log: Path | None,
        checkpoint: Path | None,
        force: bool,
    ) -> None:
        if log and checkpoint and os.path.realpath(log) == os.path.realpath(checkpoint):
            raise UsageError("the log and the checkpoint need a file each")
        self._checkpoint, self._is_log_open = checkpoint, False
        self._log: LogWriter | None = None
        self.is_unsaved = False
        self._save_failures: set[str] = set()  # each is warned of once
        if checkpoint and kind_of(checkpoint) is FileKind.CHECKPOINT:
            self.run = Run.resume(checkpoint, reducers)
        else:
            self.run = Run(reducers)
            if checkpoint:  # a path that cannot be written shows now, before the match begins
                if force and kind_of(checkpoint):
                    checkpoint.resolve().unlink()
                self.run.save(checkpoint)
        self.demand = self.run.demand
        if log:
            header = self._open_log(log, force)
            self._kept = continued_selection(header) if header else log_selection()
            self.demand = Demand([self._kept, *self.run.demand.selections])
            self.demand.reached = self.run.demand.reached
            if logged := self.run.match:
                self.demand.reached = Reached(
                    logged.facts, logged.raw_s, self.run.position.net_tick
                )

    def take(self, record: Record) -> None:
        if self._log:
            self._log.write(self._for_log(record))
            self._is_log_open = not isinstance(record, End)
        self.run.take(record)
        self.is_unsaved = True

    def save(self) -> None:
        """The log goes first, so that the checkpoint is never ahead of it.

        A checkpoint that cannot be written, as on Windows while another program has it open, stays
        unsaved. The older one is still good, so that is no reason to lose a live match.
        """
        if self._log:
            self._log.flush()
        if self._checkpoint and self.run.can_save:
            try:
                self.run.save(self._checkpoint)
            except UsageError as error:
                if str(error) not in self._save_failures:
                    self._save_failures.add(str(error))
                    message = f"{error}. It keeps its earlier state until a save succeeds"
                    warnings.warn(message, RuntimeWarning, stacklevel=1)
                return
        self.is_unsaved = False

    def close(self, was_stopped: bool) -> None:
        """A log that ends early says so, and can still be continued."""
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

    def _open_log(self, path: Path, force: bool) -> Header | None:
        """Returns the header that it has already, if any.

        A kill may leave the log ahead, with steps that the source no longer offers.
        """
        is_other = force and kind_of(path) not in (None, FileKind.LOG)
        with ExitStack() as on_error:
            self._log = on_error.enter_context(
                LogWriter(path, "replace" if is_other else "continue")
            )
            if self._log.recovered > self.run.position:
                with closing(find_origin(path).read(self.run.demand)) as records:
                    for record in records:
                        if not isinstance(record, End):
                            self.run.take(record)
            on_error.pop_all()
        return self._log.header

"""Folds reducers over a stream that is handed over one record at a time, and saves or resumes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from gem_stream.engine.analysis import Analysis, analysis_of
from gem_stream.engine.checkpoint.bookmark import Bookmark, CatchUp
from gem_stream.engine.checkpoint.file import read_checkpoint, write_checkpoint
from gem_stream.engine.checkpoint.saved import Checkpoint, Told
from gem_stream.engine.checkpoint.states import OTHER_CODE, restore_states, save_state
from gem_stream.engine.folding import Folding
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand, Reached
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.match import Match
from gem_stream.events.position import START

_BATCH_ROWS = 1 << 19  # each batch costs each reducer some Python, however short it is
_SEEK_MARGIN_S = 2  # a window's first step needs the one before it


class Run:
    """A fold that can stop, be saved in a checkpoint, and go on from any source of the same match.

        run = gs.Run([Mine(), "ledger"])
        gs.analyze("match.dem", run, until="5:00")
        run.save("match.checkpoint")
        gs.analyze("match.gemlog", gs.Run.resume("match.checkpoint", [Mine(), "ledger"]))

    can_save: False after an exception or Ctrl-C inside a batch, which leaves some states half
        folded. The run can then neither be saved nor go on.
    position: how far it has folded, by the server's ticks, which all sources of a match share.
    demand: what its reducers still need of a source, for a loop that calls `take` itself.

    To be saved, a state is made of:

    - None, bools, numbers, text, bytes and enums; `gs.Rows` and `gs.Sums`.
    - Lists, tuples, sets, dicts, Counter, OrderedDict, deque, bytearray and defaultdict.
    - NumPy arrays and scalars of numbers, text, or records of those.
    - msgspec structs, dataclasses and named tuples, among them the events.

    Opening a checkpoint never unpickles, and imports nothing that the file names. So each type must
    be found from the reducer: in what `start` returns, in the annotations of that, or by name in
    the reducer's module. A defaultdict's factory is a built-in type, or is in what `start` returns.
    An object that is in the state twice comes back as one, but two writable views of one array are
    refused. An array that `start` makes may grow and not shrink, and must keep its type and its
    number of axes.
    """

    def __init__(self, reducers: Iterable[Foldable[Any] | str]) -> None:
        self._plan = Plan(reducers)
        self._folding = Folding(self._plan)
        self.demand = Demand(self._folding.selections, batch_rows=_BATCH_ROWS)
        self.position = START
        self.can_save = True
        self.told = Told()  # a tail's, which is saved and resumed with the run
        self._is_open = False
        self._resumed: Checkpoint | None = None
        self._catch_up: CatchUp | None = None
        # If a resumed reducer may have changed, all are folded again while the source catches up.
        self._again: Folding | None = None
        self._refusal: str | None = None  # why the saved states cannot serve if that fails

    @classmethod
    def resume(cls, path: str | os.PathLike[str], reducers: Iterable[Foldable[Any] | str]) -> "Run":
        """The run that `save` wrote. Give it a source, and it passes over what it has folded.

        If that source starts after the checkpoint's place, the reducers see a gap, and the result
        is partial. If it breaks off before the place, the result stays as it was saved, and is
        partial too. A source of another match is a UsageError, and so is a file that is damaged or
        of a later version.

        A reducer is the same as before if it has the same class name, `state_version`, attributes
        and code. Code is its file, your modules and the installed libraries that it imports, the
        values that it reads from those modules, and gem-stream itself. A reducer that is defined in
        a notebook or a function, or that holds a function, never counts as the same. Nothing can
        tell what a hook reads from a file or the environment as it runs, so keep that in an
        attribute.

        If any reducer is new or may have changed, the match is folded again up to the place, and
        hooks are called for those events again. That is always right, but needs a source that holds
        all that the earlier run saw. With one that starts later:

        - After a change to the code, the run goes on from the saved state, with a warning. A struct
          may have gained a field, and the reducer an argument, if those have defaults.
        - After a rise of `state_version`, the reducer's `upgrade` decides. If your state holds a
          built-in reducer's, nothing upgrades that for a later release of gem-stream.
        - A new reducer starts at the place, with a warning.
        - Other attributes, a new or renamed part of a composition, a reducer that is left out and a
          state that does not fit are each a UsageError. The file stays as it is.
        """
        run, failure = cls(reducers), f"cannot resume from the checkpoint {path}"
        try:
            checkpoint = read_checkpoint(Path(path))
        except UsageError as error:
            raise UsageError(f"{failure}: {error}") from None
        run.told = checkpoint.told
        if checkpoint.bookmark:
            run._resumed, run.position = checkpoint, checkpoint.bookmark.position
            mark = checkpoint.bookmark
            run.demand.reached = Reached(mark.facts, mark.raw_s, mark.position.net_tick)
            is_same, refusal = restore_states(run._plan, run._folding.running, checkpoint)
            run._again = None if is_same else Folding(run._plan)
            run._refusal = refusal and f"{failure}: {refusal}"
            run._update_demand()
        return run

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a checkpoint. A crash leaves the earlier file or the new one, and never a part.

        Without `force`, it replaces no file but another checkpoint.
        """
        try:
            if not self.can_save:
                raise UsageError("the run was broken off inside a batch")
            write_checkpoint(Path(path), self._checkpoint(), force)
        except UsageError as error:
            raise UsageError(f"cannot write the checkpoint {path}: {error}") from None

    @property
    def match(self) -> Match | None:
        """The `gs.Match` as far as it has been folded. None until a source's header has come."""
        return self._folding.match if self._is_open else None

    @property
    def is_catching_up(self) -> bool:
        """Whether the source has given only steps that were folded before."""
        return self._catch_up is not None

    def take(self, record: Record) -> None:
        """Fold a stream's header, batch or end. A new header begins another reading."""
        if isinstance(record, Header):
            self._open(record)
        elif not self._is_open:
            raise UsageError("a stream starts with its header")
        elif isinstance(record, End):
            if self._catch_up:
                self._catch_up.check_end(record)
            self._folding.end(record)
        elif not self.can_save:
            raise UsageError("the run was broken off inside a batch, and cannot go on")
        elif batch := self._pass_over(record, self._catch_up) if self._catch_up else record:
            self.can_save, self._catch_up = False, None
            self._folding.fold(batch)
            self.can_save, self.position = True, self.position.after(batch)
            self._update_demand()

    def analysis(self, *, has_raw_times: bool = False) -> Analysis:
        """The `gs.Analysis` so far.

        With `has_raw_times`, tables count from the raw clock's 0, and so have times before the horn
        is known.
        """
        if not self._is_open:
            raise UsageError("there is no result before the source's header has been read")
        self._check_saved_states()
        return analysis_of(self._plan, self._folding, has_raw_times)

    def trust_saved_states(self) -> None:
        """Go on from a checkpoint's states even if they are in doubt, to test that they serve."""
        self._again = None
        for each in self._folding.running.values():
            each.warnings[:] = [text for text in each.warnings if text != OTHER_CODE]

    def skip_to_windows(self) -> None:
        """Let a log start near the first window, if every reducer is in one that opens late."""
        start_s = min((node.stretch.start_s or 0 for node in self._plan.nodes), default=0)
        if self.position == START and start_s > _SEEK_MARGIN_S:
            self.demand.from_time_s = start_s - _SEEK_MARGIN_S

    @property
    def has_closed_all_windows(self) -> bool:
        """Whether every reducer is in a window that has closed, so that no result can change."""
        closed = self._folding.closed
        return bool(closed) and all(node.stretch in closed for node in self._plan.nodes)

    def _open(self, header: Header) -> None:
        if self._is_open and self.position != START and not self._again:
            bookmark: Bookmark | None = Bookmark.of(self._folding.match, self.position)
        else:
            bookmark = self._resumed.bookmark if self._resumed else None
            for stretch, closed in self._resumed.closed if self._resumed else ():
                self._folding.closed[stretch] = closed.as_closed(header)
        self._catch_up = CatchUp(bookmark, header) if bookmark else None
        self._folding.open(bookmark.match(header) if bookmark else Match(header))
        if self._again:
            self._again = Folding(self._plan)
            self._again.open(Match(header))
        self._is_open = True
        self._update_demand()

    def _pass_over(self, batch: Batch, catch_up: CatchUp) -> Batch | None:
        """Takes the steps that were folded before, and returns the new ones."""
        old, new = catch_up.split(batch)
        if old:
            self._folding.pass_over(old)
        if self._again:
            if old:
                self._again.fold(old)
            if new or catch_up.has_arrived:
                if catch_up.has_seen_all:
                    self._folding, self._refusal = self._again, None
                self._check_saved_states()
                self._again = None
            self._update_demand()
        return new

    def _check_saved_states(self) -> None:
        if self._refusal:
            raise UsageError(
                f"{self._refusal}, and the source does not hold all that it had folded. Give a "
                "source with the whole match, or use another checkpoint file."
            )

    def _update_demand(self) -> None:
        again = self._again.selections if self._again else ()
        if (selections := (*again, *self._folding.selections)) != self.demand.selections:
            self.demand.selections = selections

    def _checkpoint(self) -> Checkpoint:
        if self._resumed and (self._again or not self._is_open):
            # Nothing new is folded yet, and the saved states may still be needed.
            return msgspec.structs.replace(self._resumed, told=self.told)
        folding, has_begun = self._folding, self.position != START
        return Checkpoint(
            Bookmark.of(folding.match, self.position) if has_begun else None,
            tuple(save_state(node, each) for node, each in folding.running.items()),
            tuple(
                (stretch, Bookmark.of(match, START)) for stretch, match in folding.closed.items()
            ),
            self.told,
        )

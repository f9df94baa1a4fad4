"""Checks reducers against the laws that make a result independent of how it was reached."""

import copy
import itertools
import os
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.analyze import run_over
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable, Reducer
from gem_stream.engine.run import Run
from gem_stream.engine.window import Window
from gem_stream.errors import GemStreamError, ReducerError, UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand, wanted_messages
from gem_stream.events.match import CLOCK_ERROR_S
from gem_stream.events.selection import EVERYTHING
from gem_stream.game_time import format_time
from gem_stream.stream import stream
from gem_stream.stream.recording import record
from gem_stream.stream.span import Span
from gem_stream.testing import resume
from gem_stream.testing.evidence import (
    Answer,
    answer_of,
    differences,
    repeated_keys,
    shown_differently,
    writes,
)

_LAWS = {
    1: "one answer",
    2: "batch cuts do not matter",
    3: "company does not matter",
    4: "stopping does not matter",
    5: "events cannot change",
    7: "a window gives what stopping gives",
}
_CUTS, _READINGS, _CHECKPOINTS, _WINDOWS = 300, 8, 3, 2


class LawError(GemStreamError, AssertionError):
    """A reducer breaks the law whose number is `law`. The message shows the first difference."""

    law: int


def check_laws(
    reducer: Foldable[Any] | str | Sequence[Foldable[Any] | str],
    source: stream.Source,
    *,
    laws: Collection[int] = (1, 2, 3, 4, 5, 7),
    seed: int = 0,
    new_process: bool = True,
) -> None:
    """Raise a `LawError` if a reducer's tables or warnings depend on how they were reached.

    reducer: a reducer or its name, or a list of them.
    source: one that can be read more than once. A script's batches are one step long, so law 2
        needs a real or simulated match.
    laws: the numbers of those to try.
    seed: picks the places at which batches are cut and runs are stopped.
    new_process: whether checkpoints are resumed in another process. Turn it off for a class that
        cannot be imported, as in a notebook.

    These are the laws, with how each is tried and the usual cause of a failure:

    1. One answer. It checks that no table's key repeats, and runs twice and then from a log of the
        source. Cause: state on `self`.
    2. Batch cuts do not matter. It cuts at 300 places, and reads results on the way. Causes: work
        done once a batch, a sum of floats by batch, `is_done` too early, a `result` that changes
        the state.
    3. Company does not matter. It decodes everything, reverses the order, and runs a twin
        alongside. Cause: state on the class or in the module.
    4. Stopping does not matter. It resumes three checkpoints. Causes: a state that cannot be saved,
        the order of a set.
    5. Events cannot change. It watches each batch for writes. Cause: a column used as scratch
        space.
    7. A window gives what stopping gives. It closes two windows, and compares tables, text and
        charts with a run that stops there. Cause: a time from elsewhere than `match`.

    The engine itself keeps law 6, that nothing is guessed in silence.
    """
    if not laws or set(laws) - set(_LAWS):
        raise UsageError(f"the laws are {list(_LAWS)}, not {laws}")
    is_many = isinstance(reducer, Sequence) and not isinstance(reducer, str)
    reducers = load_reducers(cast(Any, reducer if is_many else [reducer]))
    with tempfile.TemporaryDirectory(prefix="gem-stream-laws-") as folder:
        trial = _Trial(reducers, stream.open(source), Path(folder), seed, new_process)
        checks = {5: trial.writes, 1: trial.log, 2: trial.cuts, 3: trial.company, 4: trial.stops}
        for law, check in (checks | {7: trial.windows}).items():
            if law in laws and (problem := next(check(), None)):
                error = LawError(f"law {law} ({_LAWS[law]}) is broken: {problem}")
                error.law = law
                raise error


class _Trial:
    """Tries the laws on some reducers and one source. Each check yields what is wrong."""

    def __init__(
        self,
        reducers: list[Foldable[Any]],
        source: stream.Stream,
        folder: Path,
        seed: int,
        new_process: bool,
    ) -> None:
        if not source.origin.is_rereadable:
            raise UsageError("the laws need a source that can be read more than once")
        self._reducers, self._unused = reducers, copy.deepcopy(reducers)
        self._source, self._folder, self._new_process = source, folder, new_process
        self._random = random.Random(seed)
        self._records = list(source.records(Run(reducers).demand))
        self._steps = sum(len(each) for each in self._records if isinstance(each, Batch))

    @cached_property
    def _expected(self) -> Answer:
        answer = answer_of(run_over(self._source, self._reducers))
        if len(answer[0]) == 1:
            raise UsageError("the laws compare tables, and this reducer gives none")
        return answer

    @cached_property
    def _log(self) -> Path:
        selections = Run(self._reducers).demand.selections
        ids = np.flatnonzero(wanted_messages(selections)[:-1]).tolist()
        record(
            self._source,
            self._folder / "match.gemlog",
            messages=ids if self._source.header.has_messages else (),
        )
        return self._folder / "match.gemlog"

    def log(self) -> Iterator[str]:
        yield from repeated_keys(self._expected)
        for how, source in ("in a second run", self._source), ("from the log", self._log):
            yield from differences(how, self._expected, answer_of(run_over(source, self._reducers)))

    def cuts(self) -> Iterator[str]:
        expected = self._expected
        for readings, how in (0, "cut anew"), (_READINGS, "with results read on the way"):
            run, records = Run(self._reducers), self._recut(_CUTS)
            read_at = self._some(range(len(records)), readings)
            for place, each in enumerate(records):
                run.take(each)
                if place in read_at:
                    run.analysis().tables()
            yield from differences(how, expected, answer_of(run.analysis()))

    def company(self) -> Iterator[str]:
        alone = [answer_of(run_over(self._source, [each])) for each in self._reducers]
        # A twin in a run of its own shows up whatever is kept on the class or in the module.
        run, twin = Run(self._reducers[::-1]), Run(copy.deepcopy(self._unused))
        for each in self._source.records(Demand([EVERYTHING])):
            twin.take(each)
            run.take(each)
        together = run.analysis()
        for reducer, result, lacks, answer in zip(
            self._reducers, together.results[::-1], together.lacks[::-1], alone, strict=True
        ):
            own = Analysis(
                together.match, [result], answer[1], [(reducer.label(), result)], [lacks]
            )
            yield from differences("beside others, with everything decoded", answer, answer_of(own))

    def stops(self) -> Iterator[str]:
        expected = self._expected
        run, records = Run(self._reducers), self._recut(_CUTS // 10)
        stop_at, checkpoints = self._some(range(1, len(records) - 1), _CHECKPOINTS), []
        for place, each in enumerate(records):
            run.take(each)
            if place in stop_at:
                checkpoints.append(self._folder / f"{place}.checkpoint")
                try:
                    run.save(checkpoints[-1])
                except ReducerError as error:
                    yield str(error)
        job = self._unused, self._log, checkpoints
        try:
            answers = self._elsewhere(job) if self._new_process else resume.finish(*job)
        except ReducerError as error:
            yield f"after resuming, {error}"
        for answer in answers:
            yield from differences("resumed from a checkpoint", expected, answer)

    def writes(self) -> Iterator[str]:
        for node in Plan(self._reducers).nodes:
            if isinstance(node.foldable, Reducer):
                yield from writes(node.foldable, self._records)

    def windows(self) -> Iterator[str]:
        """Compares text and charts too. Charts are slow, so they are drawn for one window only."""
        batches = (each for each in self._records if isinstance(each, Batch))
        times_s = np.concatenate([[], *(batch.time_s for batch in batches)])
        last_s = int(times_s[times_s > 0].max(initial=0))
        for place, stop_s in enumerate(sorted(self._some(range(1, last_s + 1), _WINDOWS))[::-1]):
            stopped = self._taken(self._reducers, stop_s - 2 * CLOCK_ERROR_S)
            closed = self._taken([Window(each, None, stop_s) for each in self._reducers], None)
            for reducer, *results in zip(
                self._reducers, stopped.results, closed.results, strict=True
            ):
                alike = [Analysis(stopped.match, [r], [], [(reducer.label(), r)]) for r in results]
                how = f"in a window that closes at {format_time(stop_s)}"
                yield from differences(how, *map(answer_of, alike))
                yield from shown_differently(how, alike[0], alike[1], has_charts=not place)

    def _taken(self, reducers: Sequence[Foldable[Any]], until_s: float | None) -> Analysis:
        run = Run(reducers)
        for each in Span(self._source.origin, until=until_s).stop(self._records):
            run.take(each)
        return run.analysis()

    def _elsewhere(self, job: tuple[Any, ...]) -> list[Answer]:
        files = self._folder / "job", self._folder / "answers"
        unknown = UsageError(
            "a new process cannot load this reducer. Define it at the top of a module that can be "
            "imported, or pass new_process=False."
        )
        try:
            files[0].write_bytes(pickle.dumps(job))
        except (pickle.PicklingError, AttributeError, TypeError):
            raise unknown from None
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        program = f"import sys, {resume.__name__} as child; child.main(*sys.argv[1:])"
        command = [sys.executable, "-c", program, *map(str, files)]
        child = subprocess.run(command, env=environment, capture_output=True, text=True)
        if child.returncode == resume.CANNOT_LOAD:
            raise unknown
        if child.returncode:
            raise ReducerError(f"the new process failed:\n{child.stderr}")
        answers: list[Answer] = pickle.loads(files[1].read_bytes())
        return answers

    def _some(self, choices: range, count: int) -> set[int]:
        return set(self._random.sample(choices, min(count, len(choices))))

    def _recut(self, count: int) -> list[Record]:
        """The records with more cuts. They come in pairs, so some batches are one step long."""
        cuts = {cut + n for cut in self._some(range(self._steps), count // 2) for n in (0, 1)}
        records: list[Record] = []
        passed = 0
        for each in self._records:
            if not isinstance(each, Batch):
                records.append(each)
                continue
            inside = sorted(cut - passed for cut in cuts if 0 < cut - passed < len(each))
            records += itertools.starmap(each.cut, itertools.pairwise([0, *inside, len(each)]))
            passed += len(each)
        return records

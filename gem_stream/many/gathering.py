"""Several sources analyzed in this process, with the best copy of each match kept in memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import SourceError, UsageError
from gem_stream.many.copies import Copy, analyze_copy
from gem_stream.many.inputs import find_inputs, why_no_file, without_name
from gem_stream.stream import stream
from gem_stream.stream.opening import STANDARD_INPUT


class Gathering:
    def __init__(self, sources: Iterable[str]) -> None:
        self._sources: list[Path | str] = []
        for source in sources:
            is_live = source == STANDARD_INPUT or "://" in source or Path(source).is_fifo()
            self._sources += [source] if is_live else find_inputs([source]).files
        self._sources = list(dict.fromkeys(self._sources))
        self._kept: list[tuple[str, Analysis, Copy]] = []
        self._done = 0
        self.failures: list[tuple[str, str]] = []  # a source's name, and its problem
        self.duplicates: list[str] = []

    def progress(self) -> float:
        return self._done / len(self._sources)

    def read(self, reducers: Sequence[Foldable[Any]]) -> None:
        for source in self._sources:
            name = str(source) if isinstance(source, Path) else "a live source"
            try:
                if isinstance(source, Path) and (reason := why_no_file(source)):
                    raise SourceError(reason)
                opened = stream.open(source)
                name = opened.origin.name
                self._keep(name, *analyze_copy(opened, reducers))
            except (SourceError, UsageError) as error:  # a log that lacks a class gives the second
                self.failures.append((name, without_name(str(error), name)))
            self._done += 1

    def matches(self) -> list[tuple[str, Analysis]]:
        return [(name, analysis) for name, analysis, _ in self._kept]

    def rows_of(self, table: str) -> list[dict[str, Any]]:
        """A table's rows from every match, as a batch would store them."""
        return [
            row | {"match_id": copy.identity.match_id, "match_key": copy.identity.key}
            for _, analysis, copy in self._kept
            for row in analysis.tables().get(table, ())
        ]

    def _keep(self, name: str, analysis: Analysis, copy: Copy) -> None:
        rivals = [each for each in self._kept if each[2].identity.is_same_match(copy.identity)]
        if all(copy.is_better_than(rival) for *_, rival in rivals):
            self.duplicates += [rival_name for rival_name, *_ in rivals]
            self._kept = [each for each in self._kept if each not in rivals]
            self._kept.append((name, analysis, copy))
        else:
            self.duplicates.append(name)

"""Batches' folders as a query sees them: their files, and what to say of their matches."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gem_stream.errors import SourceError
from gem_stream.many.journal import FILE_NAME
from gem_stream.many.parquet import stored_rows
from gem_stream.many.work import MATCHES, OUTCOMES

Files = dict[str, list[Path]]  # by table, in lower case


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)  # each input that failed or is partial
    warnings: list[str] = field(default_factory=list)
    matches: int = 0
    simulated: int = 0


def is_of_a_batch(path: Path) -> bool:
    """A copy of the folder may lack the hidden journal."""
    return any(map(os.path.exists, [path / FILE_NAME, path / OUTCOMES / f"{OUTCOMES}.parquet"]))


def table_files(folders: list[Path]) -> Files:
    """A file is named by its match's key, so a match that is in several folders counts once."""
    found: dict[str, dict[object, Path]] = {}
    for folder in folders:
        for file in sorted(folder.glob("[!.]*/[!.]*.parquet")):
            name = file.parent.name.lower()
            found.setdefault(name, {}).setdefault(file if name == OUTCOMES else file.name, file)
    return {name: list(files.values()) for name, files in found.items()}


def report_on(folders: Sequence[Path], named: Files) -> Report:
    """`named` are the files of the tables that the query names."""
    report = Report()
    paths_of_warning: dict[str, list[str]] = defaultdict(list)
    is_simulated: dict[str, bool] = {}  # by key
    for folder in folders:
        for outcome in stored_rows(folder, OUTCOMES, [OUTCOMES]):
            if outcome["problem"]:
                fate = "is left out" if outcome["status"] == "failed" else "is partial"
                report.problems.append(f"{outcome['path']} {fate}: {outcome['problem']}")
            for warning in (outcome["warnings"] or "").splitlines():
                paths_of_warning[warning].append(outcome["path"])
        keys = [file.stem for file in (folder / MATCHES).glob("*.parquet")]
        own = {row["match_key"]: row["simulated"] for row in stored_rows(folder, MATCHES, keys)}
        report.warnings += _doubles(own.keys() - is_simulated.keys(), is_simulated)
        is_simulated |= own
    if report.problems and not is_simulated:
        more = f" (and {len(report.problems) - 1:,} more)" if report.problems[1:] else ""
        raise SourceError(f"no match could be read. {report.problems[0]}{more}")
    for warning, (first, *others) in paths_of_warning.items():
        report.warnings.append(f"{first}{f' and {len(others):,} more' * bool(others)}: {warning}")
    report.matches, report.simulated = len(is_simulated), sum(is_simulated.values())
    for name, files in sorted(named.items()):
        if name != OUTCOMES and (lacking := report.matches - len(files)) > 0:
            report.warnings.append(
                f"{lacking:,} of {report.matches:,} matches have no table {name}"
            )
    return report


def _doubles(keys: Iterable[str], earlier: Iterable[str]) -> list[str]:
    """Within a folder a match is stored once. A part of it in another folder has another key."""
    ids, earlier_ids = ({key.partition("-")[0] for key in each} for each in (keys, earlier))
    return [
        f"match {each} may count twice: two of the sources have different copies with that id"
        for each in sorted(ids & earlier_ids - {"0"})
    ]

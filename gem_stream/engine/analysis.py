"""All that a run has found: the match, each result, and the tables under safe names."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec

from gem_stream.engine.faults import reducer_error
from gem_stream.engine.folding import Folding
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Composition, view_of
from gem_stream.engine.results import Result, TableResult, as_html
from gem_stream.events.lacks import Lack, LackKind, Miss
from gem_stream.events.match import Match
from gem_stream.game.details import DETAILS
from gem_stream.tables.convert import tables_of
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

PLAYERS = "players"  # the one table that every analysis has

_OF_A_PLAYER = {"slot": int, "team": int, "side": str, "hero_id": int, "hero": str, "name": str}
PLAYERS_DECLARED = Rows(
    _OF_A_PLAYER | {"account_id": int, "team_name": str, "is_winner": bool},
    "slot",
    about="""A row for each player. Coaches and spectators have none.

    team: 2 for Radiant, 3 for Dire.
    hero_id, hero: the latest hero, by the game's number and name. Null before the pick.
    name: the name that the player chose.
    account_id: the lower 32 bits of the Steam id, as OpenDota has it. Null for a bot.
    team_name: null for a side that has no name, as in a public match.
    is_winner: null until there is a winner.
    """,
)
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # reserved on Windows
_LONGEST_NAME = 50


class Analysis:
    """All that a run has found. In a notebook, it shows as its tables.

    match: the `gs.Match`, with its id, its players and whether it is `complete`.
    results: each reducer's result, in the order in which they were given.
    warnings: texts that say why anything is null, absent or partial.
    lacks: for each result, a `gs.Lack` for all that its source did not give.
    misses: those of the warnings that have a cause, each as a `gs.Miss`.
    """

    def __init__(
        self,
        match: Match,
        results: Sequence[Any],
        warnings: Sequence[str],
        labelled: Sequence[tuple[str, Any]],
        lacks: Sequence[Sequence[Lack]] = (),
        misses: Sequence[Miss] = (),
        uncarried: Sequence[str] = (),
    ) -> None:
        self.match, self.results, self.warnings = match, tuple(results), list(warnings)
        self._labelled = labelled  # each distinct result, with its reducer's label
        self.lacks = [*lacks] or [() for _ in results]
        self.misses = list(misses)
        self.uncarried = list(uncarried)  # the warnings of results that have no `warnings`
        self._tables: dict[str, Table] = {}
        self._table_names: list[tuple[str, Any, dict[str, str]]] = []

    def tables(self) -> dict[str, Table]:
        """The table `players`, and then each result's tables, by name.

        The names become those of files, so all but letters and digits turns into `_`. A name that
        is taken gets the reducer's label in front, or else a number behind. An empty table is left
        out where the source lacks its events, as it would look like a measured one.
        """
        if not self._tables:
            tables, table_names = {PLAYERS: _players(self.match)}, []
            for label, result in self._labelled:
                try:
                    own = tables_of(result, label)
                except Exception as error:
                    raise reducer_error(label, "to give its tables", error) from error
                if self._is_unmeasured(result):
                    own = {name: table for name, table in own.items() if len(table)}
                names = {}
                for name, table in own.items():
                    names[name] = _free_name(name, label, tables)
                    tables[names[name]] = table
                table_names.append((label, result, names))
            self._tables, self._table_names = tables, table_names
        return dict(self._tables)

    def table_names(self) -> list[tuple[str, Any, dict[str, str]]]:
        """For each distinct result: its label, the result, and its tables' names in `tables`."""
        self.tables()
        return self._table_names

    def to_json(self) -> dict[str, Any]:
        """The object that `analyze --format json` prints, as plain values with no NaN."""
        tables = {name: list(table) for name, table in self.tables().items()}
        return {"match": self.match.summary(), "warnings": list(self.warnings), "tables": tables}

    def _is_unmeasured(self, result: Any) -> bool:
        """Whether the source lacks a result's events, and the result has not said so itself."""
        told = result.lacks if isinstance(result, Result) else ()
        own = (
            lacks for each, lacks in zip(self.results, self.lacks, strict=True) if each is result
        )
        return not told and any(lack.is_total for lacks in own for lack in lacks)

    def _repr_html_(self) -> str:
        return as_html(self.match, self.warnings, self.tables())


def analysis_of(plan: Plan, folding: Folding, has_raw_times: bool = False) -> Analysis:
    match, results = folding.match, dict[Node, Any]()
    warnings, misses = match.warnings, list[Miss]()
    for lack in [each for each in match.lacks(DETAILS) if each.is_total][:1]:
        warnings.append(f"the match's score, teams or accounts are unknown: {lack}")
        misses.append(Miss(warnings[-1], lack.cause, ("score", "teams")))
    for node in plan.nodes:
        own = msgspec.structs.replace(folding.match_of(node), has_raw_times=has_raw_times)
        results[node] = _result(node, folding, [results[part] for part in node.parts], own)
    final, lacks, uncarried = {}, {}, list[str]()
    for root in dict.fromkeys(plan.roots):
        nodes = list(dict.fromkeys(root.with_parts()))
        typed = [results[node] for node in nodes if isinstance(results[node], Result)]
        told = {lack for result in typed for lack in result.lacks}
        lacks[root], untold = _untold(nodes, folding, results, told)
        added = [*map(str, untold)]
        for node in (each for each in nodes if isinstance(results[each], Result)):
            misses += _named(results[node].misses, node)
        misses += _named(untold, root)
        final[root] = result = results[root]
        warnings += *(warning for each in typed for warning in each.warnings), *added
        if not isinstance(result, Result):
            uncarried += (each for each in match.warnings if each not in match.losses)
            uncarried += *(lack.cause for lack in lacks[root] if lack in told), *added
        elif added:
            both = tuple(dict.fromkeys([*result.warnings, *added]))
            final[root] = msgspec.structs.replace(result, warnings=both)
    return Analysis(
        match,
        [final[root] for root in plan.roots],
        [*dict.fromkeys(warnings)],
        [(root.foldable.label(), result) for root, result in final.items()],
        [lacks[root] for root in plan.roots],
        misses,
        uncarried,
    )


def _result(node: Node, folding: Folding, parts: list[Any], match: Match) -> Any:
    try:
        if isinstance(node.foldable, Composition):
            result = node.foldable.combine(parts, match)
        else:
            result = folding.running[node].result(match)
        if isinstance(result, Result) or not (view := view_of(node.foldable)):
            return result
        return TableResult(match=match, by_name=tables_of(result, node.foldable.label()), view=view)
    except Exception as error:
        raise reducer_error(node.name, f"to give its result at tick {match.tick}", error) from error


def _untold(
    nodes: list[Node], folding: Folding, results: dict[Node, Any], told: set[Lack]
) -> tuple[list[Lack], list[str | Miss]]:
    """What the sources lack for these nodes' reducers, and the warnings that no result gives."""
    lacks, warnings = list[Lack](), list[str | Miss]()
    for node in (each for each in nodes if each in folding.running):
        running, result = folding.running[node], results[node]
        own = *folding.match_of(node).lacks(running.selection), *running.lacks
        lacks += own
        if not (isinstance(result, TableResult) and result.lacks and not result.by_name):
            warnings += [_within(node.name, each) for each in running.warnings]
            warnings += [_sentence(node.name, lack) for lack in own if lack not in told]
    return list(dict.fromkeys(lacks)), list(dict.fromkeys(warnings))


def _named(warnings: Sequence[str | Miss], node: Node) -> list[Miss]:
    """The warnings that have a cause. One that does not say what is missing names its reducer."""
    label, misses = node.foldable.label(), (each for each in warnings if isinstance(each, Miss))
    return [msgspec.structs.replace(each, what=each.what or (label,)) for each in misses]


def _within(name: str, warning: str | Miss) -> str | Miss:
    text = f"in {name}, {warning}"
    return msgspec.structs.replace(warning, warning=text) if isinstance(warning, Miss) else text


def _sentence(name: str, lack: Lack) -> str | Miss:
    if lack.kind is LackKind.UNSEEN:
        return lack.cause  # it is the same for every reducer, and so is shown once
    what = "events" if lack.is_total else "later events"
    return Miss(f"the reducer {name} misses {what}: {lack}", lack.cause)


def _players(match: Match) -> Table:
    details, winner = match.details, match.summary()["winner"]
    rows = (
        [
            *(getattr(player, name) for name in _OF_A_PLAYER),
            details.account_ids[player.slot],
            getattr(details, f"{player.side}_team"),
            player.team == winner if winner else None,
        ]
        for player in match.players
    )
    return Table(PLAYERS_DECLARED.columns, rows, PLAYERS_DECLARED.key)


def _safe(name: str) -> str:
    # Parquet readers pass over a folder whose name starts with an underscore.
    safe = re.sub(r"\W+", "_", name).strip("_")[:_LONGEST_NAME] or "table"
    return f"{safe}_table" if _DEVICES.fullmatch(safe) else safe


def _choices(name: str, label: str, count: int) -> Iterator[str]:
    """The names that a reducer's table may get, from the best."""
    name, label = _safe(name), _safe(label)
    longer = name if name == label else f"{label}_{name}"
    yield from dict.fromkeys((name, longer))
    yield from (f"{longer}_{n}" for n in range(2, count + 2))


def _free_name(name: str, label: str, taken: Collection[str]) -> str:
    """The best name that is not taken. Case is ignored, as some file systems ignore it."""
    used = {each.casefold() for each in taken}
    return next(each for each in _choices(name, label, len(used)) if each.casefold() not in used)


def given_name(name: str, label: str, later: int, names: Collection[str]) -> str | None:
    """The name that an analysis gave a reducer's table, if `later` ones share its label."""
    given = [each for each in _choices(name, label, len(names)) if each in names]
    return given[-1 - later] if later < len(given) else None

"""The composition: which results the document is made of, and which of them it can trust."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

import gem_stream as gs

from ..abilities.reducer import Abilities
from ..activity.reducer import Activity
from ..chat.reducer import Chat
from ..constants import HELD_ITEMS
from ..damage.reducer import Damage
from ..draft.reducer import Draft
from ..fights.reducer import Fights
from ..income.reducer import Income
from ..items.reducer import Items
from ..kills.reducer import Kills
from ..lanes.reducer import Lanes
from ..ledger.reducer import Ledger
from ..objectives.reducer import Objectives
from ..positions.reducer import Positions
from ..scoreboard.reducer import Scoreboard
from ..wards.reducer import Wards
from .document import build
from .extras.credits import Credits
from .extras.new_items import NewItems
from .extras.samples import Samples, SamplesResult
from .extras.summary import Summary
from .inputs import Inputs
from .tables import TABLES

# These tables hold the game's own running totals, or show by themselves what they lack.
_STATES = {
    *("summaries", "scoreboard", "totals", "last_state", "last_sample"),
    *("ledger", "draft", "worn"),
}
# These rest on seeing the entities at every second.
_WATCHED = {"ledger", "samples", "lane_grid", "wards", "neutrals", "pauses", "ability_build"}
_LACKS = "OpenDota's document lacks"


class OpenDotaResult(gs.TableResult, frozen=True, kw_only=True):
    """OpenDota's document. The table `opendota` has it as text, and `to_dict` as Python values."""

    def to_dict(self) -> dict[str, Any]:
        """The document. Each call gives a new one, which is yours to change."""
        (row,) = self.by_name["opendota"]
        document: dict[str, Any] = msgspec.json.decode(row["document"])
        return document


class OpenDota(gs.Composition[OpenDotaResult]):
    """The match as OpenDota's `/api/matches/{id}` gives it, in its shapes, seconds and slots.

    It follows version 22 of that document, as OpenDota's parser and service were in August 2026,
    and needs no network. The result, at any moment of a match, is an `OpenDotaResult`. The ids of
    items and abilities come from the replay's post-game summary, and otherwise from the catalog.

    A key that cannot be known is absent. `gem-stream tables opendota` lists those keys, and the
    known differences from OpenDota's own document.
    """

    tables = TABLES

    def label(self) -> str:
        return "opendota"

    def parts(self) -> Sequence[gs.Reducer[Any, Any]]:
        """OpenDota's samples stop with the match, but it logs events to the replay's end."""
        sampled = Positions, Lanes, Samples, Scoreboard, Draft, Ledger, Fights
        logged = Kills, Items, Abilities, Damage, Income, Objectives, Wards, Activity
        own = Chat, Credits, NewItems, Summary
        return [*(part() for part in sampled + own), *(_past_the_end(part()) for part in logged)]

    def combine(self, results: Sequence[Any], match: gs.Match) -> OpenDotaResult:
        positions, lanes, samples, *_ = results
        tables, warnings = _readable(self.parts()[1:], results[1:], match)
        for lost, what in _doubts(set(tables), samples, match):
            if lost & tables.keys():
                tables = {name: table for name, table in tables.items() if name not in lost}
                warnings.append(f"{_LACKS} {what}")
        inputs, document = Inputs(match, tables, positions, lanes), self.tables["opendota"].empty()
        if match.end and match.facts.over and not inputs.details:
            why = "the source has no post-game summary"
            warnings.append(f"{_LACKS} some of Valve's keys, such as start_time: {why}")
        document.add(document=msgspec.json.encode(build(inputs)).decode())
        return self.tabulate(match, {"opendota": document}, warnings, OpenDotaResult)


def _past_the_end(part: gs.Reducer[Any, Any]) -> gs.Reducer[Any, Any]:
    part.ends_with_match = False
    return part


def _readable(
    parts: Sequence[gs.Reducer[Any, Any]], results: Sequence[gs.Result], match: gs.Match
) -> tuple[dict[str, gs.Table], list[str]]:
    """The parts' tables and warnings. A log is dropped if a class that feeds it was set aside."""
    no_log = next((each for each in match.lacks(gs.Selection(combat="*")) if each.is_total), None)
    tables, warnings = {}, [f"{_LACKS} most logs and sums: {no_log}"] if no_log else []
    for part, result in zip(parts, results, strict=True):
        if no_log in result.lacks:  # each such part would say it again
            others = (each for each in result.lacks if each.is_total and each != no_log)
            warnings += [f"{_LACKS} some keys: {each}" for each in others]
        else:
            warnings += result.warnings
        for name, table in result.tables().items():
            lacks = match.lacks(*part.tables[name].needs or [part.selection])
            lost = [each for each in lacks if each.kind is gs.LackKind.UNREADABLE]
            warnings += [f"{_LACKS} the keys that rest on a class: {each}" for each in lost]
            if name in _STATES or not lost:
                tables[name] = table
    if no_log and not tables.get("chat"):  # such a source may be stripped of its messages too
        tables.pop("chat", None)
    return tables, warnings


def _doubts(
    names: set[str], samples: SamplesResult, match: gs.Match
) -> Iterator[tuple[set[str], str]]:
    """Tables to leave out, and why. The document cannot say that a sum is of a part of a match."""
    first_s, horn_s = match.first_raw_s, match.facts.horn_s
    if match.gaps:
        yield names - _STATES, "all logs and sums: the source has a gap"
    if match.window[0] is not None or (first_s and horn_s is not None and first_s > horn_s):
        yield names - _STATES, "all logs and sums: the match's start is not seen"
    if samples.starts_with_items:
        yield {"purchases", "ability_build"}, "purchases: the source starts after the first ones"
    for lack in (each for each in match.lacks(HELD_ITEMS) if each.is_total):
        yield {"purchases"}, f"purchases, as the starting items are unknown: {lack}"
    if samples.is_sparse:
        yield _WATCHED, "minutes, lanes, wards and pauses: the replay's packets are far apart"

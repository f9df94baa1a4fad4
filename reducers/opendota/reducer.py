"""The composition: which results the document is made of, and which of them it can trust."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

import gem_stream as gs

from ..abilities.reducer import Abilities
from ..activity.reducer import Activity
from ..chat.reducer import Chat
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

# These tables hold the game's own running totals, or show by themselves what they lack.
_STATES = {"scoreboard", "totals", "last_state", "last_sample", "ledger", "draft", "worn"}
# These rest on seeing the entities at every second.
_WATCHED = {
    *("ledger", "camps_by_minute", "life_states", "lane_grid"),
    *("wards", "neutrals", "pauses", "ability_build"),
}
_LOG = gs.Selection(combat="*")


class OpenDotaResult(gs.Result, frozen=True, kw_only=True):
    _json: str

    def to_dict(self) -> dict[str, Any]:
        """The document. Each call gives a new one, which is yours to change."""
        document: dict[str, Any] = msgspec.json.decode(self._json)
        return document

    def tables(self) -> dict[str, gs.Table]:
        return {"opendota": gs.Table({"document": str}, [(self._json,)])}


class OpenDota(gs.Composition[OpenDotaResult]):
    """The match as OpenDota's `/api/matches/{id}` gives it. What cannot be known is absent."""

    def label(self) -> str:
        return "opendota"

    def parts(self) -> Sequence[gs.Reducer[Any, Any]]:
        topics = Scoreboard, Draft, Ledger, Kills, Items, Abilities, Damage, Income, Objectives
        more = Wards, Fights, Chat, Activity, Credits, NewItems
        return [part() for part in (Summary, Positions, Lanes, Samples, *topics, *more)]

    def combine(self, results: Sequence[Any], match: gs.Match) -> OpenDotaResult:
        summary, positions, lanes, samples, *_ = results
        tables, warnings = _readable(self.parts()[2:], results[2:], match)
        for lost, what in _doubts(set(tables), samples, match):
            if lost & tables.keys():
                tables = {name: table for name, table in tables.items() if name not in lost}
                warnings.append(f"OpenDota's document lacks {what}")
        if match.end and match.facts.over and not summary.details:
            warnings.append(
                "OpenDota's document lacks some of Valve's keys, such as start_time: "
                "the source has no post-game summary"
            )
        document = build(Inputs(match, tables, summary, positions, lanes))
        text = msgspec.json.encode(document).decode()
        return OpenDotaResult(match=match, warnings=tuple(dict.fromkeys(warnings)), _json=text)


def _readable(
    parts: Sequence[gs.Reducer[Any, Any]], results: Sequence[gs.Result], match: gs.Match
) -> tuple[dict[str, gs.Table], list[str]]:
    """The parts' tables and warnings. A log is dropped if a class that feeds it was set aside."""
    causes, tables = gs.Causes(match), dict[str, gs.Table]()
    no_log = causes.lacking(_LOG)
    warnings = [f"OpenDota's document lacks most logs and sums: {no_log}"] if no_log else []
    for part, result in zip(parts, results, strict=True):
        why = causes.unreadable(*part.selection.classes)
        tables |= {name: t for name, t in result.tables().items() if name in _STATES or not why}
        warnings += [text for text in result.warnings if not (no_log and text.endswith(no_log))]
        if why:
            warnings.append(f"OpenDota's document lacks the keys that rest on a class: {why}")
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
    if samples.is_sparse:
        yield _WATCHED, "minutes, lanes, wards and pauses: the replay's packets are far apart"

"""Collects the second record of each fact, which no table keeps."""

from copy import deepcopy
from typing import Any

import msgspec
import numpy as np

import gem_stream as gs

from ..constants import MOST_LEVELS
from ..scoreboard.reducer import Scoreboard
from ..states.buybacks import PRICES, Payments

OBSERVERS, SENTRIES, STACKED = "m_iObserverWardsPlaced", "m_iSentryWardsPlaced", "m_iCampsStacked"
COUNTERS = "kills", "deaths", "gold_spent_on_buybacks", OBSERVERS, SENTRIES, STACKED
CAMPS = gs.Selection("CDOTA_NeutralSpawner", (), must_match=False, positions=False)
SUMMARY = gs.Selection(messages=("MatchDetails", "MatchMetadata"))
MOST_OFFSET_S = 1.0  # an entry comes in the packet after it happens


class EntityScoreboard(Scoreboard):
    """The scoreboard without Valve's summary, whose figures would take the place of ours."""

    def on_message(self, state: Scoreboard.State, summary: gs.Message) -> None:
        pass


class EveryClass(gs.Reducer[list[None], None]):
    """Has the decoder read what it would otherwise skip, so that any fault in it shows."""

    selection = gs.Selection("*", fields=(), modifiers="*", is_optional=True)

    def start(self) -> list[None]:
        return []

    def fold(self, state: list[None], batch: gs.Batch) -> None:
        pass

    def result(self, state: list[None], match: gs.Match) -> None:
        pass


class Records(msgspec.Struct):
    counters: dict[str, dict[int, int]] = {}  # by name and slot, at the match's end or the latest
    counted_before: list[str] = []  # the counters that the source does not show rising from 0
    is_over: bool = False
    starts_with_heroes: bool = False
    has_purchases: bool = True  # False if it goes on from a checkpoint that kept none
    has_camps: bool = False
    payments: Payments = msgspec.field(default_factory=Payments)
    hero_deaths: int = 0  # in the combat log, of whatever has a hero's name and is no illusion
    reincarnations: int = 0  # among those
    timed_entries: int = 0
    mistimed_entries: int = 0
    first_mistimed: tuple[float, float] | None = None  # the clock's raw time, and the entry's
    details: dict[str, Any] = {}  # Valve's post-game summary, in two messages
    metadata: dict[str, Any] = {}


class RecordsResult(gs.TableResult, frozen=True, kw_only=True):
    records: Records


class SecondRecords(gs.Reducer):
    """The game's counters, Valve's summary, the log's times and deaths, and each level's time."""

    selection = gs.Selection(
        combat="*",
        messages=SUMMARY.messages,
        figures="level",
        looks_up=(gs.figures(*COUNTERS), PRICES, CAMPS),
    )
    tables = {"levels": gs.Rows({"time_s": gs.GameTime, "slot": gs.Slot, "level": int}, needs=())}

    class State(gs.State):
        records: Records = msgspec.field(default_factory=Records)

    def fold(self, state: State, batch: gs.Batch) -> None:
        if not state.records.is_over:
            _read_counters(state.records, batch)
        state.records.payments.fold(batch.game)
        _count_deaths(state.records, batch)
        _compare_times(state.records, batch)
        super().fold(state, batch)

    def on_message(self, state: State, message: gs.Message) -> None:
        records = state.records
        if message.type == "MatchDetails":
            records.details = records.details or dict(message.fields)
        else:
            records.metadata = records.metadata or dict(message.fields.get("metadata", {}))

    def on_figure(self, state: State, level: gs.FigureChange) -> None:
        for below in reversed(range(min(level.rise, MOST_LEVELS))):
            state.levels.add(time_s=level, slot=level.player, level=int(level.after) - below)

    def result(self, state: State, match: gs.Match) -> RecordsResult:
        records = msgspec.structs.replace(state.records, payments=deepcopy(state.records.payments))
        return self.tabulate(match, state.tables, (), RecordsResult, records=records)


def _read_counters(state: Records, batch: gs.Batch) -> None:
    last = 0 if batch.facts.over else len(batch) - 1
    if not state.counters:
        state.starts_with_heroes = any(each.entity is not None for each in batch.facts.players)
        first = batch.game.figures(COUNTERS, [0])[0].T
        state.counted_before = [
            name for name, counts in zip(COUNTERS, first, strict=True) if np.nansum(counts)
        ]
    state.counters = {
        name: {slot: int(count) for slot, count in enumerate(counts) if np.isfinite(count)}
        for name, counts in zip(COUNTERS, batch.game.figures(COUNTERS, [last])[0].T, strict=True)
    }
    state.has_camps = state.has_camps or bool(batch.game.at(last).entities(*CAMPS.classes))
    state.is_over = batch.facts.over


def _count_deaths(state: Records, batch: gs.Batch) -> None:
    combat = batch.combat
    is_hero = combat.is_target_hero > combat.is_target_illusion
    is_hero &= gs.names_of(batch, "target").fits("npc_dota_hero_*")  # Lone Druid's bear is none
    is_death = is_hero & (combat.type == gs.CombatType.DEATH.value)
    state.hero_deaths += int(is_death.sum())
    state.reincarnations += int((combat.will_reincarnate[is_death] != 0).sum())


def _compare_times(state: Records, batch: gs.Batch) -> None:
    clock, stated = batch.steps.raw_s[batch.combat.step], batch.combat.timestamp
    is_timed = np.isfinite(clock) & (stated > 0)
    off = np.flatnonzero(is_timed & (abs(stated - clock) > MOST_OFFSET_S))
    state.timed_entries += int(is_timed.sum())
    state.mistimed_entries += len(off)
    if len(off) and state.first_mistimed is None:
        state.first_mistimed = float(clock[off[0]]), float(stated[off[0]])

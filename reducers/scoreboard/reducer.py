"""The scoreboard: read from the entities once a batch, and at the end from Valve's summary."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec

import gem_stream as gs

_COUNTS = "level", "kills", "deaths", "assists", "last_hits", "denies", "net_worth"
_RATES = {"gold_per_min": "earned_gold", "xp_per_min": "xp"}
_OUTPUT = "hero_damage", "tower_damage", "hero_healing"
_FIGURES = *_COUNTS, *_RATES.values(), *_OUTPUT
_NUMBERS = *_COUNTS, *_RATES, *_OUTPUT  # the summary has each under the same name
_COLUMNS: dict[str, Any] = {
    "slot": int,
    **dict.fromkeys(_NUMBERS, int),
    "items": list[str],
    "hero": str,
    "side": str,
    "backpack": list[str],
    "neutral_items": list[str],
    "is_from_summary": bool,
}
_POSITIONS = {"items": slice(0, 6), "backpack": slice(6, 9), "neutral_items": slice(16, 18)}
_SUMMARY = gs.Selection(messages="MatchDetails")
_SLOT_OF_SUMMARY = dict(zip([*range(5), *range(128, 133)], range(gs.SLOTS), strict=True))

Row = dict[str, Any]


class ScoreboardResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ScoreboardView

        return [ScoreboardView(self)]


class ScoreboardState(msgspec.Struct):
    """As of the last step, or of the one that ended the match."""

    figures: list[list[float]]  # by slot and figure; NaN where unknown
    items: list[list[str | None]]  # by slot and position
    summary: dict[int, dict[str, int]]  # by slot
    time_s: float = math.nan
    is_over: bool = False


class Scoreboard(gs.Reducer[ScoreboardState, ScoreboardResult]):
    """Each player's level, kills, deaths, assists, farm, damage and items."""

    selection = gs.Selection(
        messages="MatchDetails",
        looks_up=(gs.figures(*_FIGURES), gs.ITEMS),
        is_optional=True,
    )

    def start(self) -> ScoreboardState:
        return ScoreboardState([], [], {})

    def fold(self, state: ScoreboardState, batch: gs.Batch) -> None:
        if not state.is_over:
            state.is_over = batch.facts.over
            step = 0 if state.is_over else len(batch) - 1
            state.figures = batch.game.figures(_FIGURES, [step])[0].tolist()
            state.items = batch.game.items([step])[0].tolist()
            state.time_s = float(batch.time_s[step])
        if len(batch.messages.step):
            super().fold(state, batch)

    def on_message(self, state: ScoreboardState, summary: gs.Message) -> None:
        if not self.is_done(state):
            wanted = {*_NUMBERS, *(f"item_{position}" for position in range(6))}
            for player in summary.fields.get("players", ()):
                if (slot := _SLOT_OF_SUMMARY.get(player.get("player_slot"))) is not None:
                    state.summary[slot] = {name: player[name] for name in player if name in wanted}

    def is_done(self, state: ScoreboardState) -> bool:
        return state.is_over and bool(state.summary)

    def result(self, state: ScoreboardState, match: gs.Match) -> ScoreboardResult:
        played_s = match.details.duration_s or state.time_s
        seconds = int(played_s) if math.isfinite(played_s) else 0
        rows = [_row(state, player, seconds) for player in match.players if state.figures]
        table = gs.Table(_COLUMNS, ([row[name] for name in _COLUMNS] for row in rows), "slot")
        is_underway = match.end or match.facts.horn_s is not None  # the figures come with heroes
        warnings = tuple(_missing(rows, match, has_rates=seconds > 0)) if is_underway else ()
        return ScoreboardResult(match=match, warnings=warnings, by_name={"scoreboard": table})


def _row(state: ScoreboardState, player: gs.Player, seconds: int) -> Row:
    pairs = zip(_FIGURES, state.figures[player.slot], strict=True)
    row: Row = {name: int(value) if math.isfinite(value) else None for name, value in pairs}
    for rate, total in _RATES.items():
        row[rate] = 60 * row[total] // seconds if seconds > 0 and row[total] is not None else None
    for column, positions in _POSITIONS.items():
        names = state.items[player.slot][positions]
        row[column] = None if None in names else [name for name in names if name]
    summary = state.summary.get(player.slot, {})
    if row["items"] is None and summary:
        row["items"] = _items_of_summary(summary)
    return row | summary | gs.who(player) | {"is_from_summary": bool(summary)}


def _items_of_summary(summary: dict[str, int]) -> list[str] | None:
    """It has only ids, so an item that is newer than the catalog cannot be named."""
    names = {entry.id: name for name, entry in gs.catalog().items() if name.startswith("item_")}
    ids = [summary.get(f"item_{position}", -1) for position in range(6)]
    return [names[id] for id in ids if id] if all(id in names for id in ids if id) else None


def _missing(rows: list[Row], match: gs.Match, has_rates: bool) -> Iterator[str]:
    """One warning at most, as the scoreboard runs by default on old sources too."""
    if not rows:
        yield f"the scoreboard is empty: {gs.Causes.NO_PLAYERS}"
    causes = gs.Causes(match)
    numbers = [name for name in _NUMBERS if has_rates or name not in _RATES]
    nulls, reasons = [], []
    for names, source in (numbers, gs.figures(*_FIGURES)), (["items"], gs.ITEMS):
        if unknown := [name for name in names if any(row[name] is None for row in rows)]:
            nulls += unknown
            reasons.append(causes.lacking(source) or causes.unreadable(*source.classes))
    if nulls:
        reasons.append(causes.lacking(_SUMMARY))
        why = "; ".join(filter(None, dict.fromkeys(reasons))) or "the replay has no value for them"
        yield f"the scoreboard has nulls for {', '.join(nulls)}: {why}"

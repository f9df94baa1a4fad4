"""The scoreboard: read from the entities once a batch, and at the end from Valve's summary."""

import math
from collections.abc import Iterator
from typing import Any

import gem_stream as gs

from ..constants import HELD_ITEMS, SLOT_OF_SUMMARY

_COUNTS = "level", "kills", "deaths", "assists", "last_hits", "denies", "net_worth"
_RATES = {"gold_per_min": "earned_gold", "xp_per_min": "xp"}
_OUTPUT = "hero_damage", "tower_damage", "hero_healing"
_FIGURES = *_COUNTS, *_RATES.values(), *_OUTPUT
_NUMBERS = *_COUNTS, *_RATES, *_OUTPUT  # the summary has each under the same name
_POSITIONS = {"items": slice(0, 6), "backpack": slice(6, 9), "neutral_items": slice(16, 18)}
_ITEM_KEYS = [f"item_{position}" for position in range(6)]  # of the summary
_SUMMARY = gs.Selection(messages="MatchDetails")
_ABOUT = """A row for each player, as of now or of the match's end.

level, kills, deaths, assists, last_hits, denies, net_worth: the game's own counters.
gold_per_min, xp_per_min: all that was earned, over the whole seconds since the horn, rounded down.
    Null before the horn.
hero_damage, tower_damage, hero_healing: the game's own counters, and not sums of the combat log.
    Old builds, such as those of 2015, lack the first two.
items: what the real hero has in its six places, without the empty ones.
backpack: what the real hero has in its backpack, without the empty places.
neutral_items: the neutral item and its enhancement.
is_from_summary: whether the numbers are those of Valve's post-game summary.

The summary comes a second or two after the match's end, and its numbers then replace those of the
entities. Its rates may differ a little from ours. It fills the column items only where the entities
do not, and never backpack or neutral_items. It has only ids, so an item that is newer than the
catalog is then named like item_2001.

Under a window, this is the scoreboard as the window closed. Its figures and rates count from the
horn, wherever the window opened.
"""

Row = dict[str, Any]


class Scoreboard(gs.Reducer):
    """Each player's level, kills, deaths, assists, farm, damage and items."""

    selection = gs.Selection(messages="MatchDetails", looks_up=(gs.figures(*_FIGURES), HELD_ITEMS))
    view = ".views:ScoreboardView"
    tables = {
        "scoreboard": gs.Rows(
            {
                "slot": gs.Slot,
                **dict.fromkeys(_NUMBERS, int),
                "items": list[str],
                "hero": str,
                "side": str,
                "backpack": list[str],
                "neutral_items": list[str],
                "is_from_summary": bool,
            },
            "slot",
            needs=(),
            without={selection: ""},  # `_nulls` tells what is missing
            about=_ABOUT,
        )
    }

    class State(gs.State):
        """The figures and items are those of the last step, or of the one that ended the match."""

        figures: list[list[float]] = []  # by slot and figure; NaN where unknown
        items: list[list[str | None]] = []  # by slot and position
        summary: dict[int, dict[str, int]] = {}  # by slot
        time_s: float = math.nan
        is_over: bool = False

    def fold(self, state: State, batch: gs.Batch) -> None:
        if not state.is_over:
            state.is_over = batch.facts.over
            step = 0 if state.is_over else len(batch) - 1
            state.figures = batch.game.figures(_FIGURES, [step])[0].tolist()
            state.items = batch.game.items([step])[0].tolist()
            state.time_s = float(batch.time_s[step])
        if len(batch.messages.step):
            super().fold(state, batch)

    def on_message(self, state: State, summary: gs.Message) -> None:
        for player in () if self.is_done(state) else summary.fields.get("players", ()):
            if (slot := SLOT_OF_SUMMARY.get(player.get("player_slot"))) is not None:
                state.summary[slot] = {
                    n: player[n] for n in (*_NUMBERS, *_ITEM_KEYS) if n in player
                }

    def is_done(self, state: State) -> bool:
        return state.is_over and bool(state.summary)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        played_s = match.details.duration_s or state.time_s
        seconds = int(played_s) if math.isfinite(played_s) else 0
        scoreboard = state.scoreboard.empty()
        for player in match.players if state.figures else ():
            scoreboard.add(slot=player, **_row(state, player.slot, seconds))
        is_underway = match.end or match.facts.horn_s is not None  # the figures come with heroes
        warnings = (
            _nulls(scoreboard.as_dicts(), match, has_rates=seconds > 0) if is_underway else ()
        )
        return self.tabulate(match, {"scoreboard": scoreboard}, warnings)


def _row(state: Scoreboard.State, slot: int, seconds: int) -> Row:
    pairs = zip(_FIGURES, state.figures[slot], strict=True)
    row: Row = {name: int(value) if abs(value) < 1 << 53 else None for name, value in pairs}
    for rate, figure in _RATES.items():
        total = row.pop(figure)
        row[rate] = 60 * total // seconds if seconds > 0 and total is not None else None
    for column, positions in _POSITIONS.items():
        names = state.items[slot][positions]
        row[column] = None if None in names else [name for name in names if name]
    summary = state.summary.get(slot, {})
    if row["items"] is None:
        row["items"] = _items_with_ids([summary.get(key, -1) for key in _ITEM_KEYS])
    row |= {name: summary[name] for name in _NUMBERS if name in summary}
    return row | {"is_from_summary": bool(summary)}


def _items_with_ids(ids: list[int]) -> list[str] | None:
    """An item that is newer than the catalog is named by its id, such as `item_2001`."""
    if min(ids) < 0:
        return None
    entries = reversed([*gs.catalog().items()])  # a name that the game has dropped comes last
    names = {entry.id: name for name, entry in entries if name.startswith("item_")}
    return [names.get(id, f"item_{id}") for id in ids if id]


def _nulls(rows: list[Row], match: gs.Match, has_rates: bool) -> Iterator[gs.Miss]:
    """One warning for all null columns, as the scoreboard runs by default on old sources too."""
    if not rows:
        yield gs.Causes.miss("the scoreboard is empty", gs.Causes.NO_PLAYERS)
    numbers = [name for name in _NUMBERS if has_rates or name not in _RATES]
    nulls, sources = [], []
    for names, source in (numbers, gs.figures(*_FIGURES)), (["items"], HELD_ITEMS):
        if unknown := [name for name in names if any(row[name] is None for row in rows)]:
            nulls += unknown
            sources.append(source)
    if nulls:
        lacks = (
            each for each in match.lacks(*sources, _SUMMARY) if each.kind != gs.LackKind.UNSEEN
        )
        why, effect = "; ".join(map(str, lacks)), f"the scoreboard has nulls for {', '.join(nulls)}"
        warning = f"{effect}: {why or 'the replay has no value for them'}"
        yield gs.Miss(warning, why or gs.Causes.NO_FIGURE, tuple(nulls), is_total=True)

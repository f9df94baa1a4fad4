"""Words and filters that the views of several topics share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import gem_stream as gs
from gem_stream.views import NULL, Grid, Moment, Pictured, Section, side, side_of_slot

Row = dict[str, Any]
Tables = Mapping[str, gs.Table]

SIDE_KEYS = "radiant", "dire"
ENEMY = {"radiant": "dire", "dire": "radiant"}
LANE_NAMES = {"top": "top", "mid": "mid", "bot": "bottom"}
OPENDOTA_LANES = {1: "bottom", 2: "mid", 3: "top", 4: "Radiant jungle", 5: "Dire jungle"}
MAJOR_PRICE = 1400  # from finished boots up
_PARTS = {  # these cost as much, but are bought only to make something else
    f"item_{name}"
    for name in """
    demon_edge eagle hyperstone mithril_hammer mystic_staff platemail reaver relic ultimate_orb
    pers oblivion_staff soul_booster cornucopia ring_of_tarrasque tiara_of_selemene
    """.split()  # noqa: SIM905
}
_SHARED_COLUMNS = "time_s", "side", "slot", "x", "y"  # of a row and a moment


def side_index(key: str) -> int:
    """The place in `drawing.SIDES` of the side that a user names."""
    if key not in SIDE_KEYS:
        raise gs.UsageError(f"there is no side {key!r}: choose radiant or dire")
    return SIDE_KEYS.index(key)


def moment_of(row: Row, kind: str, text: str, **fields: Any) -> Moment:
    """A moment with the row's time, player and place, but for those that `fields` give."""
    shared: Row = {name: row.get(name) for name in _SHARED_COLUMNS}
    return Moment(kind, text, **shared | fields)


def side_panels(
    match: gs.Match, titles: Sequence[Any], cells: Callable[[int], Iterable[object]]
) -> list[Section]:
    """For the report: a panel for each side, in which a row is a hero and the cells of its slot."""
    rows: dict[str, list[list[object]]] = {}
    for player in match.players:
        rows.setdefault(side(player.side), []).append([Pictured(player.hero), *cells(player.slot)])
    return [Section(name, Grid(["", *titles], own)) for name, own in rows.items()]


def major_items(purchases: Iterable[Row]) -> Iterator[Row]:
    """The purchases of costly, finished items. One that the catalog has no price for counts too."""
    for row in purchases:
        item, known = row["item"], gs.catalog().get(row["item"])
        is_cheap = known and known.price is not None and known.price < MAJOR_PRICE
        is_finished = item and item not in _PARTS and not item.startswith("item_recipe")
        if is_finished and not is_cheap and not row["is_refunded"]:
            yield row


def last_s(match: gs.Match) -> float | None:
    """The game time at which the match ended, or the earlier one up to which it is known."""
    return min((s for s in (match.details.duration_s, match.time_s) if s is not None), default=None)


def for_radiant(slot: int, figure: int) -> int:
    """A player's figure, as it counts towards Radiant's lead."""
    return figure if side_of_slot(slot) == "Radiant" else -figure


def net_worth_lead(rows: list[Row]) -> int | None:
    if any(row["net_worth"] is None for row in rows):
        return None
    return sum(for_radiant(row["slot"], row["net_worth"]) for row in rows)


def leader(lead: int | None) -> str:
    """Radiant's lead in words, such as `Dire +1,200`."""
    if lead is None:
        return "unknown"
    return f"{'Radiant' if lead > 0 else 'Dire'} +{abs(lead):,}" if lead else "level"


def percent(value: int | None) -> str:
    return NULL if value is None else f"{value}%"


def opening(until_s: int) -> str:
    """The stretch by which `Laning` chose the lanes, in words."""
    return "the first six minutes" if until_s == 360 else f"0:00 to {gs.format_time(until_s)}"


def camp_name(size: str | None) -> str:
    return f"the {size} camp" if size else "a camp"

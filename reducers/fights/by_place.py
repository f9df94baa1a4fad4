"""Fights by time and place: a death joins the nearest fight that is still going on."""

import math
from statistics import fmean

import msgspec
import numpy as np

import gem_stream as gs

from .actions import FIGURE, QUIET_S, RAW_S, Actions, Figure, X, Y, totals

_RADIUS = 3000
_SIDES = "radiant", "dire"
_FIGHT_COLUMNS = {
    "fight": int,
    "start_s": gs.GameTime,
    "end_s": gs.GameTime,
    "x": float,
    "y": float,
    **{f"{side}_{name}": int for name in ("kills", "gold", "xp") for side in _SIDES},
    "first_death_s": gs.GameTime,
    "last_death_s": gs.GameTime,
}
_FIGURES = Figure.DAMAGE, Figure.DAMAGE_TAKEN, Figure.HEALING, Figure.GOLD, Figure.XP
_PLAYER_COLUMNS = {
    "fight": int,
    "slot": int,
    "hero": str,
    "side": str,
    **dict.fromkeys(["kills", "deaths", "buybacks", *(f.name.lower() for f in _FIGURES)], int),
}


class Fight(msgspec.Struct):
    number: int
    first_s: float  # raw, of its first death
    last_s: float
    victims: list[int] = []
    killers: list[int] = []
    points: list[tuple[float, float]] = []

    @property
    def centre(self) -> tuple[float, float] | None:
        xs, ys = ([point[axis] for point in self.points] for axis in (0, 1))
        return (fmean(xs), fmean(ys)) if self.points else None

    def distance(self, point: tuple[float, float] | None) -> float:
        """Where a place is unknown, time alone decides."""
        return math.dist(point, self.centre) if point and self.centre else _RADIUS


class ByPlace(msgspec.Struct):
    fights: gs.Rows = msgspec.field(default_factory=lambda: gs.Rows(_FIGHT_COLUMNS, "fight"))
    players: gs.Rows = msgspec.field(
        default_factory=lambda: gs.Rows(_PLAYER_COLUMNS, ("fight", "slot"))
    )
    open: list[Fight] = []
    count: int = 0

    def add(self, death: gs.Death, raw_s: float) -> None:
        if not (victim := death.victim):
            return
        x, y = victim.x, victim.y
        point = None if x is None or y is None else (x, y)
        going_on = [each for each in self.open if raw_s - each.last_s < QUIET_S]
        fight = min(going_on, key=lambda each: each.distance(point), default=None)
        if fight is None or fight.distance(point) > _RADIUS:
            self.count += 1
            self.open.append(fight := Fight(self.count, raw_s, raw_s))
        fight.last_s = raw_s
        fight.victims.append(victim.slot)
        fight.points += [point] if point else []
        if (killer := death.killer) and killer.team != victim.team:
            fight.killers.append(killer.slot)

    def settle(self, actions: Actions, facts: gs.Facts, raw_s: float) -> None:
        """Write each open fight as it stands, and close those that have gone quiet."""
        for fight in list(self.open):
            end_s = fight.last_s + QUIET_S
            if raw_s > end_s:
                self.open.remove(fight)
            self._write(fight, _actions_in(fight, actions), facts, end_s if raw_s > end_s else None)

    def _write(self, fight: Fight, actions: Actions, facts: gs.Facts, end_s: float | None) -> None:
        sums = totals(actions)
        figures = {figure.name.lower(): sums[figure] for figure in _FIGURES}
        figures["kills"] = np.bincount(fight.killers, minlength=gs.SLOTS)
        figures["deaths"] = deaths = np.bincount(fight.victims, minlength=gs.SLOTS)
        figures["buybacks"] = np.minimum(sums[Figure.BUYBACKS], deaths)
        slots = [player.slot for player in facts.players]
        self.players.extend(
            fight=[fight.number] * len(slots),
            slot=slots,
            hero=[player.hero for player in facts.players],
            side=[player.side for player in facts.players],
            **{name: by_slot[slots] for name, by_slot in figures.items()},
        )
        by_side = {name: each.reshape(2, -1).sum(1).tolist() for name, each in figures.items()}
        by_side["kills"] = by_side["deaths"][::-1]  # whoever struck last
        x, y = fight.centre or (None, None)
        self.fights.add(
            fight=fight.number,
            start_s=fight.first_s - QUIET_S,
            end_s=end_s,
            x=x,
            y=y,
            first_death_s=fight.first_s,
            last_death_s=fight.last_s,
            **{
                f"{side}_{name}": by_side[name][place]
                for name in ("kills", "gold", "xp")
                for place, side in enumerate(_SIDES)
            },
        )


def _actions_in(fight: Fight, actions: Actions) -> Actions:
    """A buyback counts wherever it is made."""
    raw_s = actions[:, RAW_S]
    actions = actions[(raw_s >= fight.first_s - QUIET_S) & (raw_s <= fight.last_s + QUIET_S)]
    x, y = fight.centre or (math.nan, math.nan)
    is_far = np.hypot(actions[:, X] - x, actions[:, Y] - y) > _RADIUS
    near: Actions = actions[~is_far | (actions[:, FIGURE] == Figure.BUYBACKS)]
    return near

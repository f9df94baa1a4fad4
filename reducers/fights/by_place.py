"""Fights by time and place: a death joins the nearest fight that is still going on."""

import math
from statistics import fmean

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from .actions import FIGURE, QUIET_S, RAW_S, Actions, Figure, Integers, X, Y, totals

_RADIUS = 3000
_PAID_WITHIN_S = 0.1  # a death's gold and XP come in its packet, or one of the next
_SIDES = "radiant", "dire"
_SUMMED = Figure.DAMAGE, Figure.DAMAGE_TAKEN, Figure.HEALING, Figure.GOLD, Figure.XP
FIGURES = "kills", "deaths", "buybacks", *(figure.name.lower() for figure in _SUMMED)


class Fight(msgspec.Struct):
    first_s: float  # the raw times of its first death and its last
    last_s: float
    victims: list[int] = []
    killers: list[int] = []
    points: list[tuple[float, float]] = []
    final: Integers | None = None  # its `figures`, once it is over
    end_s: float | None = None
    deaths_s: list[float] = []  # the raw time of each

    @property
    def centre(self) -> tuple[float, float] | None:
        if not self.points:
            return None
        xs, ys = zip(*self.points, strict=True)
        return fmean(xs), fmean(ys)

    def distance(self, point: tuple[float, float] | None) -> float:
        """How far a death is from the centre. An unknown place counts as just near enough."""
        return math.dist(point, centre) if point and (centre := self.centre) else _RADIUS

    def figures(self, actions: Actions, fights: "list[Fight]") -> Integers:
        """Each of FIGURES by slot. An action with no place, as a buyback is, counts as near."""
        if self.final is not None:
            return self.final
        raw_s = actions[:, RAW_S]
        is_in_time = (raw_s >= self.first_s - QUIET_S) & (raw_s <= self.last_s + QUIET_S)
        actions = actions.compress(is_in_time, axis=0)
        x, y = self.centre or (math.nan, math.nan)
        is_far = (actions[:, X] - x) ** 2 + (actions[:, Y] - y) ** 2 > _RADIUS**2
        others_s = [at for other in fights if other is not self for at in other.deaths_s]
        is_foreign = _is_paid_for(actions, others_s) & ~_is_paid_for(actions, self.deaths_s)
        sums = totals(actions.compress(~is_far & ~is_foreign, axis=0))
        kills, deaths = (np.bincount(s, minlength=gs.SLOTS) for s in (self.killers, self.victims))
        is_bought = (sums[Figure.LOGGED_BUYBACKS] + sums[Figure.PAID_BUYBACKS]) * deaths > 0
        return np.array((kills, deaths, is_bought, *(sums[figure] for figure in _SUMMED)))


def _is_paid_for(actions: Actions, deaths_s: list[float]) -> NDArray[np.bool_]:
    """Which actions are the gold and XP of these deaths."""
    times_s = np.sort([-math.inf, *deaths_s])
    since_s = actions[:, RAW_S] - times_s[times_s.searchsorted(actions[:, RAW_S], "right") - 1]
    figure = actions[:, FIGURE]
    return np.asarray(
        (since_s <= _PAID_WITHIN_S) & ((figure == Figure.GOLD) | (figure == Figure.XP))
    )


def add_death(fights: list[Fight], death: gs.Death, raw_s: float) -> None:
    if not (victim := death.victim):
        return
    x, y = victim.x, victim.y
    point = None if x is None or y is None else (x, y)
    going_on = [each for each in fights if each.final is None and raw_s - each.last_s < QUIET_S]
    fight = min(going_on, key=lambda each: each.distance(point), default=None)
    if fight is None or fight.distance(point) > _RADIUS:
        fights.append(fight := Fight(raw_s, raw_s))
    fight.last_s = raw_s
    fight.deaths_s.append(raw_s)
    fight.victims.append(victim.slot)
    fight.points += [point] if point else []
    if (killer := death.killer) and killer.team != victim.team:
        fight.killers.append(killer.slot)


def write(
    fights: list[Fight], actions: Actions, slots: Integers, rows: gs.Rows, players: gs.Rows
) -> None:
    """Fills the tables `fights` and `fight_players`."""
    figures = np.array([fight.figures(actions, fights) for fight in fights], np.int64)
    by_name = dict(
        zip(FIGURES, figures.reshape(-1, len(FIGURES), gs.SLOTS).swapaxes(0, 1), strict=True)
    )
    players.extend(
        fight=np.arange(len(fights)).repeat(len(slots)) + 1,
        slot=np.tile(slots, len(fights)),
        **{name: by_slot[:, slots].ravel() for name, by_slot in by_name.items()},
    )
    deaths, gold, xp = (
        by_name[name].reshape(-1, 2, gs.SLOTS // 2).sum(axis=2).T
        for name in ("deaths", "gold", "xp")
    )
    by_side = {"kills": deaths[::-1], "gold": gold, "xp": xp}  # a kill, whoever struck last
    first_s, last_s = np.array([(f.first_s, f.last_s) for f in fights]).reshape(-1, 2).T
    x, y = np.array([f.centre or (math.nan, math.nan) for f in fights]).reshape(-1, 2).T
    rows.extend(
        start_s=first_s - QUIET_S,
        end_s=[fight.end_s for fight in fights],
        x=x,
        y=y,
        first_death_s=first_s,
        last_death_s=last_s,
        **{f"{side}_{n}": by_side[n][at] for n in by_side for at, side in enumerate(_SIDES)},
    )

"""Follows the real heroes, and keeps their positions once a second."""

import math
from collections import defaultdict

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ._causes import NO_PLAYERS, spans, why_unreached, why_unreadable, why_unsampled
from ._numbers import number
from ._seconds import CLOSE_S, Seconds, whole
from ._teams import SLOTS

Points = NDArray[np.float32]  # the last axis is x and y in world units; NaN if unknown

_FIELDS = tuple(f"CBodyComponent.m_{name}" for name in ("cellX", "cellY", "vecX", "vecY"))
_CELL, _VEC, _HIDDEN = 0, 2, 4  # columns of an entity's row: two cells, two vecs, and a flag
_CELL_SIZE = 128
_NO_ENTITY = -1
_HERO_CLASSES = "CDOTA_Unit_Hero_", "CDOTA_BaseNPC_Hero"
WORLD_SIZE = 1 << 16  # twice the map's; a coordinate outside it is damage
HERO_POSITIONS = gs.Selection([f"{name}*" for name in _HERO_CLASSES], _FIELDS, must_match=False)


@gs.kernel
def _apply(
    entities: gs.Entities, writes: gs.Writes, columns: NDArray[np.int16], event: int, row: Points
) -> None:
    change = entities.change[event]
    if change >= gs.Change.CREATED:
        for column in range(_HIDDEN):
            row[column] = np.nan
    row[_HIDDEN] = change == gs.Change.LEFT
    for write in range(entities.first_write[event], entities.first_write[event + 1]):
        column = columns[writes.field[write]]
        if column >= 0:
            row[column] = number(writes, write)


@gs.kernel
def _locate(bodies: Points, index: int, point: Points) -> None:
    if 0 <= index < len(bodies) and not bodies[index, _HIDDEN]:
        x = bodies[index, _CELL] * _CELL_SIZE + bodies[index, _VEC]
        y = bodies[index, _CELL + 1] * _CELL_SIZE + bodies[index, _VEC + 1]
        if 0 <= x < WORLD_SIZE and 0 <= y < WORLD_SIZE:
            point[0], point[1] = x, y


@gs.kernel
def _follow(
    entities: gs.Entities,
    writes: gs.Writes,
    columns: NDArray[np.int16],
    bodies: Points,
    entity_of_slot: NDArray[np.int64],
    path: Points,
) -> None:
    event = 0
    for step in range(len(path)):
        while event < len(entities.step) and entities.step[event] <= step:
            _apply(entities, writes, columns, event, bodies[entities.index[event]])
            event += 1
        for slot in range(SLOTS):
            _locate(bodies, entity_of_slot[slot], path[step, slot])


def nowhere(*shape: int) -> Points:
    return np.full(shape, np.nan, np.float32)


class Samples(msgspec.Struct, frozen=True):
    """A row for each second that was sampled while there was a hero."""

    raw_second: NDArray[np.int64]
    raw_s: NDArray[np.float64]  # when the sample was taken
    points: Points  # by row and slot

    def seconds(self, horn_s: float) -> NDArray[np.int64]:
        return self.raw_second - whole(horn_s)


class ArrayResult(gs.Result, frozen=True, kw_only=True, eq=False):
    """A result that holds arrays, which `==` cannot compare as it does other fields."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return (self.match, self.tables()) == (other.match, other.tables())


class Track(msgspec.Struct):
    seconds: Seconds
    bodies: Points  # by entity index. Copies are followed too: the roster can name any entity next
    samples: Samples

    @classmethod
    def new(cls) -> "Track":
        none = Samples(np.zeros(0, np.int64), np.zeros(0), nowhere(0, SLOTS, 2))
        return cls(Seconds(), nowhere(0, _HIDDEN + 1), none)

    def fold(self, batch: gs.Batch, until_s: float) -> Points:
        """Sample up to second `until_s`. Returns the positions after each step, by slot."""
        path = self._follow(batch)
        if not batch.facts.over:
            self._sample(batch, path, until_s)
        return path

    def _follow(self, batch: gs.Batch) -> Points:
        if batch.is_keyframe:
            self.bodies[:] = np.nan
        lacking = int(batch.entities.index.max(initial=0)) + 1 - len(self.bodies)
        if lacking > 0:
            self.bodies = np.concatenate((self.bodies, nowhere(lacking, _HIDDEN + 1)))
        entity_of_slot = np.full(SLOTS, _NO_ENTITY, np.int64)
        for player in batch.facts.players:
            if player.entity is not None:
                entity_of_slot[player.slot] = player.entity
        path, columns = nowhere(len(batch), SLOTS, 2), batch.schema.columns(_FIELDS)
        _follow(batch.entities, batch.writes, columns, self.bodies, entity_of_slot, path)
        return path

    def _sample(self, batch: gs.Batch, path: Points, until_s: float) -> None:
        step, first, last, wait_s = self.seconds.advance(batch)
        if not len(step):
            return
        # A step that comes long after the one before stands for its own second alone.
        counts = np.where(wait_s <= CLOSE_S, last - first + 1, 1).astype(np.intp)
        second = np.repeat(last + 1 - counts.cumsum(), counts) + np.arange(counts.sum())
        step, horn_s = np.repeat(step, counts), batch.facts.horn_s
        keep = ~np.isnan(path[step, :, 0]).all(axis=1)
        if horn_s is not None:
            keep &= second - whole(horn_s) <= until_s
        self.samples = Samples(
            np.concatenate((self.samples.raw_second, second[keep].astype(np.int64))),
            np.concatenate((self.samples.raw_s, batch.steps.raw_s[step[keep]])),
            np.concatenate((self.samples.points, path[step[keep]])),
        )


def position_losses(
    samples: Samples, reached_s: float, match: gs.Match, until_s: float
) -> list[str]:
    """Why positions are missing between the horn and `until_s`, which may be infinite."""
    horn_s = match.facts.horn_s
    if lacking := [name for name in _FIELDS if name not in match.header.schema.ids_by_name]:
        return [f"this build has no {', '.join(lacking)}"]
    losses = []
    if horn_s is not None and reached_s >= 0:
        losses += _holes(samples, match, horn_s, int(min(reached_s, until_s)))
    is_short = reached_s < (until_s if math.isfinite(until_s) else 0)
    if is_short and (why := why_unreached(match, reached_s)):
        losses.append(why)
    return losses


def _holes(samples: Samples, match: gs.Match, horn_s: float, last_s: int) -> list[str]:
    if not match.players:
        return [NO_PLAYERS]
    seconds = samples.seconds(horn_s)
    inside = (seconds >= 0) & (seconds <= last_s)
    unreadable = why_unreadable(match, (*_HERO_CLASSES, "CDOTA_PlayerResource"))
    holes: dict[str, int] = defaultdict(int)  # seconds by cause
    edges = np.concatenate(([-1], seconds[inside], [last_s + 1]))
    for at in np.flatnonzero(np.diff(edges) > 1).tolist():
        holes[why_unsampled(match, int(edges[at]) + 1)] += int(edges[at + 1] - edges[at]) - 1
    no_hero = unreadable or "the hero is absent or out of view, or its position is unreadable"
    if holes and (unreadable or not len(seconds)):
        holes = {no_hero: sum(holes.values())}
    losses = [f"for {count} of {last_s + 1} seconds, {why}" for why, count in holes.items()]
    is_lost = np.isnan(samples.points[inside, :, 0]).sum(axis=0)
    if slots := [player.slot for player in match.players if is_lost[player.slot]]:
        losses.append(f"at times in slot {spans(slots)}, {no_hero}")
    return losses

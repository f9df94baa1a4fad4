"""How far each hero walked after the horn, in a compiled kernel.

gem-stream analyze match.dem --reducer examples/distance_walked.py:DistanceWalked
"""

import math

import msgspec
import numpy as np

import gem_stream as gs

FIELDS = [f"CBodyComponent.m_{name}" for name in ("cellX", "cellY", "vecX", "vecY")]
CELL_X, CELL_Y, VEC_X, VEC_Y = range(4)
CELL_SIZE = 128
ENTITIES, SLOTS = 16384, 10
LONGEST_STEP = 100  # a longer move in one update is a jump: a blink, a teleport or a respawn


@gs.kernel
def position(body):
    return body[CELL_X] * CELL_SIZE + body[VEC_X], body[CELL_Y] * CELL_SIZE + body[VEC_Y]


@gs.kernel
def walk(entities, writes, columns, slot_of, bodies, walked, jumps):
    for event in range(len(entities.step)):
        body, slot = bodies[entities.index[event]], slot_of[entities.index[event]]
        old_x, old_y = position(body)
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            column = columns[writes.field[write]]
            if column >= 0:
                body[column] = writes.real[write] if column >= VEC_X else writes.value[write]
        if slot >= 0 and entities.change[event] == gs.Change.UPDATED:
            x, y = position(body)
            distance = math.sqrt((x - old_x) ** 2 + (y - old_y) ** 2)
            if distance <= LONGEST_STEP:
                walked[slot] += distance
            else:
                jumps[slot] += 1


class Walks(msgspec.Struct):
    bodies: np.ndarray  # FIELDS, by entity index
    walked: np.ndarray  # by slot
    jumps: np.ndarray


class Walker(msgspec.Struct, frozen=True):
    slot: int
    hero: str | None
    distance: int
    jumps: int


class DistanceWalked(gs.Reducer[Walks, gs.Table]):
    selection = gs.Selection("CDOTA_Unit_Hero_*", FIELDS)

    def start(self):
        return Walks(np.zeros((ENTITIES, len(FIELDS))), np.zeros(SLOTS), np.zeros(SLOTS, np.int64))

    def fold(self, state, batch):
        slot_of = np.full(ENTITIES, -1, np.int8)  # illusions and clones have none
        for player in batch.facts.players:
            if player.entity is not None and batch.facts.horn_s is not None:
                slot_of[player.entity] = player.slot
        columns = batch.schema.columns(FIELDS)
        walk(batch.entities, batch.writes, columns, slot_of, *msgspec.structs.astuple(state))

    def result(self, state, match):
        rows = [
            Walker(each.slot, each.hero, round(state.walked[each.slot]), state.jumps[each.slot])
            for each in match.players
        ]
        return gs.Table.of(Walker, rows)

"""How far each hero walked after the horn, in a compiled kernel.

gem-stream analyze match.dem --reducer examples/distance_walked.py:DistanceWalked
"""

import math

import numpy as np

import gem_stream as gs

LONGEST_STEP = 100  # a longer move in one step is a jump: a blink, a teleport or a respawn


@gs.kernel
def walk(path, last, walked, jumps):
    for slot in range(path.shape[1]):
        for x, y in path[:, slot]:
            distance = math.sqrt((x - last[slot, 0]) ** 2 + (y - last[slot, 1]) ** 2)
            if distance <= LONGEST_STEP:
                walked[slot] += distance
            elif distance > LONGEST_STEP:  # NaN is neither: the hero was not seen
                jumps[slot] += 1
            last[slot, 0], last[slot, 1] = x, y


class DistanceWalked(gs.Reducer):
    selection = gs.Selection(looks_up=gs.HEROES)

    def start(self):
        return np.full((gs.SLOTS, 2), np.nan), np.zeros(gs.SLOTS), np.zeros(gs.SLOTS, np.int64)

    def fold(self, state, batch):
        path, last = batch.game.positions(), state[0]  # by step, slot and axis
        if batch.gap:
            last[:] = np.nan
        if batch.facts.horn_s is None:
            last[:] = path[-1]
        else:
            walk(path, *state)

    def result(self, state, match):
        _, walked, jumps = state
        rows = [(p.slot, p.hero, round(walked[p.slot]), jumps[p.slot]) for p in match.players]
        return gs.Table({"slot": int, "hero": str, "distance": int, "jumps": int}, rows)

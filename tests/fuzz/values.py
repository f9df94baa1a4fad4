"""Gives a sound match's fields and combat entries absurd values, and folds it with each reducer.

Damaged bytes seldom get past the decoder, so the other targets hardly reach the reducers.
"""

import functools
import random

import msgspec
import numpy as np

import gem_stream as gs
from gem_stream.events.combat import build_combat
from gem_stream.events.combat_fields import DETAILS, FLOAT
from gem_stream.events.schema import FieldKind
from tests.simulated import simulated

REDUCERS = ["all", "states", "cooldowns"]
WHOLE = [-(2**31), -2, -1, 0, 1, 5, 10, 24, 64, 255, 2**14, 2**24 - 1, 2**31 - 1]
REAL = [float("nan"), float("inf"), -float("inf"), -3e38, -1.0, 0.0, 1e6, 3e38]
CHANGES = 40


@functools.cache
def sound_records():
    return list(gs.open(simulated(3, 4).path).records(gs.Run(REDUCERS).demand))


def damage_write(batch, rng):
    """Each field is as likely as any other, however seldom it is written."""
    writes, value = batch.writes, batch.writes.value.copy()
    real, field = value.view(np.float64), rng.choice(np.unique(writes.field))
    row = rng.choice(np.flatnonzero(writes.field == field))
    match writes.kind_of_field[field]:
        case FieldKind.INT:
            value[row] = rng.choice(WHOLE)
        case FieldKind.UINT:
            value[row] = rng.choice(WHOLE) % 2**32
        case FieldKind.FLOAT:
            real[row] = rng.choice(REAL)
    value.flags.writeable = real.flags.writeable = False
    return msgspec.structs.replace(batch, writes=writes._replace(value=value, real=real))


def damage_entry(batch, rng):
    """Each type of entry is as likely as any other."""
    combat, details = batch.combat, batch.combat.details
    entry = rng.choice(np.flatnonzero(combat.type == rng.choice(np.unique(combat.type))))
    value, row = details.value.copy(), rng.randrange(*details.first[entry : entry + 2])
    if DETAILS[details.number[row]].kind == FLOAT:
        value.view(np.float32)[row] = rng.choice(REAL)
    else:
        value[row] = rng.choice(WHOLE)
    combat = build_combat(combat.step, details._replace(value=value), len(batch.combat_names))
    return msgspec.structs.replace(batch, combat=combat)


def run_case(seed):
    rng = random.Random(seed)
    header, *batches, end = sound_records()
    for damage, column in [(damage_write, "writes"), (damage_entry, "combat")] * CHANGES:
        at = rng.choice([at for at, each in enumerate(batches) if len(getattr(each, column)[0])])
        batches[at] = damage(batches[at], rng)
    run = gs.Run(REDUCERS)
    for record in header, *batches, end:
        run.take(record)
    msgspec.json.encode(run.analysis().to_json())
    return True

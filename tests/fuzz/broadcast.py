"""Damages a broadcast's bodies, its /sync or their order, and reads them as the client does."""

import contextlib
import functools
import random

import snappy

import gem_stream as gs
from gem_stream.errors import DamageError
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.sources.broadcast import read_body, write_frame
from gem_stream.sources.fragments import Rejoin, read_sync
from gem_stream.stream.broadcast_origin import decode_broadcast
from gem_stream.web.broadcast.fragmenter import Fragmenter
from gem_stream.wire.ids import COMPRESSED
from tests.fuzz.mutate import mutate

SYNC = b'{"fragment":1,"signup_fragment":"0","maxtick":9.5,"protocol":5,"token_redirect":"a/"}'


@functools.cache
def sound_parts():
    """A join, a gap, and a new signup."""
    match = Match(ReplayWriter(full_packet_ticks=200))
    match.advance()
    match.horn()
    for turn in range(6):
        match.create_unit("CDOTA_BaseNPC_Creep_Lane", f"creep_{turn}", 2, 16000, 15000)
        match.move(turn, x=16000, y=15000)
        match.writer.combat("DEATH", target=f"unit_{turn}", attacker=match.npc_name(9))
        match.advance(100)
    match.end(winner=2)
    fragmenter, parts = Fragmenter([match.writer.to_bytes()]), []
    joins = iter([[fragmenter.start], [Rejoin("lost")], [Rejoin("anew"), fragmenter.start]])
    for fragment in fragmenter:
        if fragment.full and (join := next(joins, None)):
            parts += [*join, fragment.full]
        parts.append(fragment.delta)
    return parts


def damage_frame(body, rng):
    """Keeps the framing sound, so that the damage reaches what lies beneath it."""
    frames = [(c, tick, body[start:stop]) for c, tick, start, stop in read_body(body).rows]
    place = rng.randrange(len(frames))
    command, tick, payload = frames[place]
    frames[place] = rng.choice(
        [
            (command, tick, mutate(payload, rng)),
            (command, tick, mutate(payload, rng)),
            (rng.randrange(17), rng.randrange(1 << 32), payload),
            (command | COMPRESSED, tick, mutate(snappy.compress(payload), rng)),
        ]
    )
    return b"".join(write_frame(*frame) for frame in frames)


def damaged_parts(rng):
    parts, layer = list(sound_parts()), rng.randrange(5)
    place = rng.choice([at for at, part in enumerate(parts) if isinstance(part, bytes)])
    if layer == 0:
        parts.insert(rng.randrange(len(parts)), parts.pop(rng.randrange(len(parts))))
    else:
        parts[place] = (mutate if layer == 1 else damage_frame)(parts[place], rng)
    for part in parts:
        try:
            yield part if isinstance(part, Rejoin) else read_body(part)
        except DamageError:
            yield Rejoin("half a body")


def run_case(seed):
    rng, world, lost = random.Random(seed), World(), []

    def parts():
        for part in damaged_parts(rng):
            yield part
            if lost:
                yield Rejoin(lost.pop())

    with contextlib.suppress(gs.SourceError):
        read_sync(mutate(SYNC, random.Random(seed))).path(1, "full")
    try:
        for record in decode_broadcast(parts(), Demand([EVERYTHING]), lost.append):
            if isinstance(record, gs.Batch):
                world.apply(record)
    except gs.SourceError:
        return False
    world.keyframe()
    return True

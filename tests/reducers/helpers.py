"""Folds matches that the tests write, whole or with a stretch left out."""

import msgspec
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.engine.run import Run
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import moment
from gem_stream.events.header_and_end import Header
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.simulator import Match, ReplayWriter

TOP, MID, BOT, JUNGLE = (10000, 20000), (16000, 16000), (20000, 10000), (18000, 13500)
SECOND = 30  # ticks


def all_reducers():
    return Draft(), Lanes(), Ledger(), Positions(), Laning()


def new_match(schema=None, options=None, **settings):
    """Its first tick is at raw second 100."""
    return Match(ReplayWriter(schema, full_packet_ticks=None, **options or {}), **settings)


def at_the_horn(*arguments, **settings):
    match = new_match(*arguments, **settings)
    play(match, 3)
    match.horn()
    return match


def play(match, seconds):
    match.run(seconds, SECOND)


def records_of(path):
    return list(gs.open(path).records(Demand([EVERYTHING])))


def run(records, *reducers):
    folding = Run(reducers)
    for record in records:
        folding.take(record)
    return folding.analysis().results


def rows(result, table):
    return list(result.tables()[table])


def step_by_step(records):
    for record in records:
        if isinstance(record, gs.Batch):
            yield from (record.cut(step, step + 1) for step in range(len(record)))
        else:
            yield record


def without(records, from_raw_s, to_raw_s):
    """The stream with a gap, or with a late start if `from_raw_s` is None."""
    world, last_raw_s, has_resumed = World(), None, False
    for record in step_by_step(records):
        if not isinstance(record, gs.Batch) or has_resumed:
            yield record
            continue
        world.apply(record)
        raw_s = float(record.steps.raw_s[0])
        if from_raw_s is not None and raw_s <= from_raw_s:
            last_raw_s = raw_s
            yield record
        elif raw_s >= to_raw_s:
            keyframe, has_resumed = world.keyframe(), True
            when = moment(int(record.steps.tick[0]), raw_s, record.facts.horn_s)
            gap = () if from_raw_s is None else (gs.Gap(*when, last_raw_s, "a lost fragment"),)
            yield msgspec.structs.replace(keyframe, notices=(*gap, *keyframe.notices))


def while_live(records, time_s):
    """The stream up to a game time, with no end."""
    for record in step_by_step(records):
        if not isinstance(record, Header) and record.time_s[0] > time_s:
            return
        yield record

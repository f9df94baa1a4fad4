"""Finds the horn ahead of time, so that a moment before it can be named in game time."""

from contextlib import closing

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End
from gem_stream.stream.opening import Origin


def find_horn(origin: Origin) -> float:
    """The raw time of 0:00. It reads the source up to there, so the source must allow two reads."""
    if not origin.is_rereadable:
        raise UsageError(
            f"a time before the horn needs a source that can be read twice, and {origin.name} "
            "cannot be. Record it to a log first."
        )
    why = ""
    with closing(origin.read(Demand([]))) as records:
        for record in records:
            if isinstance(record, Batch) and record.facts.horn_s is not None:
                return record.facts.horn_s
            if isinstance(record, End) and record.problem:
                why = f": {record.problem}"
    raise UsageError(f"{origin.name} ends before the horn, so it has no game time{why}")

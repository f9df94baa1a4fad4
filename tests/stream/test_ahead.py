"""A stored source joins its batches for a reader that asks for long ones."""

import pytest

import gem_stream as gs
from gem_stream.errors import SourceError
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.stream.ahead import decode_ahead
from tests.decoder.support import decode
from tests.stream.scripted import FIRST_S, LAST_S, health_at, scripted


@pytest.fixture(scope="module")
def short_batches():
    header, batches, _ = decode(scripted(), piece=64)
    return header, *batches


def healths(batches):
    updates = (event for batch in batches for event in batch.events(["updated"]))
    return [event.fields["m_iHealth"] for event in updates if "m_iHealth" in event.fields]


def test_joining_loses_no_event_or_notice_even_if_reading_then_fails(short_batches):
    def read(demand):
        yield from short_batches
        raise SourceError("the disk is gone")

    batches = []
    with pytest.raises(SourceError, match="the disk is gone"):
        for record in decode_ahead(read, Demand([EVERYTHING], batch_rows=1 << 20)):
            batches += [record] if isinstance(record, gs.Batch) else []
    assert len(batches) < 5 < len(short_batches)
    assert healths(batches)[-30:] == [health_at(s) for s in range(FIRST_S, LAST_S + 1)][-30:]
    notices = [notice for batch in short_batches[1:] for notice in batch.notices]
    assert [notice for batch in batches for notice in batch.notices] == notices

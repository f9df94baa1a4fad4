"""Cuts batches down to a selection."""

import msgspec

from gem_stream.events.batch import Batch
from gem_stream.events.kinds import KINDS, merge
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection


class Narrower:
    """A selection, resolved against one schema. Call it on each batch."""

    def __init__(self, selection: Selection, schema: Schema) -> None:
        self._by_kind = [kind.narrower(selection, schema) for kind in KINDS]

    def __call__(self, batch: Batch) -> Batch:
        return msgspec.structs.replace(batch, **merge(narrow(batch) for narrow in self._by_kind))

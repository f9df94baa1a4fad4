"""What became of one input of a batch."""

from typing import Literal

import msgspec

Status = Literal["written", "partial", "duplicate", "failed"]


class Outcome(msgspec.Struct, frozen=True):
    """What became of one input of a batch: a row of its table `outcomes`."""

    path: str
    status: Status
    match_id: int | None
    match_key: str | None  # of the rows that hold its match, whichever copy they came from
    problem: str | None  # why it failed or is partial
    warnings: str | None  # why some of its figures are null; one a line

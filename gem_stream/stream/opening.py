"""Tells what a source is."""

import os
from pathlib import Path

from gem_stream.stream.origin import Origin
from gem_stream.stream.replay_origin import ReplayOrigin

Location = str | os.PathLike[str]


def find_origin(source: Location) -> Origin:
    return ReplayOrigin(Path(source))

"""The reenacted match, folded once for every test, and what two other parsers make of it.

It is a real combat log that was written into a replay, so it tests rules and not the game's bytes.
"""

import gzip
import json
from functools import cache

import gem_stream as gs
from gem_stream.engine.registry import registered
from tests.real_data import DATA

FOLDER = DATA / "reenacted"
REPLAY = FOLDER / "reenacted.dem.zst"


@cache
def analysis():
    """Of every built-in reducer."""
    built_in = [name for name, where in registered().items() if where.startswith("gem_stream.")]
    return gs.analyze(REPLAY, built_in)


def rows(table, **equal):
    """The table's rows whose columns hold these values."""
    return [row for row in analysis().tables()[table] if equal.items() <= row.items()]


@cache
def opendota():
    return json.loads(gzip.decompress((FOLDER / "reenacted.opendota.json.gz").read_bytes()))


@cache
def gem_dota():
    return json.loads(gzip.decompress((FOLDER / "reenacted.gem.json.gz").read_bytes()))


def second(time_s):
    """OpenDota's second for one of our times."""
    horn_s = analysis().match.facts.horn_s
    return gs.whole_second(time_s + horn_s) - gs.whole_second(horn_s)

"""Damages a checkpoint, below its checksum or above it, and resumes from it."""

import atexit
import random
import shutil
import tempfile
import warnings
from functools import cache
from pathlib import Path

import msgspec
from gem_stream.reducers import Draft, Lanes, Laning, Ledger, Positions

import gem_stream as gs
from gem_stream.engine.checkpoint.file import seal, unseal
from gem_stream.stream.span import Span
from gem_stream.testing.listed import listed
from tests.engine.support import example
from tests.fuzz.mutate import mutate
from tests.simulated import simulated

_TELLING = [None, True, -1, 0, 1, 2**31, -(2**63), 1e300, float("nan"), "", "|O", b"", [], {}]


@cache
def _originals():
    """For each reducer: a short stream, a checkpoint from its middle, and the answer."""
    folder = Path(tempfile.mkdtemp(prefix="gem-stream-fuzz-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    reducers = [Draft(), Lanes(), Ledger(), Positions(), Laning(), example("DistanceWalked")]
    reducers += [gs.Window(Ledger(), 70), gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 30)]
    stream = gs.open(simulated().path)
    records = Span(stream.origin, until=80).stop(stream.records(gs.Run(reducers).demand))
    source, path, found = listed(records), folder / "checkpoint", []
    for reducer in reducers:
        run = gs.Run([reducer])
        gs.analyze(source, run, until=65)
        run.save(path)
        found.append((reducer, path.read_bytes(), gs.analyze(source, run).tables()))
    return source, path, found


def _mutate_tree(body, rng):
    """Keeps it well-formed MessagePack, so that the damage gets further."""
    tree, places = msgspec.msgpack.decode(body), []

    def visit(node):
        # A few of each list's items, or long lists of like rows would take all the damage.
        keys = list(node) if isinstance(node, dict) else range(len(node))
        for key in rng.sample(keys, min(len(keys), 8)):
            places.append((node, key))
            if isinstance(node[key], list | dict):
                visit(node[key])

    visit(tree)
    (node, key), (other, other_key) = rng.choice(places), rng.choice(places)
    value, how = node[key], rng.randrange(3)
    if isinstance(value, bytes) and value and how:
        at = rng.randrange(len(value))
        node[key] = (value[:at] + rng.randbytes(8) + value[at + 8 :])[: len(value)]
    elif isinstance(value, list) and how:
        node[key] = value[::-1] if how == 1 else value[:-1]
    else:
        node[key] = (
            rng.choice(_TELLING)
            if how
            else msgspec.msgpack.decode(msgspec.msgpack.encode(other[other_key]))
        )
    return msgspec.msgpack.encode(tree)


def run_case(seed):
    rng = random.Random(seed)
    source, path, originals = _originals()
    reducer, data, tables = rng.choice(originals)
    layer = rng.choice(("file", "body", "tree", "tree"))
    if layer == "file":
        path.write_bytes(mutate(data, rng))
    else:
        path.write_bytes(seal((mutate if layer == "body" else _mutate_tree)(unseal(data), rng)))
    try:
        with warnings.catch_warnings(action="ignore"):
            analysis = gs.analyze(source, gs.Run.resume(path, [reducer]))
            msgspec.json.encode(analysis.to_json())
    except gs.UsageError:
        return False
    except gs.ReducerError as error:
        # Under a right checksum a wrong value cannot be detected, so its reducer may trip on it.
        is_out_of_bounds = str(error.__cause__) == "index is out of bounds"  # Numba's words
        if layer == "file" or is_out_of_bounds:
            raise
        return False
    assert layer != "file" or analysis.tables() == tables
    return True

"""`verify` on each replay in the folder that GEM_STREAM_REAL_REPLAYS names:

GEM_STREAM_REAL_REPLAYS=replays pytest -m slow tests/test_your_replays.py
"""

import json
import os
from pathlib import Path

import pytest

from gem_stream.cli import main

VARIABLE = "GEM_STREAM_REAL_REPLAYS"
ENDINGS = ".dem", ".dem.bz2", ".dem.zst", ".dem.gz"


def replays():
    """With none to run, there is one case that says why."""
    if not os.environ.get(VARIABLE):
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"{VARIABLE} is not set"))]
    files = sorted(Path(os.environ[VARIABLE]).expanduser().rglob("*"))
    return [pytest.param(f, id=f.name) for f in files if f.name.lower().endswith(ENDINGS)] or [None]


@pytest.mark.slow
@pytest.mark.parametrize("replay", replays())
def test_no_check_differs_or_is_unexpected(replay, capsys):
    assert replay, f"{VARIABLE} names no folder that has a replay"
    document = replay.with_name(replay.name.partition(".")[0] + ".opendota.json")
    against = ["--against", str(document)] if document.exists() else []
    code = main(["verify", str(replay), "--format", "json", *against])
    out, err = capsys.readouterr()
    assert out, err
    found = [
        each for each in json.loads(out)["checks"] if each["status"] in ("differs", "unexpected")
    ]
    assert not found, "\n".join("{status} {name}: {detail}".format(**each) for each in found)
    assert code == 0, err

"""Real replays and results, read in place from a folder beside the checkout."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("GEM_STREAM_DATA", Path(__file__).parents[2] / "shared" / "data"))
REPLAY_2024 = DATA / "replays" / "sourcetv-2024.dem"
REPLAY_2015 = DATA / "replays" / "match-2015-snapshots.dem"

needs_real_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no real data in {DATA}")

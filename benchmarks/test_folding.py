"""The CPU time of folding alone, beside that of release 0.2.0, which git gives."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import scoreboard as names
from benchmarks.contestants import WHOLE_MATCH

PROJECT = Path(__file__).parents[1]
RELEASE = "5b98559"
# On one thread nothing decodes meanwhile. The time includes the game view and the tables.
FOLD = """
import sys, time
import gem_stream as gs

def fold(source, *reducers):
    run, spent = gs.Run(reducers), 0
    for record in gs.open(source).records(run.demand):
        start = time.process_time()
        run.take(record)
        spent += time.process_time() - start
    start = time.process_time()
    run.analysis().tables()
    return spent + time.process_time() - start

print(gs.__file__, min(fold(*sys.argv[1:]) for _ in range(7)), sep="\\n")
"""


def folding_s(code, source):
    reducers = (f"gem_stream.reducers:{name.title()}" for name in WHOLE_MATCH)
    line = [sys.executable, "-c", FOLD, source, *reducers]
    env = os.environ | {"GEM_STREAM_THREADS": "1"}
    module, seconds = subprocess.check_output(line, cwd=code, env=env, text=True).splitlines()
    assert Path(module).is_relative_to(code)
    return float(seconds)


def test_folding(full_match, scoreboard, tmp_path):
    archive = tmp_path / "release.zip"
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=PROJECT, check=True)
    shutil.unpack_archive(archive, tmp_path)
    shutil.move(tmp_path / "reducers", tmp_path / "gem_stream")
    scoreboard.figures[names.RELEASED_FOLDING] = folding_s(tmp_path, full_match)
    scoreboard.figures[names.FOLDING] = folding_s(PROJECT, full_match)

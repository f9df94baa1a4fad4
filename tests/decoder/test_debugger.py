import os
import subprocess
import sys
from pathlib import Path

from gem_stream.simulator import Match


def test_kernels_give_the_same_events_as_plain_python(tmp_path):
    match = Match()
    match.horn()
    match.move(0, x=16000, y=15000)
    match.writer.combat("DEATH", target=match.npc_name(5), attacker=match.npc_name(0))
    match.run(seconds=1)
    path = match.save(tmp_path / "match.dem")
    script = (
        "import sys; from tests.decoder.support import *; data = open(sys.argv[1], 'rb').read();"
        "print(ascii(events(data)), ascii(final_state(decode(data)[1])))"
    )
    compiled, interpreted = (
        subprocess.run(
            [sys.executable, "-W", "error", "-c", script, path],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"NUMBA_DISABLE_JIT": disabled},
            capture_output=True,
            check=True,
        ).stdout
        for disabled in "01"
    )
    assert b"CombatEntry" in compiled
    assert interpreted == compiled

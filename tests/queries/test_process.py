"""`gem-stream sql` as a process: its standard input, and the signals that stop it."""

import os
import signal
import subprocess
import sys

import pytest

from tests.many.support import (
    PATIENCE_S,
    command,
    reducer_file,
    run_command,
    small_match,
    wait_until,
)
from tests.many.test_workers import hear_ctrl_c

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs /dev/stdin and signals")


def test_a_pipe_is_read_from_its_start(tmp_path):
    roster = "slot\n" + "".join(f"{number % 10}\n" for number in range(50_000))
    query = "SELECT count(*) AS é FROM read_csv('/dev/stdin') JOIN players USING (slot); -- all"
    source = small_match(tmp_path / "a.dem")
    done = run_command("sql", query, source, "--format", "csv", input=roster, encoding="utf-8")
    assert done.stdout.split() == ["é", "50000"]


@pytest.mark.parametrize(("name", "slow"), [("SIGINT", "query"), ("SIGTERM", "reducer")])
def test_a_signal_ends_a_slow_query_and_leaves_nothing(tmp_path, name, slow):
    (temporary := tmp_path / "temporary").mkdir()
    (output := tmp_path / "output").mkdir()
    mine = reducer_file(tmp_path, 'if match.players: (HERE / "begun").touch(); time.sleep(600)')
    source = small_match(tmp_path / "a.dem")
    arguments, has_begun = {
        "query": (["SELECT max(hash(i)) FROM range(1e14::BIGINT) t(i)"], "output/.*.part"),
        "reducer": (["FROM mine", source, "-r", mine], "begun"),
    }[slow]
    with subprocess.Popen(
        command("sql", *arguments, "-o", output / "a.csv"),
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=hear_ctrl_c,
    ) as process:
        try:
            wait_until(lambda: list(tmp_path.glob(has_begun)))
            process.send_signal(getattr(signal, name))
            errors = process.communicate(timeout=PATIENCE_S)[1]
        finally:
            process.kill()
    assert (process.returncode, errors.splitlines()[-1]) == (130, b"interrupted")
    assert [*temporary.iterdir(), *output.iterdir()] == []

"""What a coach's tables add to `-r all`. Times are the least CPU time of a few turns."""

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.test_tables import least_cpu_s
from gem_stream.engine.registry import ALL_REDUCERS

COACHES = {"recaps", "disables", "win_chance", "farm", "landmarks", "roles"}


def test_the_cost_of_a_coachs_tables(full_match, scoreboard):
    def job(reducers):
        return lambda source: gs.analyze(source, reducers).tables()

    jobs = {
        names.WITH_STATES: job([*ALL_REDUCERS, "states"]),
        names.ALL + names.BUSY: job(ALL_REDUCERS),
        names.WITHOUT_COACHES: job([each for each in ALL_REDUCERS if each not in COACHES]),
    }
    scoreboard.figures |= least_cpu_s(jobs, full_match)

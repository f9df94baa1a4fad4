"""Events as tables, and SQL. Times are the least CPU time of a few turns."""

import time

import msgspec
import pandas as pd
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

import gem_stream as gs
from benchmarks import scoreboard as names
from benchmarks.contestants import default_job, every_field
from benchmarks.measuring import MB, MOST_GROWTH, least_cpu_s, peak_memory
from gem_stream.events.demand import Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.output.json_lines import event_lines
from gem_stream.stream.query import choose
from gem_stream.testing.listed import listed

FEW, MANY = 10, 100
QUERY = "SELECT match_id, source_slot, sum(value) FROM combat WHERE type = 'DAMAGE' GROUP BY ALL"


def row_of(entry):
    row = msgspec.structs.asdict(entry)
    return row | row.pop("details")


def frame_of_events(source):
    """A frame like the table's, but without the slots and the times before the horn."""
    return pd.DataFrame(map(row_of, gs.open(source).events(combat="*")))


class SingleEvents(gs.Reducer):
    """The same frame as the table's."""

    selection = gs.Selection(combat="*", looks_up=gs.HEROES)

    def start(self):
        return []

    def on_combat(self, rows, entry, game):
        players = game.attacker_of(entry), game.source_of(entry), game.target_of(entry)
        slots = (player and player.slot for player in players)
        columns = "attacker_slot", "source_slot", "target_slot"
        rows.append(row_of(entry) | dict(zip(columns, slots, strict=True)))

    def result(self, rows, match):
        frame = pd.DataFrame(rows)
        return frame.assign(time_s=frame["raw_s"] - match.facts.horn_s)


@pytest.mark.parametrize("origin", [names.OF_REPLAY, names.OF_LOG])
def test_combat_to_a_frame(origin, full_match, full_log, scoreboard):
    jobs = {
        names.COMBAT_FRAME: lambda source: gs.open(source).table(combat="*").to_pandas(),
        names.DEFAULT_JOB: default_job,
        names.SINGLE_EVENTS: lambda source: gs.fold(source, SingleEvents()),
        names.BARE_EVENTS: frame_of_events,
    }
    found = least_cpu_s(jobs, full_log if origin == names.OF_LOG else full_match)
    scoreboard.figures |= {name + origin: seconds for name, seconds in found.items()}


def deletions(source):
    """What the command does, without its start."""
    selection, kinds = choose(kinds="deleted")
    assert b"".join(event_lines(batch, kinds) for batch in gs.open(source).batches(selection))


def test_deletions(full_log, scoreboard):
    jobs = {names.DELETIONS: deletions, names.WHOLE_LOG: every_field}
    scoreboard.figures |= least_cpu_s(jobs, full_log)


def test_memory_of_a_file_against_the_match_s_length(full_log, scoreboard, tmp_path):
    short, long = (
        peak_memory("events", full_log, "--until", until, "-o", tmp_path / "events.parquet")
        for until in ("10:00", "40:00")
    )
    scoreboard.notes.append(
        f"Peak memory of every event to Parquet: {short / MB:.0f} MB to 10:00, "
        f"{long / MB:.0f} MB to 40:00"
    )
    assert long <= MOST_GROWTH * short


def logs_with_other_ids(source, folder, count, kept):
    """Copies of a log with the events of `kept`. A query would drop those that share an id."""
    header, *batches, end = gs.open(source).records(Demand([kept]))
    for match_id in range(1, count + 1):
        own = [replace(each, facts=replace(each.facts, match_id=match_id)) for each in batches]
        gs.record(listed([header, *own, end]), folder / f"{match_id}.gemlog", classes=kept.classes)
        yield folder / f"{match_id}.gemlog"


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")  # the logs are narrowed
def test_memory_of_a_query_against_the_number_of_logs(full_log, scoreboard, tmp_path):
    kept = gs.Selection("CDOTATeam", combat="*")  # the whole combat log, and few entities
    logs = list(logs_with_other_ids(full_log, tmp_path, MANY, kept))
    answer = tmp_path / "answer.parquet"
    gs.sql("FROM combat LIMIT 1", logs[0])  # compiles
    few, many = (
        peak_memory("sql", QUERY, *logs[:count], "-o", answer, "--jobs", 2) for count in (FEW, MANY)
    )
    assert len(pq.read_table(answer)["match_id"].unique()) == MANY
    scoreboard.notes.append(
        f"Peak memory of a query with two workers: {few / MB:.0f} MB for {FEW} combat logs, "
        f"{many / MB:.0f} MB for {MANY}"
    )
    assert many <= MOST_GROWTH * few


def test_a_query_over_many_logs(full_log, scoreboard, tmp_path):
    logs = list(logs_with_other_ids(full_log, tmp_path, MANY, EVERYTHING))
    query = "SELECT count(DISTINCT match_id) FROM kills"
    gs.sql(query, logs[0])  # compiles
    start = time.perf_counter()
    answer = gs.sql(query, tmp_path)
    rate = MANY / (time.perf_counter() - start)
    assert list(answer.rows) == [(MANY,)]
    scoreboard.notes.append(
        f"`kills` over {MANY} logs: {rate:.1f} matches a second; the goal is 20"
    )
    for log in logs:
        log.unlink()  # they take 7 GB

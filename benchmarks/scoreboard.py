"""The targets, each a ratio of two figures from the same run."""

from typing import NamedTuple

MANTA, GEM = "python-manta's bare decode", "gem.parse"
MAIN_JOB = "The main job"
EVERY_FIELD = "Every field of every class to columns"
FRESH_PROCESS = "`gem-stream analyze` as a fresh process"
RECORD = "`gs.record` of the whole stream"
FROM_LOG = "The main job from the log"
WITH_DEATHS = "The main job and the example of deaths"
WHOLE_MATCH = "The whole match (`-r all`)"
SAMPLE = "A `Sample` of each hero's health, every second"
FOLDS = "All five reducers over decoded batches"
BATCH_SIZE = 100  # so that the seconds of start-up weigh little, as in a season
BATCH_OF_TWO = f"A batch of {BATCH_SIZE} on two workers"
BATCH_OF_ONE = "The same on one single-threaded worker"
PLAIN, BUSY = ", without orders and modifiers", ", CPU time"
ONE_CORE = ", one core"


class Row(NamedTuple):
    ours: str
    against: str
    least: float | None = None


ROWS = [
    Row(MAIN_JOB, GEM, 100),
    Row(MAIN_JOB, MANTA, 8),
    Row(WITH_DEATHS, MAIN_JOB, 0.77),  # it adds under 30%
    Row(WHOLE_MATCH, MANTA),
    Row(SAMPLE, MAIN_JOB),
    Row(EVERY_FIELD, MANTA, 6),
    Row(FRESH_PROCESS, MANTA, 3),
    Row(RECORD, MANTA, 3),
    Row(FROM_LOG, MANTA, 25),
    Row(FOLDS, EVERY_FIELD + ONE_CORE, 4),
    Row(BATCH_OF_TWO, BATCH_OF_ONE, 1.7),
    Row(MAIN_JOB + BUSY, MAIN_JOB + PLAIN, 0.971),  # under 3% more
    Row(RECORD + BUSY, RECORD + PLAIN, 0.834),  # under 20% more
    *(Row(ours + ONE_CORE, MANTA) for ours in (MAIN_JOB, EVERY_FIELD, RECORD, FROM_LOG)),
    *(Row(f"{MAIN_JOB} from {packing}", MANTA) for packing in ("zstd", "bzip2")),
    *(
        row
        for year in (2024, 2015)
        for row in (
            Row(f"Real {year}: every field, packets only", f"gem-dota's packets ({year})", 40),
            Row(f"Real {year}: every field", f"gem-dota's ReplayParser ({year})"),
            Row(f"Real {year}: every field", f"{MANTA} ({year})"),
            Row(f"Real {year}: the main job", f"{GEM} ({year})"),
        )
    ),
]


class Scoreboard:
    def __init__(self):
        self.figures = {}  # seconds, by contestant
        self.notes = []  # other measurements, as lines

    def _results(self):
        for row in ROWS:
            if row.ours in self.figures and row.against in self.figures:
                ours, theirs = self.figures[row.ours], self.figures[row.against]
                yield row, ours, theirs, bool(row.least and theirs / ours < row.least)

    def has_miss(self):
        return any(is_miss for *_, is_miss in self._results())

    def lines(self):
        if results := list(self._results()):
            yield "| Ours | Seconds | Against | Seconds | Ratio | Target |"
            yield "|---|---:|---|---:|---:|---:|"
        for row, ours, theirs, is_miss in results:
            target = f"{row.least}x{', missed' * is_miss}" if row.least else ""
            cells = row.ours, f"{ours:.3g}", row.against, f"{theirs:.3g}", f"{theirs / ours:.3g}x"
            yield f"| {' | '.join(cells)} | {target} |"
        yield from self.notes

"""The goals and what we have reached, each a ratio of two figures from the same run."""

from typing import NamedTuple

MANTA, GEM = "python-manta's bare decode", "gem.parse"
MAIN_JOB = "Draft, lanes, ledger and laning report"
EVERY_FIELD = "Every field of every class to columns"
FRESH_PROCESS = "The whole match as a fresh process"
RECORD = "`gs.record` of the whole stream"
FROM_LOG = "Those four from the log"
WITH_DEATHS = "Those four and the example of deaths"
WHOLE_MATCH, ALL = "The whole match", "`-r all`"
OF_ITS_LOG = " from the log"
PLAIN_HOOK, FIVE_MINUTES = "A hook at each damage entry", "Five minutes of `kills`"
FOLDING, RELEASED_FOLDING = "Folding the whole match, CPU time", "The same in 0.2.0"
STATE = "Every field, keeping the whole state"
OPENDOTA = "OpenDota's document"
FROM_ZSTD = "The default job from zstd"
FROM_BZIP2, BUNZIP = "The default job from bzip2", "The standard bzip2 decompressor"
SAMPLE = "A `Sample` of each hero's health, every second"
FOLDS = "All five reducers over decoded batches"
BATCH_SIZE = 100  # so that the seconds of start-up weigh little, as in a season
BATCH_OF_TWO = f"A batch of {BATCH_SIZE} on two workers"
BATCH_OF_ONE = "The same on one single-threaded worker"
SCOUTING, READING = "Scouting a team in 30 logs", "A batch of the tables that it reads"
PLAIN, BUSY = ", without orders and modifiers", ", CPU time"
ONE_CORE = ", one core"
COMBAT_FRAME, DEFAULT_JOB = "The combat log to pandas", "The default reducers"
SINGLE_EVENTS = "The same frame through single events"
BARE_EVENTS = "A frame of single events, with no slots"
OF_REPLAY, OF_LOG = ", from the replay, CPU time", ", from the log, CPU time"
DELETIONS, WHOLE_LOG = "`events --kind deleted` on the log", "Reading all of the log, CPU time"
WITH_STATES = "`-r all` and `states`, CPU time"

# The share of what was reached below which a ratio fails. One of wall times moves by up to a fifth
# between runs. One of the least CPU times of two jobs that take turns moves far less.
MARGIN, MARGIN_IN_TURNS = 0.75, 0.95


class Row(NamedTuple):
    ours: str
    against: str
    goal: float | None = None
    reached: float | None = None  # where that is not the goal
    margin: float = MARGIN

    def verdict(self, ratio):
        if self.is_behind(ratio):
            return f"behind {self.reached or self.goal}x"
        return "" if not self.goal else "met" if ratio >= self.goal else "not met"

    def is_behind(self, ratio):
        return ratio < self.margin * (self.reached or self.goal or 0)


def in_turns(*row):
    return Row(*row, margin=MARGIN_IN_TURNS)


ROWS = [
    Row(WHOLE_MATCH, GEM, 200, 141),
    Row(WHOLE_MATCH, MANTA, 14, 10.7),
    Row(FRESH_PROCESS, MANTA, 7, 4.8),
    Row(ALL, MANTA, None, 8.1),
    Row(OPENDOTA, MANTA, 6, 9.1),
    Row(EVERY_FIELD, MANTA, 16, 11.4),
    Row(EVERY_FIELD + ONE_CORE, MANTA, 10, 8.3),
    Row(STATE, MANTA, 14, 9.7),
    Row(MAIN_JOB, MANTA, 15, 19),
    Row(FOLDING, RELEASED_FOLDING, 3),
    Row(WHOLE_MATCH + OF_ITS_LOG, MANTA, 30, 18),
    Row(FROM_LOG, MANTA, 25, 80),
    Row("`kills`" + OF_ITS_LOG, MANTA, 100, 57),
    Row("`wards`" + OF_ITS_LOG, MANTA, 100, 104),
    Row("`damage`" + OF_ITS_LOG, MANTA, 100, 116),
    Row("`chat`" + OF_ITS_LOG, MANTA, 300, 187),
    Row("`draft`" + OF_ITS_LOG, MANTA, 300, 189),
    Row(PLAIN_HOOK + OF_ITS_LOG, MANTA, 25, 17),
    Row(FIVE_MINUTES + OF_ITS_LOG, "`kills`" + OF_ITS_LOG, 3, 2.4),
    Row(WITH_DEATHS, MAIN_JOB, 0.77),  # it adds under 30%
    Row(SAMPLE, MAIN_JOB),
    Row(RECORD, MANTA, 5, 3),
    Row(FROM_BZIP2, BUNZIP, 1.5),
    Row(FROM_ZSTD, MANTA, None, 9.3),
    Row(FOLDS, EVERY_FIELD + ONE_CORE, 4),
    Row(BATCH_OF_TWO, BATCH_OF_ONE, 1.7),
    Row(SCOUTING, READING, 0.67),  # finding, summing and drawing add under a half
    in_turns(MAIN_JOB + BUSY, MAIN_JOB + PLAIN, 0.971),  # under 3% more
    in_turns(RECORD + BUSY, RECORD + PLAIN, 0.834),  # under 20% more
    *(in_turns(COMBAT_FRAME + of, DEFAULT_JOB + of, 0.5) for of in (OF_REPLAY, OF_LOG)),
    in_turns(COMBAT_FRAME + OF_LOG, SINGLE_EVENTS + OF_LOG, 10),
    Row(COMBAT_FRAME + OF_REPLAY, SINGLE_EVENTS + OF_REPLAY),  # decoding is most of ours
    *(Row(COMBAT_FRAME + of, BARE_EVENTS + of) for of in (OF_REPLAY, OF_LOG)),
    in_turns(WITH_STATES, ALL + BUSY, 0.834),  # it adds under 20%
    in_turns(ALL + BUSY, WHOLE_MATCH + BUSY, 0.77),  # the further reducers add under 30%
    Row(DELETIONS, WHOLE_LOG, 0.8, 15),
    *(Row(ours + ONE_CORE, MANTA) for ours in (WHOLE_MATCH, STATE, MAIN_JOB, RECORD)),
    *(
        row
        for year, packets, reached in ((2024, 23, 0.7), (2015, None, 2.4))
        for row in (
            Row(
                f"Real {year}: every field, packets only",
                f"gem-dota's packets ({year})",
                40,
                packets,
            ),
            Row(f"Real {year}: every field", f"gem-dota's ReplayParser ({year})"),
            Row(f"Real {year}: every field", f"{MANTA} ({year})", 1.5, reached),
            Row(f"Real {year}: the whole match", f"{GEM} ({year})"),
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
                yield row, self.figures[row.ours], self.figures[row.against]

    def has_fallen_behind(self):
        return any(row.is_behind(theirs / ours) for row, ours, theirs in self._results())

    def lines(self):
        if results := list(self._results()):
            yield "| Ours | Seconds | Against | Seconds | Ratio | Goal | |"
            yield "|---|---:|---|---:|---:|---:|---|"
        for row, ours, theirs in results:
            ratio, goal = theirs / ours, f"{row.goal}x" if row.goal else ""
            cells = row.ours, f"{ours:.3g}", row.against, f"{theirs:.3g}", f"{ratio:.3g}x", goal
            yield f"| {' | '.join(cells)} | {row.verdict(ratio)} |"
        if results and len(results) < len(ROWS):
            yield f"{len(ROWS) - len(results)} of the {len(ROWS)} ratios were not measured."
        yield from self.notes

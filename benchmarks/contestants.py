"""What each contestant computes."""

import gem
import python_manta
from gem_stream.reducers import Draft, Lanes, Laning, Ledger

import gem_stream as gs
from gem_stream.engine.registry import DEFAULT_REDUCERS

# A fixed list, so that the figure keeps its meaning as `-r all` grows.
WHOLE_MATCH = (
    *("scoreboard", "draft", "objectives", "items", "abilities", "wards", "kills", "fights"),
    *("lanes", "ledger", "laning", "camps", "runes", "smokes", "damage", "income"),
    *("activity", "chat"),
)


def main_job(source, *more):
    results = gs.fold(source, Draft(), Lanes(), Ledger(), Laning(), *more)
    assert results[0].match.complete
    return [gs.tables_of(result) for result in results]


def whole_match(source):
    return gs.analyze(source, WHOLE_MATCH).tables()


def default_job(source):
    return gs.analyze(source, DEFAULT_REDUCERS).tables()


def every_field_with_state(source):
    return gs.open(source).state()


def every_field(source):
    return sum(len(batch.writes.field) for batch in gs.open(source).batches())


def manta_decode(path):
    result = python_manta.Parser(str(path)).parse(parser_info=True)
    assert result.success, result.error


def gem_decode(path):
    gem.parser.ReplayParser(str(path)).parse()


def gem_parse(path):
    gem.parse(str(path))

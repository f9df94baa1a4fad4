"""What a check is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import gem_stream as gs

from .records import Records

AGREES, DIFFERS, UNCHECKED = "agrees", "differs", "unchecked"

Row = dict[str, Any]


class Check(NamedTuple):
    name: str
    status: str
    detail: str


class Unchecked(Exception):
    """The source lacks one of a check's two records. The message says which."""


class Pair(NamedTuple):
    """One fact, twice. Where either is None, nothing is known of it."""

    what: str
    ours: Any
    theirs: Any
    slack: float = 0  # by how much two numbers may differ

    @property
    def differs(self) -> bool:
        if self.slack:
            return bool(abs(self.ours - self.theirs) > self.slack)
        return bool(self.ours != self.theirs)


class Evidence(NamedTuple):
    match: gs.Match
    tables: Mapping[str, gs.Table]
    records: Records

    def need(self, *selections: gs.Selection) -> None:
        causes = gs.Causes(self.match)
        classes = [name for each in selections for part in each.parts() for name in part.classes]
        if why := causes.lacking(*selections) or causes.unreadable(*classes):
            raise Unchecked(why)

    def rows(self, table: str, *selections: gs.Selection) -> list[Row]:
        """Of a table that rests on these selections."""
        self.need(*selections)
        if table not in self.tables:
            raise Unchecked(f"the source gives no table {table}")
        return list(self.tables[table])

    def need_no_gap(self) -> None:
        if self.match.gaps:
            raise Unchecked("some of the match is lost in a gap")


Verdict = tuple[str, str]  # a status and its detail


def run_check(check: Callable[[Evidence], Verdict], evidence: Evidence) -> Check:
    try:
        return Check(check.__name__, *check(evidence))
    except Unchecked as why:
        return Check(check.__name__, UNCHECKED, str(why))


def compare(pairs: Iterable[Pair], other: str) -> Verdict:
    """`other` names where `theirs` comes from."""
    pairs = list(pairs)
    known = [pair for pair in pairs if pair.ours is not None and pair.theirs is not None]
    if not known:
        raise Unchecked(f"no value is known both to us and to {other}")
    if wrong := [f"{p.what} is {p.ours}, but {p.theirs} in {other}" for p in known if p.differs]:
        return DIFFERS, first_few(wrong)
    unknown = list(dict.fromkeys(p.what.rpartition(": ")[2] for p in pairs if p not in known))
    but = f"; not known to both: {first_few(unknown, ', ')}" if unknown else ""
    return AGREES, f"{count(len(known), 'value')} as in {other}{but}"


def first_few(texts: list[str], between: str = "; ", most: int = 3) -> str:
    more = [f"and {len(texts) - most} more"] if len(texts) > most else []
    return between.join(texts[:most] + more)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

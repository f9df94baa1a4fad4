"""What a check is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import gem_stream as gs

from .records import Records

# Two records that the game is known to keep equal differ only if the replay is misread. Where we
# only guess that it does, a difference is unexpected.
AGREES, DIFFERS, UNEXPECTED, UNCHECKED = "agrees", "differs", "unexpected", "unchecked"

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
    guess: str | None = None  # what we take the game to do, if no real match has shown it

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
        """Raises `Unchecked` if the source lacks one of these. A late start does not count."""
        for lack in self.match.lacks(*selections):
            if lack.kind is not gs.LackKind.UNSEEN:
                raise Unchecked(lack)

    def rows(self, table: str, *selections: gs.Selection) -> list[Row]:
        """The rows of a table that rests on these selections."""
        self.need(*selections)
        if table not in self.tables:
            raise Unchecked(f"the source gives no table {table}")
        return list(self.tables[table])

    def need_no_gap(self) -> None:
        if self.match.gaps:
            raise Unchecked("some of the match is lost in a gap")

    def need_the_start(self) -> None:
        self.need_no_gap()
        if self.records.starts_with_heroes:
            raise Unchecked("the source starts after the heroes arrive")

    @property
    def has_clones(self) -> bool:
        """Whether the combat log has deaths of heroes that we took for a clone's."""
        logged = self.records.hero_deaths - self.records.reincarnations
        return logged > len(self.tables.get("kills", ()))


Verdict = tuple[str, str]  # a status and its detail


def run_check(check: Callable[[Evidence], Verdict], evidence: Evidence) -> Check:
    try:
        return Check(check.__name__, *check(evidence))
    except Unchecked as why:
        return Check(check.__name__, UNCHECKED, str(why))


def compare(pairs: Iterable[Pair], other: str, guess: str | None = None) -> Verdict:
    """The verdict on these pairs. `other` names the second record, and `guess` applies to all."""
    pairs = list(pairs)
    known = [pair for pair in pairs if pair.ours is not None and pair.theirs is not None]
    if not known:
        raise Unchecked(f"no value is known both to us and to {other}")
    wrong = [pair for pair in known if pair.differs]
    misread = [pair for pair in wrong if not (pair.guess or guess)]
    found = first_few(
        [f"{p.what} is {p.ours}, but {p.theirs} in {other}" for p in misread or wrong]
    )
    if misread:
        return DIFFERS, found
    if wrong:
        guesses = ", and that ".join(dict.fromkeys(str(pair.guess or guess) for pair in wrong))
        return UNEXPECTED, f"{found}. This rests on our guess that {guesses}"
    unsure = (pair for pair in pairs if pair.ours is None or pair.theirs is None)
    unknown = list(dict.fromkeys(pair.what.rpartition(": ")[2] for pair in unsure))
    but = f"; not known to both: {first_few(unknown, ', ')}" if unknown else ""
    return AGREES, f"{count(len(known), 'value')} as in {other}{but}"


def first_few(texts: list[str], between: str = "; ", most: int = 3) -> str:
    more = [f"and {len(texts) - most} more"] if len(texts) > most else []
    return between.join(texts[:most] + more)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

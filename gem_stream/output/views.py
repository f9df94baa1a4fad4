"""Views: how a result is shown. A view says what to show, and the core lays it out safely."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, overload

from gem_stream.engine.results import Result
from gem_stream.events.facts import Player
from gem_stream.game_names import display_name
from gem_stream.output.moments import Moment
from gem_stream.output.scene import Shape
from gem_stream.output.text.grid import NULL, Column
from gem_stream.tables.convert import tables_of
from gem_stream.tables.table import Table

if TYPE_CHECKING:
    import typing_extensions
    from matplotlib.figure import Figure

    R = typing_extensions.TypeVar("R", bound=Result, covariant=True, default=Result)
else:
    R = TypeVar("R")  # before Python 3.13, it cannot have a default
Other = TypeVar("Other", bound=Result)
Row = dict[str, Any]


class Section:
    """A title and its parts. A list among the parts, such as `paragraph` gives, is spread out.

    joins: in the report, the title of a section that takes these parts in, if the page has it.
    is_folded: the report shows only the title until it is opened. It always prints whole.
    In the report, a section among the parts is a panel, which shares a row with its neighbours.
    """

    def __init__(
        self, title: str, *parts: object, joins: str | None = None, is_folded: bool = False
    ) -> None:
        self.title, self.joins, self.is_folded = title, joins, is_folded
        self.parts = [each for p in parts for each in (p if isinstance(p, list) else [p])]


class Grid(NamedTuple):
    """Rows of cells under headings. A heading is a title, or one of `numbers(...)`."""

    columns: Sequence[str | Column]
    rows: Sequence[Sequence[Any]]
    gap: int = 2  # spaces between columns, in text
    notes: Sequence[str] = ()  # in the report, a line under each row
    sides: Sequence[str | None] = ()  # in the report, whose colour marks each row


class Pictured(str):
    """A cell or a note that lists heroes or items. The report puts an icon before each, if it can.

    Each is the game's name, or a pair of that and the words to show. `label` goes before the list.
    """

    label: str
    named: list[tuple[str | None, str]]

    def __new__(cls, *names: str | tuple[str | None, str] | None, label: str = "") -> "Pictured":
        named = [n if isinstance(n, tuple) else (n, display_name(n) if n else NULL) for n in names]
        label += ": " if label and named else ""
        text = super().__new__(cls, label + ", ".join(words for _, words in named))
        text.label, text.named = label, named
        return text


class Gallery(NamedTuple):
    """For the report: small charts, five to a row, each with a caption."""

    charts: Sequence[tuple["Figure", str]]


class Key(NamedTuple):
    """For the report: what colours mean."""

    title: str
    colours: Mapping[str, Sequence[str]]  # by their meaning


class Sides(NamedTuple):
    """For the report: a few words on each side, after its name in its colour."""

    radiant: str
    dire: str


class Lineup(NamedTuple):
    """For the report: each side's heroes and players, in one row with the charts around it."""

    players: Sequence[Player]


class LivePage(NamedTuple):
    """A view's share of the live screen: lines around the table of players, and columns for it."""

    above: Sequence[str] = ()
    words: Mapping[str, Mapping[int, str | None]] = {}  # by title, then by slot
    figures: Mapping[str, Mapping[int, float | None]] = {}  # likewise
    below: Sequence[str] = ()


class View(Generic[R]):
    """How a result is shown. Where a method gives None, the tables are shown as they are."""

    place: ClassVar[int] = 100  # views with lower places come first
    for_tables: ClassVar[tuple[str, ...] | None] = None  # those that it stands for; None is all
    needs: ClassVar[tuple[str, ...] | None] = None  # it is unused without these; None: for_tables
    long_tables: ClassVar[tuple[str, ...]] = ()  # the text only names these, and counts their rows
    names_players: ClassVar[bool] = False  # if its text does, the list of players is left out
    is_quiet: ClassVar[bool] = False  # with no moments, a tail then prints no rows in their place
    moments_from: ClassVar[tuple[str, ...] | None] = None  # the tables that they need; None is all

    def __init__(self, result: R) -> None:
        self.result, self.match = result, result.match
        self._tables: dict[str, Table] | None = None
        self.others: Sequence[View[Any]] = ()  # shown too, and of the same stretch of time

    def text(self) -> Iterable[Section] | None:
        """For the terminal, 80 columns wide."""
        return None

    def report(self) -> Iterable[Section] | None:
        """For the report. Import matplotlib in here, so that other commands do without it."""
        return None

    def live(self) -> LivePage | None:
        """For the screen of a tail."""
        return None

    def moments(self) -> Iterable[Moment]:
        """All that has happened so far: for the story, a tail's news, the feed and the charts."""
        return ()

    def is_waiting(self) -> bool:
        """Whether time alone may bring a moment. A live match then asks again at each update."""
        return False

    def scene(self) -> Iterable[Shape] | None:
        """For `watch`: the whole match so far, of which it shows one moment."""
        return None

    def tables(self) -> dict[str, Table]:
        """The result's tables, under the names that it gives them."""
        if self._tables is None:
            self._tables = tables_of(self.result)
        return self._tables

    def rows(self, table: str, /, **equal: Any) -> list[Row]:
        """The rows of a table whose columns hold the values in `equal`. An absent one has none."""
        return [row for row in self.tables().get(table, ()) if equal.items() <= row.items()]

    def gaps_s(self) -> dict[int, float]:
        """When each gap of the source ended, by its tick, on the clock of the tables."""
        zero_s = self.match.facts.horn_s or 0
        return {gap.tick: gap.raw_s - zero_s for gap in self.match.gaps if gap.raw_s is not None}

    @overload
    def find(self, kind: type[Other]) -> "View[Other] | None": ...
    @overload
    def find(self, kind: str) -> "View[Any] | None": ...
    def find(self, kind: type[Result] | str) -> "View[Any] | None":
        """The first of `others` that has a table of this name, or a result of this class."""
        for other in self.others:
            if kind in other.tables() if isinstance(kind, str) else isinstance(other.result, kind):
                return other
        return None


class Summary:
    """What a reducer's tables say over several matches.

    `rows_of(table)` gives the rows of all of them, each with its `match_id` and `match_key`.
    """

    def __init__(self, rows_of: Callable[[str], list[Row]]) -> None:
        self.rows_of = rows_of

    def text(self) -> Iterable[Section]:
        """For the end of a batch."""
        return ()

    def report(self) -> Iterable[Section]:
        """For the start of a report on several matches."""
        return ()

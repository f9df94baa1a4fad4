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
    """A title over its parts. A list among the parts, such as `paragraph` gives, is spread out.

    A part is a `str`, which is one line of text or a paragraph of the report; a `Grid`; or a
    `gs.Table`, which shows whole up to 60 rows, and otherwise its first 20.

    The report also takes a matplotlib figure, a `Gallery`, a `Key`, `Sides`, a `Lineup`, and
    another section, which becomes a panel and may have an empty title. Figures and panels that
    follow one another share a row.

    joins: in the report, the title of a section that takes these parts in. "Lead" with
        `joins="Draft"` makes "Draft and lead". On a page without that section, it stands alone.
    is_folded: the report shows only the title until it is opened. It always prints whole.
    """

    def __init__(
        self, title: str, *parts: object, joins: str | None = None, is_folded: bool = False
    ) -> None:
        self.title, self.joins, self.is_folded = title, joins, is_folded
        self.parts = [each for p in parts for each in (p if isinstance(p, list) else [p])]


class Grid(NamedTuple):
    """Rows of cells under headings: aligned columns in text, and a table in the report.

    columns: the headings. Each is a title, or comes from `numbers(...)` and keeps to the right. A
        title may have two lines.
    rows: a cell for each heading. A cell is text, `Pictured`, or any value of a table.
    gap: the spaces between columns, in text.
    notes: in the report, a line to go under each row.
    sides: in the report, "radiant", "dire" or None for each row, which is marked in that colour.
    """

    columns: Sequence[str | Column]
    rows: Sequence[Sequence[Any]]
    gap: int = 2
    notes: Sequence[str] = ()
    sides: Sequence[str | None] = ()


class Pictured(str):
    """A grid's cell or note that lists heroes or items. The report puts an icon before each.

    Each name is the game's, or a pair of that and the words to show. `label` goes before the list.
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
    """For the report: small charts, five to a row. `charts` has pairs of a figure and a caption."""

    charts: Sequence[tuple["Figure", str]]


class Key(NamedTuple):
    """For the report: what the charts' colours mean. `colours` maps each meaning to its colours."""

    title: str
    colours: Mapping[str, Sequence[str]]


class Sides(NamedTuple):
    """For the report: a few words on each side, after its name in its colour."""

    radiant: str
    dire: str


class Lineup(NamedTuple):
    """For the report: each side's heroes and players, in one row with the charts around it."""

    players: Sequence[Player]


class LivePage(NamedTuple):
    """A view's share of the screen of a tail, which has one table of players for all views.

    above, below: lines before and after that table.
    words: columns of text for it, as `{title: {slot: text}}`.
    figures: columns of numbers, likewise. They follow the words of all views.

    Under the table come the latest six moments of the views that give no page.
    """

    above: Sequence[str] = ()
    words: Mapping[str, Mapping[int, str | None]] = {}
    figures: Mapping[str, Mapping[int, float | None]] = {}
    below: Sequence[str] = ()


class View(Generic[R]):
    """How a result is shown. Where a method is missing or gives None, the tables show as they are.

    Name the subclass as a reducer's `view`, or return instances from a result's `views()`. A
    composition's result may return its parts' views. If two results have views of one class, each
    title also names its reducer. An exception in a view is reported as its reducer's.

    A view has these attributes:

    result, match: the result, and its match.
    others: the views that are shown too, and that cover the same stretch of time.

    A subclass may set these on the class:

    place: views with lower places come first, and equal ones keep their reducers' order. The
        built-in ones lie between 10 and 95.
    for_tables: the tables that the view stands for, by default all. The others show as they are.
    needs: the view is not used if the result lacks one of these tables. By default, `for_tables`.
    long_tables: the text names these tables and counts their rows, but does not print them.
    names_players: True if its text says who played. The list of players is then left out.
    is_quiet: True to have a tail print none of its rows, though the view has no `moments()`.
    moments_from: the tables that `moments()` reads, by default all. A live match asks again only
        when those or the match's facts change.
    """

    place: ClassVar[int] = 100
    for_tables: ClassVar[tuple[str, ...] | None] = None
    needs: ClassVar[tuple[str, ...] | None] = None
    long_tables: ClassVar[tuple[str, ...]] = ()
    names_players: ClassVar[bool] = False
    is_quiet: ClassVar[bool] = False
    moments_from: ClassVar[tuple[str, ...] | None] = None

    def __init__(self, result: R) -> None:
        self.result, self.match = result, result.match
        self._tables: dict[str, Table] | None = None
        self.others: Sequence[View[Any]] = ()

    def text(self) -> Iterable[Section] | None:
        """The sections for `analyze`, and for the end of `tail`. They should fit 80 columns."""
        return None

    def report(self) -> Iterable[Section] | None:
        """The sections for `report`. Import matplotlib in here, so other commands do without it."""
        return None

    def live(self) -> LivePage | None:
        """The view's share of the screen of `tail` on a terminal."""
        return None

    def moments(self) -> Iterable[Moment]:
        """All that has happened so far: for the story, a tail's news, the feed and the charts."""
        return ()

    def is_waiting(self) -> bool:
        """Whether time alone may bring a moment. A live match then asks again at each update."""
        return False

    def scene(self) -> Iterable[Shape] | None:
        """The shapes for `watch`: the whole match so far, of which it shows one moment.

        It is called again only when the view's tables or the match's facts change. Times are those
        of the tables. Until the horn sounds, its time is taken to be far in the future, so that the
        rows have times then too.
        """
        return None

    def tables(self) -> dict[str, Table]:
        """The result's tables, under the names that it gives them."""
        if self._tables is None:
            self._tables = tables_of(self.result)
        return self._tables

    def rows(self, table: str, /, **equal: Any) -> list[Row]:
        """A table's rows as dicts: all, or those whose columns hold these values.

        An example is `self.rows("ledger", minute=10)`. An absent table has no rows.
        """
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
        """The first of `others` with a table of this name or a result of this class, or None."""
        for other in self.others:
            if kind in other.tables() if isinstance(kind, str) else isinstance(other.result, kind):
                return other
        return None


class Summary:
    """What a reducer's tables say over several matches. Subclass it, and define either method.

    A batch keeps tables and not results, so a summary belongs to the reducer: give it a method
    `across_matches(self, rows_of)` that returns `YourSummary(rows_of)`.

    rows_of: `rows_of(table)` gives that table's rows from all the matches as dicts, each with its
        `match_id` and `match_key`.
    """

    def __init__(self, rows_of: Callable[[str], list[Row]]) -> None:
        self.rows_of = rows_of

    def text(self) -> Iterable[Section]:
        """The sections that end the output of `batch`."""
        return ()

    def report(self) -> Iterable[Section]:
        """The sections that open a report on several matches."""
        return ()

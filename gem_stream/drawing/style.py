"""What all charts share: their size, colours and marks."""

import functools
import io
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, Protocol, TypeVar

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gem_stream.errors import UsageError

if TYPE_CHECKING:
    from gem_stream.events.match import Match
    from gem_stream.tables.table import Table

T = TypeVar("T")
P = ParamSpec("P")

# A chart fits a phone, so that a page can reflow charts and need not shrink their text.
_WIDTH_IN = 4.0
INK, FAINT_INK, RULE = "#1f2430", "#626a78", "#dde1e7"

_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "text.parse_math": False,  # a name with two dollar signs is no formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, for search and for screen readers
    "svg.hashsalt": "gem-stream",  # equal charts give equal bytes
    "axes.edgecolor": RULE,
    "axes.labelcolor": FAINT_INK,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": FAINT_INK,
    "ytick.color": FAINT_INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 1.1,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
}


class Side(NamedTuple):
    """How a side is drawn. Blue and orange survive colour blindness, and hatching a grey print.

    key, team: the side as the tables write it: `radiant` and 2, or `dire` and 3.
    colour, tint: a strong colour for lines and text, and a pale one for areas.
    hatch: matplotlib's pattern for its areas.
    """

    key: str
    team: int
    colour: str
    tint: str
    hatch: str

    @property
    def label(self) -> str:
        """The side's name for a reader."""
        return self.key.title()

    @property
    def fill(self) -> dict[str, Any]:
        """The keywords that draw a bar or an area as this side's."""
        return {"facecolor": self.tint, "edgecolor": self.colour, "hatch": self.hatch, "lw": 0.7}


RADIANT = Side("radiant", 2, "#1a5fb4", "#9cc2ee", "")
DIRE = Side("dire", 3, "#b34d00", "#fbd9b5", "////")
SIDES = RADIANT, DIRE


class Chart(Figure):
    """A matplotlib figure that shows in a notebook without pyplot."""

    title = ""

    def to_svg(self) -> str:
        """The chart as an `<svg>` element, whose text stays text."""
        return svg_of(self)

    _repr_svg_ = to_svg


def styled(draw: Callable[P, T]) -> Callable[P, T]:
    """A decorator that draws in the report's style, and leaves matplotlib's settings as they were.

    A view's `report()` is called in that style already.
    """

    @functools.wraps(draw)
    def styled_draw(*args: P.args, **kwargs: P.kwargs) -> T:
        with mpl.rc_context(_STYLE):
            return draw(*args, **kwargs)

    return styled_draw


@styled
def svg_of(figure: Figure) -> str:
    text, no_metadata = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=no_metadata)
    return "<svg" + text.getvalue().partition("<svg")[2]


def new_chart(
    title: str,
    plot_height: float,
    *,
    width: float = _WIDTH_IN,
    left: float = 0.05,
    right: float = 0.05,
    top: float = 0.35,
    bottom: float = 0.05,
) -> tuple[Chart, Axes]:
    """A titled chart and its axes. The plot's height, the width and the margins are in inches."""
    height = top + plot_height + bottom
    chart = Chart(figsize=(width, height))
    chart.title = title
    chart.text(0.05 / width, 1 - 0.05 / height, title, va="top", size=9.5, weight="bold")
    box = left / width, bottom / height, 1 - (left + right) / width, plot_height / height
    return chart, chart.add_axes(box)


def blank_chart(title: str, reason: str) -> Chart:
    """A chart that says why it has no data. Empty axes would look like a measured zero."""
    chart, plot = new_chart(title, 0.25, top=0.25)
    plot.set_axis_off()
    plot.text(0, 0.5, reason, va="center", color=FAINT_INK, style="italic")
    return chart


def label_in_thousands(axis: Any, *, signed: bool = True) -> None:
    """Give an axis a few ticks, such as 500 and 1.5k. Unless `signed`, they have no minus."""

    def label(value: float, position: int) -> str:
        sign = "\N{MINUS SIGN}" if signed and value < 0 else ""
        size = abs(value)
        return f"{sign}{size / 1000:g}k" if size >= 1000 else f"{sign}{size:g}"

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter(FuncFormatter(label))


class HasTables(Protocol):
    """What a chart takes: a reducer's result, its view, or a whole analysis.

    Each has a `match`, and `tables()`, which gives its tables by name.
    """

    @property
    def match(self) -> "Match": ...

    def tables(self) -> "Mapping[str, Table]": ...


def rows_of(
    results: Iterable[HasTables], reducer: str, table: str, /, **equal: Any
) -> list[dict[str, Any]]:
    """A table's rows, from the first result that has it: `rows_of(results, "Ledger", "ledger")`.

    reducer: the class that gives the table, which the error names if no result has it.
    equal: values that a row's columns must hold, such as `minute=10`.
    """
    for result in results:
        if (found := result.tables().get(table)) is not None:
            return [row for row in found if equal.items() <= row.items()]
    raise UsageError(f"this chart needs the table {table}: give it the result of {reducer}()")

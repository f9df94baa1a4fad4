"""Finds the views of an analysis and calls them. An error in a view names its reducer."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

from gem_stream.engine.analysis import PLAYERS, Analysis, given_name
from gem_stream.engine.faults import reducer_error
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.results import Result
from gem_stream.engine.window import Window
from gem_stream.output.moments import Moment, in_order, with_ids
from gem_stream.output.views import Row, Summary, View
from gem_stream.tables.table import Table

T = TypeVar("T")


class BoundView(NamedTuple):
    """A view, with what the analysis knows of it."""

    view: View[Any]
    label: str  # of its reducer
    names: dict[str, str]  # the analysis' name for each of the view's tables
    caption: str = ""  # tells it from other views of its kind, if there are any

    @property
    def name(self) -> object:
        """What it is known by from one analysis of a live match to the next."""
        return self.label, type(self.view), self.caption

    def moments(self) -> list[Moment]:
        """The view's moments, each with its id and the caption."""
        has_horn = self.view.match.facts.horn_s is not None
        found = with_ids(self.view.moments(), self.caption or self.label, has_horn=has_horn)
        return [each._replace(text=captioned(str(each.text), self.caption)) for each in found]


class ViewCache(Generic[T]):
    """Keeps what was made of each view, until its tables or the match's facts change."""

    def __init__(self) -> None:
        self._kept: dict[object, tuple[object, T]] = {}

    def get(
        self, bound: BoundView, make: Callable[[], T], tables: Collection[str] | None = None
    ) -> T:
        """`tables` are those that `make` reads, if it does not read all."""
        view, match = bound.view, bound.view.match
        read = {n: table for n, table in view.tables().items() if tables is None or n in tables}
        basis = read, match.facts, match.gaps, match.end
        kept = self._kept.get(bound.name)
        if kept and kept[0] == basis:
            made, is_lasting = kept[1], True
        else:
            made, is_lasting = make(), not view.is_waiting()
        # The new basis is kept even if it is equal, as the same tables compare faster.
        self._kept[bound.name] = basis if is_lasting else None, made
        return made


class ViewSet:
    def __init__(self, analysis: Analysis) -> None:
        self._tables = analysis.tables()
        found = [each for owner in analysis.table_names() for each in self._bind(*owner)]
        found.sort(key=lambda each: each.view.place)
        kinds = (type(each.view) for each in found)
        captions = _captions(list(zip(kinds, (each.label for each in found), strict=True)))
        self.views = [each._replace(caption=c) for each, c in zip(found, captions, strict=True)]
        for each in found:
            beside = (other.view for other in found if other is not each)
            each.view.others = [view for view in beside if _stretch(view) == _stretch(each.view)]

    def show(
        self, where: str, show: Callable[[BoundView], Iterable[T] | None]
    ) -> tuple[list[T], dict[str, Table]]:
        """All that `show` makes of the views, and the tables that are left to show as they are."""
        shown: list[T] = []
        covered = {PLAYERS}
        for each in self.views:
            with _as_reducer_error(each.label, f"to show {where}"):
                if (made := show(each)) is not None:
                    shown += made
                    covered.update(each.names.values())
        return shown, {name: table for name, table in self._tables.items() if name not in covered}

    def moments(self) -> list[Moment]:
        return in_order(self.show("its moments", BoundView.moments)[0])

    def close(self) -> None:
        """Unlinks the views, so that their tables are freed without the garbage collector."""
        for each in self.views:
            each.view.others = ()

    def _bind(self, label: str, result: Any, names: dict[str, str]) -> Iterator[BoundView]:
        if not isinstance(result, Result):
            return
        tables = {own: self._tables[name] for own, name in names.items()}
        with _as_reducer_error(label, "to give its views"):
            for view in result.views():
                if not isinstance(view, View):
                    raise TypeError(f"views() gives instances of gs.views.View, not {view!r:.60}")
                if view.result is result:
                    view._tables, own = tables, names
                else:
                    own = _equal_tables(view.tables(), tables, names)
                wanted = view.tables().keys() if view.for_tables is None else set(view.for_tables)
                if view.tables().keys() >= set(wanted if view.needs is None else view.needs):
                    yield BoundView(view, label, {n: own[n] for n in own if n in wanted})


def moments_of(*results: Any) -> list[Moment]:
    """The moments of these analyses, results or views, in the order in which they can be told.

    Only those of an analysis have an `id`, as that holds the reducer's label.
    """
    moments: list[Moment] = []
    for each in results:
        if isinstance(each, Analysis):
            with closing(ViewSet(each)) as views:
                moments += views.moments()
        elif isinstance(each, Result):
            moments += moments_of(*each.views())
        elif isinstance(each, View):
            moments += each.moments()
    return in_order(moments)


def _stretch(view: View[Any]) -> tuple[float | None, float | None]:
    return view.match.first_raw_s, view.match.raw_s


def _equal_tables(
    of_part: Mapping[str, Table], of_whole: Mapping[str, Table], names: Mapping[str, str]
) -> dict[str, str]:
    """The analysis' names for a part's tables, found by content: a composition may rename them."""
    found = {}
    for own, table in of_part.items():
        if equal := [name for name, other in of_whole.items() if other == table]:
            found[own] = names[own if own in equal else equal[0]]
    return found


def _captions(views: Sequence[tuple[type, str]]) -> Iterator[str]:
    """A caption for each class and label: empty, the label if the class repeats, or numbered."""
    kinds = Counter(kind for kind, _ in views)
    for at, (kind, label) in enumerate(views):
        number = f" {views[: at + 1].count((kind, label))}" * (views.count((kind, label)) > 1)
        yield label + number if kinds[kind] > 1 else ""


def captioned(text: str, caption: str) -> str:
    return f"{text} ({caption})" if caption else text


def show_summaries(
    reducers: Iterable[Foldable[Any]],
    tables: Collection[str],
    rows_of: Callable[[str], list[Row]],
    show: Callable[[Summary, str], Iterable[T]],
) -> list[T]:
    """All that `show` makes of each reducer's summary and its caption.

    `tables` and `rows_of` go by the names that an analysis gives.
    """
    roots = [node.foldable for node in dict.fromkeys(Plan(reducers).roots)]
    labels = [root.label() for root in roots]
    summing = [(at, r) for at, r in enumerate(map(_inner, roots)) if hasattr(r, "across_matches")]
    captions = _captions([(type(reducer), labels[at]) for at, reducer in summing])
    shown: list[T] = []
    for (at, reducer), caption in zip(summing, captions, strict=True):

        def own_rows(table: str, at: int = at) -> list[Row]:
            name = given_name(table, labels[at], labels[at + 1 :].count(labels[at]), tables)
            return rows_of(name) if name else []

        with _as_reducer_error(labels[at], "to sum up the matches"):
            shown += show(reducer.across_matches(own_rows), caption)
    return shown


def _inner(reducer: Any) -> Any:
    return _inner(reducer.inner) if isinstance(reducer, Window) else reducer


@contextmanager
def _as_reducer_error(label: str, when: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        link = error.__traceback__
        while link and link.tb_frame.f_globals.get("__name__", "").startswith("gem_stream.output"):
            link = link.tb_next
        raise reducer_error(label, when, error.with_traceback(link)) from error

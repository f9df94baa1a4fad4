"""A progress bar on standard error, for work that turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY_S = 1.0  # shorter work shows no bar, and does not pay for importing one
_REFRESH_S = 0.1

Share = Callable[[], float | None]


@contextmanager
def progress_bar(label: str, share: Share, is_hidden: bool = False) -> Iterator[None]:
    """While the block runs, show `share()`: from 0 to 1, or None if the length is not known.

    `share` is called from another thread. The bar is drawn only on a terminal, and leaves no trace.
    """
    if is_hidden or not sys.stderr.isatty():
        yield
        return
    is_over = threading.Event()
    drawer = threading.Thread(target=_draw, args=(label, share, is_over), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        is_over.set()
        drawer.join()


def _draw(label: str, share: Share, is_over: threading.Event) -> None:
    if is_over.wait(DELAY_S):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=Console(file=sys.stderr),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=None)
        while not is_over.wait(_REFRESH_S):
            done = share()
            bar.tasks[task].total = None if done is None else 1  # `update` would ignore a None
            bar.update(task, completed=done or 0, refresh=True)

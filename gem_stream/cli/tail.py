"""`gem-stream tail`"""

import gc
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gem_stream.cli.analyze import show
from gem_stream.cli.console import (
    discard_stalled_streams,
    has_reader_left,
    say,
    write_json,
    write_lines,
)
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, Format, FormatOption, ReducerOption, SourceArgument
from gem_stream.limits import IDLE_TIMEOUT_S

if TYPE_CHECKING:
    from gem_stream.live.follow import Status
    from gem_stream.live.update import Update

_CHECK_S = 0.5
_STALLED_S = 2.0
_Outputs = tuple[Callable[["Update"], None], Callable[["Status"], None]]


def tail(
    source: SourceArgument,
    reducers: ReducerOption = None,
    record: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Also write an event log, or continue one.")
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the reducers' state here, and go on from it."),
    ] = None,
    idle_timeout: Annotated[
        float,
        typer.Option(metavar="S", help="End after this many seconds of silence; inf never does."),
    ] = IDLE_TIMEOUT_S,
    format: FormatOption = Format.TEXT,
    force: ForceOption = False,
) -> None:
    """Follow a live match until it ends, from the earliest moment that its source offers.

    SOURCE is a replay or a log that is being written, and need not exist yet; a pipe; a
    broadcast's URL; or gsi:. A private relay's secret is read from GEM_STREAM_RELAY_SECRET.

    A terminal shows the clock, the draft, each hero's figures and the score. Elsewhere you get a
    line for each pick, ban and minute. With -r all, both also tell of kills, objectives, items and
    chat. With --format json, a line comes whenever a result changes. It ends with what `analyze`
    prints.

    After a crash or Ctrl-C, run it again with the same --record and --checkpoint: it goes on where
    it was, and tells nothing twice. A file of another match is refused, unless you give --force.

    Trouble before the match's first data gives exit code 3. Later trouble gives the result so far,
    a warning and exit code 4. Ctrl-C and SIGTERM give the result so far and exit code 130.
    """
    from gem_stream.engine.registry import DEFAULT_REDUCERS
    from gem_stream.live.follow import Tail

    chosen, final = reducers or DEFAULT_REDUCERS, None
    with _Signals() as signals, ExitStack() as stack:
        on_update, on_status = _choose_output(format, stack)
        follower = Tail(source, chosen, record, checkpoint, idle_timeout, on_status, force)
        signals.on_first(follower.stop)
        stack.callback(gc.unfreeze)
        for count, update in enumerate(stack.enter_context(closing(follower.updates()))):
            if update.is_final:
                final = update
            on_update(update)
            if has_reader_left() and not final:
                finish(update.match.losses, complete=not update.match.losses)
                return
            if not count:
                gc.freeze()  # else each full collection stalls 50 ms over Numba's own objects
        stack.close()  # the live screen goes before the result is printed
        with suppress(typer.Exit) if follower.was_stopped else ExitStack():
            if final and format is Format.JSON:  # the last line is the result
                finish(final.warnings, complete=final.match.complete)
            elif final:
                show(final.analysis)
    if follower.was_stopped:
        raise KeyboardInterrupt


def _choose_output(format: Format, stack: ExitStack) -> _Outputs:
    if format is Format.JSON:
        return lambda update: write_json(update.to_json()), _TroubleNotes()
    if sys.stdout.isatty():
        from gem_stream.output.live_screen import Screen

        screen = stack.enter_context(closing(Screen()))
        return screen.take, screen.draw
    from gem_stream.output.live import Narrator

    narrator = Narrator()

    def tell(update: "Update") -> None:
        write_lines(narrator.lines(update))
        sys.stdout.flush()

    return tell, _TroubleNotes()


class _TroubleNotes:
    """Says once what is being waited for."""

    trouble = ""

    def __call__(self, status: "Status") -> None:
        if status.trouble not in ("", self.trouble):
            say(f"waiting: {status.trouble}")
        self.trouble = status.trouble


class _Signals(ExitStack):
    """The first Ctrl-C or SIGTERM ends the tail between two batches. The second ends it at once."""

    def on_first(self, stop: Callable[[], None]) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        before = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}

        def restore() -> None:
            for each, handler in before.items():
                signal.signal(each, handler)

        def handle(*_: Any) -> None:
            restore()
            stop()
            self._watch_output()

        self.callback(restore)
        for each in before:
            signal.signal(each, handle)

    def _watch_output(self) -> None:
        """Drops the rest of the output if its reader takes nothing for 2 s.

        A write to a full pipe would keep the tail from ending, and only a signal interrupts one.
        """
        if sys.platform == "win32":
            return

        def check(*_: Any) -> None:
            discard_stalled_streams(_STALLED_S)
            signal.setitimer(signal.ITIMER_REAL, _CHECK_S)

        self.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, check))
        self.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_REAL, _CHECK_S)

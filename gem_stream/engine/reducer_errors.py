"""Keeps a fault in a reducer's code apart from trouble with the data."""

from pathlib import Path
from types import TracebackType

from gem_stream.engine.reducer import Reducer
from gem_stream.errors import ReducerError

_ENGINE = Path(__file__).parent


def reducer_error(who: str, when: str, error: BaseException) -> ReducerError:
    """The error to raise `from error`, whose traceback now starts in the reducer's own code."""
    link: TracebackType | None = error.__traceback__
    while link and Path(link.tb_frame.f_code.co_filename).parent == _ENGINE:
        frame = link.tb_frame
        if frame.f_code is Reducer.fold.__code__ and "event" in frame.f_locals:
            event = getattr(frame.f_locals["event"], "entry", frame.f_locals["event"])
            when = f"at tick {event.tick}"  # a hook: we know the very event
        link = link.tb_next
    error.with_traceback(link)
    summary = f"{type(error).__name__}: {error}".strip(": \n").splitlines()[0]
    return ReducerError(f"the reducer {who} failed {when}: {summary}")

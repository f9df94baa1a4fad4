"""Keeps a fault in a reducer's code apart from trouble with the data."""

from pathlib import Path
from types import TracebackType

from gem_stream.errors import ReducerError

AT_TICK = "_gem_stream_tick"  # an attribute of an error that a hook raised
_ENGINE = Path(__file__).parent


def reducer_error(who: str, when: str, error: BaseException) -> ReducerError:
    """The error to raise `from error`, whose traceback is cut to start in the reducer's code."""
    link: TracebackType | None = error.__traceback__
    while link and Path(link.tb_frame.f_code.co_filename).parent == _ENGINE:
        link = link.tb_next
    error.with_traceback(link)
    if (tick := getattr(error, AT_TICK, None)) is not None:
        when = f"at tick {tick}"
    summary = f"{type(error).__name__}: {error}".strip(": \n").splitlines()[0]
    return ReducerError(f"the reducer {who} failed {when}: {summary}")

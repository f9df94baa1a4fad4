"""What can go wrong, kept apart by whose fault it is: the caller's, the data's or the code's."""

from collections.abc import Iterable


class GemStreamError(Exception):
    """The base of every error that gem-stream raises on purpose."""


class UsageError(GemStreamError, ValueError):
    """The request cannot be met as it was made. A command exits with 2."""


class AnotherMatchError(UsageError):
    """A log or a checkpoint is not of the match that the source gives."""


class SourceError(GemStreamError):
    """The source is missing, is no Dota 2 match, or ends before it has described the match.

    There is then no result, and a command exits with 3. Trouble later in a source raises nothing:
    the result is partial, and says why.
    """


class DamageError(SourceError):
    """The bytes are cut short, malformed or past a limit.

    After the sign-on this is not raised to callers: the stream ends and its `End` names the cause.
    """


class ArchiveDamage(DamageError):
    """The compressed bytes are not the ones that were written."""


class ReducerError(GemStreamError):
    """A reducer or its view raised an exception, which is this one's `__cause__`."""


class ResultWarning(UserWarning):
    """A result is partial, or some of it is null. The message names the cause."""


def first_few(names: Iterable[object], shown: int = 3) -> str:
    """A list for a message, such as `a, b, c and 12 more`."""
    texts = list(map(str, names))
    more = f" and {len(texts) - shown:,} more" if texts[shown:] else ""
    return ", ".join(texts[:shown]) + more

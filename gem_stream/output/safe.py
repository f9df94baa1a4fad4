"""Keeps text from a replay, such as a player's name, from acting as anything but text."""

import re

# Control codes, line and paragraph breaks, marks that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    r"""For a terminal: whatever it would obey is spelt out, as `\x1b` or `\u202e`.

    Square brackets are left alone. Give the result to rich as a `Text`, which has no markup.
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)

"""Keeps text from a replay, such as a player's name, from acting as anything but text."""

import json
import re

# Control codes, line and paragraph breaks, marks that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")  # the last four are full-width forms
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")


def printable(text: str) -> str:
    r"""For a terminal: whatever it would obey is spelt out, as `\x1b` or `\u202e`.

    Square brackets are left alone. Give the result to rich as a `Text`, which has no markup.
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def spreadsheet_text(text: str) -> str:
    """For a CSV cell: printable, and behind an apostrophe if it would run as a formula."""
    return ("'" if _FORMULA.match(text) else "") + printable(text)


def ascii_json(data: bytes) -> bytes:
    r"""The same JSON with `\u` escapes, which no console or pipe can misread or obey."""
    if data.isascii():
        return data
    return _BEYOND_ASCII.sub(lambda found: json.dumps(found[0].decode())[1:-1].encode(), data)

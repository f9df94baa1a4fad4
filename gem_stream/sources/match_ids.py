"""A match's id, as people type or paste it."""

import re

_ID = r"0*([1-9][0-9]{0,17})"
_PAGE = r"(?:https?://)?(?:[\w-]+\.)?(?:opendota|dotabuff|stratz)\.com(?:/[\w-]+)?/match(?:es)?/"
_FORMS = re.compile(rf"{_ID}|{_PAGE}{_ID}(?:[/?#].*)?", re.IGNORECASE)


def match_id_in(text: str) -> int | None:
    """The number itself, or that of a match's page on OpenDota, Dotabuff or Stratz."""
    found = _FORMS.fullmatch(text.strip())
    return int(found[1] or found[2]) if found else None


def replay_name(match_id: int) -> str:
    return f"{match_id}.dem.bz2"


def how_to_fetch(match_id: int) -> str:
    return f"`gem-stream fetch {match_id}` downloads that match as {replay_name(match_id)}"

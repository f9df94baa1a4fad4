"""The match's story: the objectives' view tells it, and other views add their moments."""

from typing import Any, NamedTuple

from gem_stream.views import View

from .reducer import ObjectivesResult


class Moment(NamedTuple):
    time_s: float | None
    side: str | None  # that did it
    sentence: str


def is_told(view: View[Any]) -> bool:
    """Whether the story is shown beside this view, which then leaves its moments to it."""
    story = view.find(ObjectivesResult)
    return story is not None and "objectives" in story.tables()

"""A page on one subject over many matches."""

from collections.abc import Iterable

from gem_stream.drawing.style import styled
from gem_stream.output.report.page import fill
from gem_stream.output.report.sections import SectionWriter
from gem_stream.output.views import Section


@styled
def render_digest(
    title: str,
    facts: Iterable[str],
    caveats: Iterable[tuple[str, str]],
    sections: Iterable[Section],
) -> str:
    """A caveat is a few words in bold, and the rest. `sections` are drawn here, in our style."""
    writer = SectionWriter()
    parts = {"title": title, "facts": facts, "caveats": caveats, "shown": writer.written(sections)}
    return fill("digest.html", icons=writer.icons.used, **parts)

"""Whatever is public is a promise. A line leaves public_surface.txt only with a changelog entry."""

import inspect
import re
from pathlib import Path

import typer

import gem_stream as gs
from gem_stream import drawing, reducers, testing
from gem_stream.cli.app import build_app

ROOT = Path(__file__).parents[1]
MODULES = gs, gs.charts, gs.views, drawing, reducers, testing


def names():
    for module in MODULES:
        for name in module.__all__:
            value = getattr(module, name)
            yield f"{module.__name__}.{name}"
            is_made_by_users = inspect.isclass(value) and issubclass(
                value, gs.Reducer | gs.Composition | gs.Selection | gs.Table | gs.Run
            )
            if inspect.isfunction(value) or is_made_by_users:
                for place, each in enumerate(inspect.signature(value).parameters.values()):
                    where = "keyword" if each.kind is each.KEYWORD_ONLY else place
                    yield f"{module.__name__}.{name} takes {each.name} ({where})"


def flags():
    for name, command in typer.main.get_command(build_app()).commands.items():
        yield f"gem-stream {name}"
        for parameter in command.params:
            yield from (f"gem-stream {name} {flag}" for flag in parameter.opts if flag[0] == "-")


def test_the_surface_is_the_one_that_was_promised():
    promised = Path(__file__).with_name("public_surface.txt").read_text().splitlines()
    assert sorted([*names(), *flags()]) == promised


def test_the_docs_describe_every_public_name_and_flag():
    docs = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))
    words = set(re.findall(r"-*\w[\w-]*", docs))
    public = [name for module in MODULES for name in module.__all__]
    assert [
        name for name in (*public, *(f.split()[-1] for f in flags())) if name not in words
    ] == []

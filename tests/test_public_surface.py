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


def own_docstring(value):
    """Not one that is inherited, nor one that Python writes for a named tuple or a dataclass."""
    text = vars(value).get("__doc__") if inspect.isclass(value) else value.__doc__
    return "" if not text or text.startswith(f"{value.__name__}(") else text


def test_each_public_name_is_described_where_help_finds_it():
    """A constant or an alias has no docstring, so its module's must name it."""
    lacking = []
    for module in MODULES:
        for name in module.__all__:
            value = getattr(module, name)
            can_have = inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)
            if not (can_have and own_docstring(value)) and not re.search(
                rf"\b{name}\b", module.__doc__
            ):
                lacking.append(f"{module.__name__}.{name}")
    assert lacking == []


def test_each_flag_and_argument_has_help():
    commands = typer.main.get_command(build_app()).commands.items()
    parameters = [(name, each) for name, command in commands for each in command.params]
    assert [(name, each.name) for name, each in parameters if not each.help] == []

import json
from typing import NamedTuple

import pytest

from gem_stream.cli import main
from gem_stream.cli.console import COMPILING
from tests.stream.scripted import scripted


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line, parse_constant=_refuse) for line in self.out.splitlines()]

    @property
    def json(self):
        (only,) = self.lines
        return only


@pytest.fixture
def run(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return Outcome(code, out, err.replace(f"{COMPILING}\n", ""))

    return run


@pytest.fixture(scope="session")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "scripted.dem"
    path.write_bytes(scripted())
    return path

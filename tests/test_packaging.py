"""The package as a user gets it: installed outside the checkout, with no extras."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"gem_stream": "gem_stream", "reducers": "gem_stream/reducers"}  # here, and installed
FOR_LINTERS = "biome.json", "jsconfig.json"


def shipped_files():
    """Each source file, by the name that it has once installed."""
    return {
        f"{installed}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, installed in FOLDERS.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and file.name not in FOR_LINTERS
    }


def run(*arguments, folder, code=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [*map(str, arguments)], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A copy, so that no stale build folder adds to the wheel and none is left behind."""
    folder = tmp_path_factory.mktemp("sources")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "setup.py", "README.md", ".gitignore":
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", sources, folder=folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url(sources):
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for arguments in ["init"], ["add", "-A"], [*author, "commit", "--no-gpg-sign", "-m", "Test"]:
        run("git", *arguments, folder=sources)
    return f"git+{sources.as_uri()}"


@pytest.mark.slow
def test_the_wheel_holds_every_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == shipped_files()
    assert {"gem_stream/py.typed", "gem_stream/web/viewer/static/viewer.html"} <= names


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_install_without_extras(origin, request, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    python, program = scripts / "python", scripts / "gem-stream"
    run(python, "-m", "pip", "install", request.getfixturevalue(origin), folder=tmp_path)

    assert "simulated" in run(program, "demo", folder=tmp_path).stdout.lower()
    run(program, "sample", "-o", "a.dem", "--minutes", 1, "--truth", "a.json", folder=tmp_path)
    found = json.loads(run(program, "analyze", "a.dem", "--format", "json", folder=tmp_path).stdout)
    truth = json.loads((tmp_path / "a.json").read_text())
    for column in "hero_id", "team", "is_pick":
        ours, expected = ([r[column] for r in each["tables"]["draft"]] for each in (found, truth))
        assert ours == expected != []
    run(python, "-c", "from gem_stream import *", folder=tmp_path)

    batch = "batch", "a.dem", "-o", "out"
    lacking = [
        ("charts", ("report", "a.dem", "-o", "a.html")),
        ("server", ("serve", "a.dem", "--port", 0)),
        ("server", ("watch", "a.dem", "--port", 0, "--no-browser")),
        ("sql", ("sql", "SHOW TABLES")),
        ("tables", batch),
    ]
    for extra, arguments in lacking:
        message = run(program, *arguments, folder=tmp_path, code=2).stderr
        assert f"'{extra}'" in message and len(message.splitlines()) == 1

    if origin == "wheel":  # the last message's command, as printed, is the cure
        remedy = message.partition("Install it with: ")[2]
        run(*(word.strip('"') for word in re.findall(r'"[^"]*"|\S+', remedy)), folder=tmp_path)
        assert "1 written" in run(program, *batch, folder=tmp_path).stdout

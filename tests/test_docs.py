"""Runs the examples of each page, in a folder that holds the files which they name."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gem_stream as gs
from tests.simulated import simulated

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Python blocks whole, and each command of ours, in the page's order."""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield code
        else:
            lines = code.replace("\\\n", " ").splitlines()
            yield from (
                shlex.split(ln, comments=True) for ln in lines if ln.startswith("gem-stream")
            )


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "replays").mkdir()
    for seed in (0, 1):
        shutil.copy(simulated(seed=seed).path, folder / "replays" / f"{seed}.dem")
    shutil.copy(simulated().path, folder / "match.dem")
    gs.record(folder / "match.dem", folder / "match.gemlog")
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_examples_run(page, files, tmp_path):
    folder = shutil.copytree(files, tmp_path / "here")
    found = list(examples(page))
    commands = [["-m", "gem_stream", *words[1:]] for words in found if isinstance(words, list)]
    if script := "\n".join(code for code in found if isinstance(code, str)):
        (folder / "page.py").write_text(script, encoding="utf-8")
        commands.append(["page.py"])
    for arguments in commands:
        ours = arguments[: min(map(arguments.index, {"|", ">"} & {*arguments}), default=None)]
        done = subprocess.run([sys.executable, *ours], cwd=folder, capture_output=True, timeout=300)
        assert done.returncode == 0, f"{arguments}: {done.stderr.decode(errors='replace')}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []

"""Runs the examples of each page, in a folder that holds the files which they name."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gem_stream as gs
from gem_stream.cli import main
from tests.simulated import simulated

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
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
def test_examples_run(page, files, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    found = list(examples(page))
    for words in (each for each in found if isinstance(each, list)):
        ours = words[1 : min(map(words.index, {"|", ">"} & {*words}), default=None)]
        code, errors = main(ours), capfd.readouterr().err
        assert code == 0, f"{words}: {errors}"
    # In a process of its own, so that an example cannot lean on what another has imported.
    if script := "\n".join(code for code in found if isinstance(code, str)):
        Path("page.py").write_text(script, encoding="utf-8")
        done = subprocess.run([sys.executable, "page.py"], capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode(errors="replace")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []

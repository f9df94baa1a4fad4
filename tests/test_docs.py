"""Runs the examples of each page, in a folder that holds the files which they name."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import gem_stream as gs
from gem_stream.cli import main
from gem_stream.cli.app import COMMANDS, build_app
from gem_stream.engine.registry import ALL_REDUCERS, OURS, RAW_EVENTS
from tests.simulated import simulated

ROOT = Path(__file__).parents[1]
PAGES = [page for folder in (".", "docs", "benchmarks") for page in (ROOT / folder).glob("*.md")]
PAGES.sort()
SOURCES = ".py", ".pyi", ".js", ".html", ".sql"
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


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


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=name_of)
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


def anchors(page):
    """As GitHub makes them of the headings."""
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
    titles = re.findall(r"(?m)^#+ (.*)", prose)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchors(target).count(anchor) != 1):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_each_link_leads_to_a_file_and_one_heading(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    links = "#a-batchs-folder", "a.md#a-batchs-folder", "#gone", "a.md#comment", "b.md"
    text = "## A batch's `folder`\n```sh\n# comment\n```\n"
    page.write_text(text + " ".join(f"[link]({link})" for link in links))
    assert list(broken_links(page)) == ["#gone", "a.md#comment", "b.md"]


def test_the_code_names_only_pages_that_exist():
    folders = "gem_stream", "reducers", "examples", "benchmarks", "tests"
    files = (f for folder in folders for f in (ROOT / folder).rglob("*") if f.suffix in SOURCES)
    named = {page for f in files for page in re.findall(r"docs/[\w/-]+\.md", f.read_text("utf-8"))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_commands_that_are_shown_but_not_run_have_real_flags():
    """They need the game, the network or a second terminal."""
    commands = typer.main.get_command(build_app()).commands
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    shown = re.findall(r"(?m)(?:^|`|bin/)gem-stream ([a-z-]+)([^`#\n]*)", text)
    shown = [(name, rest) for name, rest in shown if name in COMMANDS]
    assert {name for name, _ in shown} >= {"fetch", "watch", "serve", "gsi-setup"}
    for name, rest in shown:
        flags = {"--help", *(flag for each in commands[name].params for flag in each.opts)}
        assert set(re.findall(r" (--?[a-z][\w-]*)", rest)) <= flags, (name, rest)


def test_the_manual_lists_each_command_and_each_reducers_tables():
    tasks = (ROOT / "docs/commands.md").read_text(encoding="utf-8").partition("\n## ")[0]
    assert [name for name in COMMANDS if f"`{name}`" not in tasks] == []
    page = (ROOT / "docs/tables.md").read_text(encoding="utf-8").partition("## In every table")[0]
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", page)
    listed = {name: re.findall(r"\w+", tables) for name, tables in rows}
    assert listed == {name: [*gs.load_reducer(name).tables] for name in (*OURS, *RAW_EVENTS)}
    assert set([*listed][: len(ALL_REDUCERS)]) == set(ALL_REDUCERS)

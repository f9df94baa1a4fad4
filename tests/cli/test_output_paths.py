"""Every command treats the path of its output alike, and destroys nothing that it did not write."""

import bz2
import gzip
import json
import os
import stat
import subprocess
import sys

import pytest
from gem_stream.reducers import Draft

import gem_stream as gs
from gem_stream.atomic import replacing
from gem_stream.simulator import Match, ReplayWriter, write_sample
from gem_stream.targets import FileKind, Target, kind_of
from tests.real_data import DATA, REPLAY_2024, needs_real_data

# Each writes a file that it may replace when it runs again.
REWRITERS = {
    "events SOURCE --kind combat -o": "rows.csv",
    "state SOURCE --format parquet -o": "state",
    "sql QUERY SOURCE --jobs 1 -o": "players.json",
    "opendota SOURCE -o": "7.opendota.json",
    "report SOURCE -r draft -o": "page",
    "sample --minutes 1 -o": "match.dem",
    "sample --minutes 1 -o SAMPLE --truth": "truth.json",
}
FILES = [*REWRITERS, "record SOURCE -o", "tail SOURCE --record", "tail SOURCE --checkpoint"]
FOLDERS = ["analyze SOURCE -o", "batch SOURCE --jobs 1 -o"]
PROGRAM = [sys.executable, "-m", "gem_stream"]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such thing")


@pytest.fixture
def write(run, replay, tmp_path_factory):
    def write(command, path, *more):
        words = {"SOURCE": replay, "SAMPLE": tmp_path_factory.getbasetemp() / "sample.dem"}
        words["QUERY"] = "FROM players"
        return run(*(words.get(word, word) for word in command.split()), path, *more)

    return write


@pytest.fixture(scope="module")
def precious(replay, tmp_path_factory):
    """The contents of files that a user could not get back, by what a refusal calls them."""
    folder = tmp_path_factory.mktemp("precious")
    gs.record(replay, folder / "log")
    gs.Run([Draft()]).save(folder / "checkpoint")
    theirs = Match(ReplayWriter(server_name=b"Valve Dota 2 Europe Server")).writer.to_bytes()
    return {
        "a replay": theirs,
        "a compressed file": bz2.compress(theirs)[:30],
        "an event log": (folder / "log").read_bytes(),
        "a checkpoint": (folder / "checkpoint").read_bytes(),
        "a document from OpenDota": b'{"match_id": 7, "players": [], "replay_url": null}',
        "a file that gem-stream did not write": b"\x89PNG\r\n\x1a\n\0\0\0\r",
    }


@pytest.mark.parametrize("command", FILES)
def test_a_file_of_another_kind_is_replaced_only_by_force(write, precious, tmp_path, command):
    continued = {"--record": "an event log", "--checkpoint": "a checkpoint"}.get(
        command.split()[-1]
    )
    path = tmp_path / "output"
    for kind in sorted(precious.keys() - {continued}):
        path.write_bytes(precious[kind])
        code, _, err = write(command, path)
        assert code == 2 and f"{path} exists, and is {kind}" in err and "--force" in err
        assert [each.read_bytes() for each in tmp_path.iterdir()] == [precious[kind]]
    path.write_bytes(precious["a replay"])
    assert write(command, path, "--force").code == 0
    assert path.read_bytes() != precious["a replay"]


@pytest.mark.parametrize("command", [each for each in FILES if "SOURCE" in each])
def test_the_source_is_not_replaced_even_by_force(write, replay, tmp_path, command):
    before = replay.read_bytes()
    os.link(replay, tmp_path / "same")
    code, _, err = write(command, tmp_path / "same", "--force")
    assert code == 2 and "is the source itself" in err
    assert (tmp_path / "same").read_bytes() == before


@posix_only
@pytest.mark.parametrize(("command", "name"), REWRITERS.items())
def test_a_rerun_needs_no_force_and_keeps_the_link_and_the_mode(write, tmp_path, command, name):
    path, link = tmp_path / name, tmp_path / "link"
    assert write(command, path).code == 0
    path.chmod(0o640)
    link.symlink_to(name)
    before = path.stat()
    assert write(command, link).code == 0
    assert link.is_symlink() and not os.path.samestat(path.stat(), before)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["mine.csv", "mine.json"])
def test_a_plain_file_is_replaced_unless_it_is_read_only(write, tmp_path, name, encoding):
    path = tmp_path / name
    path.write_text('["my own rows"]', encoding)
    path.chmod(0o444)
    assert "is read-only" in write("state SOURCE -o", path).err
    path.chmod(0o644)
    assert write("state SOURCE -o", path).code == 0 and b"m_iHealth" in path.read_bytes()


@pytest.mark.parametrize("name", ["mine.py", "notes.md", "Makefile", "page.html"])
@pytest.mark.parametrize("command", ["events SOURCE --kind combat -o", "sql QUERY SOURCE -j 1 -o"])
def test_a_text_that_is_no_table_is_not_replaced_by_one(write, tmp_path, command, name):
    (tmp_path / name).write_text("import this")
    code, _, err = write(command, tmp_path / name)
    assert code == 2 and "--force" in err and (tmp_path / name).read_text() == "import this"


@pytest.mark.parametrize("command", ["opendota SOURCE -o", "report SOURCE -o", "sample -o"])
def test_notes_are_no_document_page_or_replay(write, tmp_path, command):
    (tmp_path / "notes.txt").write_text("mine")
    assert write(command, tmp_path / "notes.txt").code == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


@needs_real_data
def test_real_replays_and_documents_are_told_from_ours(tmp_path):
    for path in REPLAY_2024.parent.glob("*.dem"):
        assert kind_of(path) is FileKind.REPLAY
    write_sample(tmp_path / "heavy", 1, template=REPLAY_2024)
    assert kind_of(tmp_path / "heavy") is FileKind.SAMPLE
    documents = gzip.decompress((DATA / "opendota" / "results.jsonl.gz").read_bytes()).splitlines()
    for document in documents:
        (tmp_path / "renamed").write_bytes(document)
        assert kind_of(tmp_path / "renamed") is FileKind.DOCUMENT
    (tmp_path / "saved.json").write_text(json.dumps(json.loads(documents[0]), indent=2), "utf-16")
    assert kind_of(tmp_path / "saved.json") is FileKind.DOCUMENT


def test_python_is_as_safe_as_the_commands(precious, replay, tmp_path):
    path = tmp_path / "output"
    for call in (
        lambda **force: gs.record(replay, path, **force),
        lambda **force: write_sample(path, 1, **force),
        lambda **force: write_sample(tmp_path / "sample", 1, truth=path, **force),
    ):
        path.write_bytes(precious["a replay"])
        with pytest.raises(gs.UsageError, match="force=True"):
            call()
        assert path.read_bytes() == precious["a replay"]
        call(force=True)
        assert path.read_bytes() != precious["a replay"]


def test_a_replay_that_comes_while_the_output_is_written_is_kept(precious, tmp_path):
    path = tmp_path / "output"
    with pytest.raises(gs.UsageError, match="is a replay"), Target(path, FileKind.PLAIN).open():
        path.write_bytes(precious["a replay"])
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [precious["a replay"]]


@posix_only
def test_the_draft_of_a_private_file_is_private(tmp_path):
    (tmp_path / "private").touch(0o600)
    with replacing(tmp_path / "private") as draft:
        draft.write_text("secret")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/{}"])
def test_a_descriptor_is_appended_to(run, replay, tmp_path, name):
    path = tmp_path / "all.jsonl"
    path.write_text("earlier\n")
    with path.open("ab") as file:
        command = [*PROGRAM, "events", replay, "-o", name.format(file.fileno())]
        subprocess.run(command, stdout=file, pass_fds=[file.fileno()], check=True)
    assert path.read_text() == "earlier\n" + run("events", replay).out


@pytest.mark.parametrize("command", FILES + FOLDERS)
def test_a_home_missing_folders_and_a_long_name(write, tmp_path, monkeypatch, command):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    name = "n" * (244 if sys.platform != "win32" else 20)
    assert write(command, f"~/new/{name}").code == 0
    path = tmp_path / "home" / "new" / name
    assert path.is_file() if command in FILES else any(path.iterdir())
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize("command", FILES)
def test_an_ending_that_would_lie_is_refused(write, tmp_path, command):
    code, _, err = write(command, tmp_path / "x.csv.bz2")
    assert code == 2 and "cannot be written as .bz2" in err and not any(tmp_path.iterdir())


@pytest.mark.parametrize("command", FILES + FOLDERS)
def test_a_file_in_place_of_a_folder_is_wrong_usage(write, tmp_path, command):
    (tmp_path / "notes").write_text("mine")
    code, _, err = write(command, tmp_path / "notes" / "new" / "output")
    assert code == 2 and f"{tmp_path / 'notes'} is a file" in err
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("command", FILES)
def test_a_folder_in_place_of_a_file_is_wrong_usage(write, tmp_path, command):
    code, _, err = write(command, tmp_path)
    assert code == 2 and str(tmp_path) in err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("command", [*FOLDERS, "record SOURCE -o", "tail SOURCE --checkpoint"])
def test_what_cannot_go_to_standard_output_says_so(write, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    code, _, err = write(command, "-")
    assert code == 2 and "cannot go to standard output" in err and not any(tmp_path.iterdir())


def test_verify_says_when_the_document_is_our_own(run, replay, tmp_path):
    path = tmp_path / "7.opendota.json"
    run("opendota", replay, "-o", path)
    assert "is not from OpenDota's API" in run("verify", replay, "--against", path).err
    path.write_text(json.dumps({**json.loads(path.read_text()), "patch": 60}))
    assert run("verify", replay, "--against", path).err == ""

"""What `analyze -o` does to the files that are in its folder already."""

import os
import shutil

import pyarrow.csv
import pyarrow.parquet
import pytest

from gem_stream.output import match_folder
from tests.many.support import cut_copy, files_in, small_match


@pytest.fixture
def whole(tmp_path):
    return small_match(tmp_path / "whole.dem")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def tables_in(folder):
    return {name: data for name, data in files_in(folder).items() if name != ".batch.sqlite"}


@pytest.mark.parametrize("name", ["players.csv", "totals.csv"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_file_is_replaced_only_with_force(run, whole, folder, name, was_ours):
    if was_ours:
        run("analyze", whole, "-o", folder)
    with (folder / name).open("a") as file:
        file.write("my,notes\n")
    before = files_in(folder)
    done = run("analyze", whole, "-o", folder)
    assert done.code == 2 and name in done.err and "--force" in done.err
    assert files_in(folder) == before
    assert run("analyze", whole, "-o", folder, "--force").code == 0
    assert run("analyze", whole, "-o", folder).code == 0
    assert "my,notes" not in (folder / name).read_text()


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("earlier", ["a cut copy", "a part", "another match", "the same"])
def test_no_table_stays_that_matches_does_not_describe(run, whole, folder, format, earlier):
    source = {
        "a cut copy": [cut_copy(whole, whole.with_name("cut.dem"))],
        "a part": [whole, "--until", "0:30"],
        "another match": [small_match(whole.with_name("other.dem"), 2)],
        "the same": [shutil.copy(whole, whole.with_name("copy.dem"))],
    }[earlier]
    options = "-o", folder, "--format", format
    read = pyarrow.csv.read_csv if format == "csv" else pyarrow.parquet.read_table
    run("analyze", *source, "-r", "positions", *options)
    is_cut = earlier == "a cut copy"
    assert read(folder / f"matches.{format}")["complete"].to_pylist() == [not is_cut]
    assert ("cut short" in str(read(folder / f"warnings.{format}").to_pylist())) == is_cut
    positions = (folder / f"positions.{format}").read_bytes()
    (folder / f"notes.{format}").write_bytes(b"match_id,mine\n7,7\n")
    done = run("analyze", whole, "-r", "ledger", *options)
    is_stale = earlier != "the same"
    assert done.code == 0 and (f"this one: positions.{format}\n" in done.err) == is_stale
    assert (folder / f"positions.{format}").exists() != is_stale
    assert (folder / (".outdated" * is_stale) / f"positions.{format}").read_bytes() == positions
    assert (folder / f"notes.{format}").exists()


@pytest.mark.parametrize("step", ["write", "move the old", "move the new"])
def test_a_failure_part_way_leaves_the_older_match_whole(run, whole, folder, monkeypatch, step):
    def failing(real, fails):
        def call(*arguments):
            if fails(*map(str, arguments[:2])):
                raise PermissionError(13, "Permission denied")
            return real(*arguments)

        return call

    other = small_match(whole.with_name("other.dem"), 2)
    run("analyze", other, "-o", folder, "-r", "ledger", "-r", "positions")
    before = tables_in(folder)
    owner, name, fails = {
        "write": (match_folder, "write_table", lambda table, path: ".totals." in path),
        "move the old": (os, "replace", lambda old, new: old.endswith("ledger.csv")),
        "move the new": (os, "replace", lambda old, new: ".matches." in old and "part" in old[-4:]),
    }[step]
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, failing(getattr(owner, name), fails))
        done = run("analyze", whole, "-o", folder)
    assert done.code == 1 and ".csv: Permission denied" in done.err
    assert tables_in(folder) == before
    assert run("analyze", whole, "-o", folder).code == 0


def test_a_rerun_needs_no_force_wherever_a_kill_came(run, whole, folder, monkeypatch):
    def copying(old, new):
        real(old, new)
        moments.append(shutil.copytree(folder, folder.with_name(f"moment-{len(moments)}")))

    run("analyze", cut_copy(whole, whole.with_name("cut.dem")), "-o", folder, "-r", "ledger")
    real, moments = os.replace, []
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying)
        run("analyze", whole, "-o", folder, "-r", "draft")
    assert len(moments) > 8
    for each in moments:
        assert run("analyze", whole, "-o", each, "-r", "draft").code == 0
        assert tables_in(each) == tables_in(folder)

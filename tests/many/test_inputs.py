import os
import sys

import pytest

import gem_stream as gs
from gem_stream.many.inputs import find_inputs
from tests.many.support import batch_here, rows, small_match, statuses


@pytest.fixture
def tree(tmp_path):
    replay = small_match(tmp_path / "a.dem").read_bytes()
    contents = {
        "week [1]/b.dem": replay,
        "week [1]/deep/no-suffix": replay,
        "week [1]/broken.DEM.bz2": b"junk",
        "week [1]/notes.txt": b"junk",
        "week [1]/._b.dem": b"junk",
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def names(paths):
    return [path.name for path in paths]


def test_a_folder_gives_replays_by_content_or_name(tree):
    found = find_inputs([tree / "week [1]"])
    assert names(found.files) == ["b.dem", "broken.DEM.bz2", "no-suffix"]
    assert names(found.passed_over) == ["notes.txt"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.dem", ["a.dem"]),
        ("**/*.dem", ["a.dem", "b.dem"]),
        ("w*/d*", ["no-suffix"]),
        ("week [1]/b.dem", ["b.dem"]),
    ],
)
def test_patterns_are_expanded_without_a_shell(tree, pattern, expected):
    assert names(find_inputs([tree / pattern]).files) == expected


def test_a_file_counts_once_and_counts_if_it_is_named(tree, monkeypatch):
    monkeypatch.chdir(tree)
    found = find_inputs(["a.dem", tree, "week [1]/notes.txt"])
    assert sorted(names(found.files)) == [
        "a.dem",
        "b.dem",
        "broken.DEM.bz2",
        "no-suffix",
        "notes.txt",
    ]
    assert found.passed_over == []


def test_what_yields_no_file_fails_with_the_reason(tree):
    (tree / "empty").mkdir()
    paths = [tree / name for name in ("a.dem", "gone.dem", "*.gemlog", "empty")]
    assert [outcome.problem for outcome in batch_here(paths, tree / "out")] == [
        None,
        "there is no such file",
        "no replay or log matches it",
        "the folder holds no replay or log",
    ]
    batch_here(paths[0], tree / "out")
    assert [row["status"] for row in rows(tree / "out", "outcomes")] == ["written"]


def test_with_no_file_at_all_nothing_is_written(tmp_path):
    with pytest.raises(gs.SourceError, match="no replay or log matches it"):
        batch_here(tmp_path / "*.dem", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_url_is_told_from_a_missing_file(tmp_path):
    with pytest.raises(gs.SourceError, match="reads files, not URLs"):
        batch_here("http://127.0.0.1/match.dem", tmp_path / "out")


def test_the_output_may_lie_among_the_inputs(tmp_path):
    small_match(tmp_path / "a.dem")
    batch_here(tmp_path, tmp_path / "out")
    found = find_inputs([tmp_path])
    assert (names(found.files), found.passed_over) == (["a.dem"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_no_utf8(tmp_path):
    small_match(tmp_path / os.fsdecode(b"caf\xe9.dem"))
    (tmp_path / os.fsdecode(b"d\xe9.dem")).write_text("junk")
    assert statuses(batch_here(tmp_path, tmp_path / "out")) == ["written", "failed"]
    assert len(rows(tmp_path / "out", "outcomes")) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows needs a privilege to make links")
@pytest.mark.parametrize("pattern", ["", "**/*.dem", "**"])
def test_links_are_followed_but_no_folder_is_entered_twice(tree, pattern):
    folder = tree / "links"
    folder.mkdir()
    for name, target in ("one", folder), ("two", folder), ("week", tree / "week [1]"):
        (folder / name).symlink_to(target)
    assert names(find_inputs([folder / pattern]).files).count("b.dem") == 1


def test_a_tilde_is_home_only_where_it_can_be(tree, monkeypatch):
    monkeypatch.chdir(tree)
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tree))
    (tree / "a.dem").rename("~x.dem")
    assert names(find_inputs(["~x.dem", "~/week [1]/b.dem"]).files) == ["~x.dem", "b.dem"]
    (tree / "~out").mkdir()
    assert statuses(batch_here(["~x.dem", "~gone.dem"], "~out")) == ["written", "failed"]
    assert rows(tree / "~out", "matches")


def test_a_file_that_is_named_after_a_replay_is_passed_over(tmp_path):
    beside = ["a.dem.html", "a.dem.json", "a.gemlog.lock"]
    for name in *beside, "b.dem.zip":
        (tmp_path / name).write_text("{}")
    small_match(tmp_path / "a.dem.part")
    found = find_inputs([tmp_path])
    assert names(found.files) == ["a.dem.part", "b.dem.zip"] and names(found.passed_over) == beside

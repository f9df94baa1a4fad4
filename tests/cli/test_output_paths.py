"""Every command treats the path of its output alike."""

import pytest

FILES = [
    "record SOURCE -o",
    "report SOURCE -o",
    "sample --minutes 1 -o",
    "tail SOURCE --record",
    "tail SOURCE --checkpoint",
]
FOLDERS = ["analyze SOURCE -o", "batch SOURCE --jobs 1 -o"]


@pytest.fixture
def write(run, replay):
    def write(command, path):
        return run(*(replay if word == "SOURCE" else word for word in command.split()), path)

    return write


@pytest.mark.parametrize("command", FILES + FOLDERS)
def test_missing_folders_are_made(write, tmp_path, command):
    path = tmp_path / "new" / "newer" / "output"
    assert write(command, path).code == 0
    assert path.is_file() if command in FILES else any(path.iterdir())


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

"""`gsi-setup`, in a home folder of the test's own."""

import os
import re
from pathlib import Path

import pytest

from gem_stream.cli import main
from gem_stream.gsi import settings

CFG = Path("steamapps/common/dota 2 beta/game/dota/cfg")
FILE = CFG / "gamestate_integration" / "gamestate_integration_gem-stream.cfg"


@pytest.fixture(autouse=True)
def steam(tmp_path, monkeypatch):
    monkeypatch.delenv("GEM_STREAM_GSI_TOKEN")
    monkeypatch.setattr(
        settings.platformdirs, "user_config_path", lambda *_, **__: tmp_path / "own"
    )
    monkeypatch.setattr(settings, "_steam", lambda: tmp_path / "Steam")
    return tmp_path / "Steam"


def token_in(path):
    return re.search(r'"token" "(\w{32})"', path.read_text())[1]


def test_it_writes_the_games_file_with_a_new_token_that_is_never_shown(steam, capsys):
    (steam / CFG).mkdir(parents=True)
    tokens = set()
    for _ in range(2):
        assert main(["gsi-setup", "--port", "3111"]) == 0
        out, err = capsys.readouterr()
        tokens.add(token := token_in(steam / FILE))
        assert settings.find_token() == token and token not in out + err
    assert len(tokens) == 2 and out == f"{steam / FILE}\n"
    assert "-gamestateintegration" in err and "watch gsi:3111" in err and "Move" not in err
    assert '"uri" "http://127.0.0.1:3111/"' in (steam / FILE).read_text()
    assert os.name == "nt" or settings._token_file().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("depth", [None, 0, 3, 6, 7])
def test_it_finds_the_game_in_another_library(steam, tmp_path, depth):
    library = tmp_path / "Игры"
    (library / CFG).mkdir(parents=True)
    (steam / "steamapps").mkdir(parents=True)
    listed = f'"1" {{\n"path"\t\t"{library}"\n}}'.replace("\\", "\\\\")
    (steam / "steamapps" / "libraryfolders.vdf").write_text(listed, "utf-8")
    given = [] if depth is None else [str(library.joinpath(*FILE.parts[:depth]))]
    assert main(["gsi-setup", *given]) == 0
    assert token_in(library / FILE) == settings.find_token()


def test_it_replaces_no_file_but_its_own(tmp_path, capsys):
    assert main(["gsi-setup", str(tmp_path)]) == 0
    assert "Move the file" in capsys.readouterr().err
    token, path = settings.find_token(), tmp_path / FILE.name
    path.write_text('"Mine" {}')
    assert main(["gsi-setup", str(tmp_path)]) == 2
    assert (path.read_text(), settings.find_token()) == ('"Mine" {}', token)
    assert main(["gsi-setup", str(tmp_path), "--force"]) == 0
    assert token_in(path) == settings.find_token() != token


def test_without_the_game_or_a_token_the_remedy_is_named(capsys):
    assert main(["gsi-setup"]) == 2
    assert "name its folder" in capsys.readouterr().err
    assert main(["tail", "gsi:0"]) == 2
    assert "run `gem-stream gsi-setup`" in capsys.readouterr().err

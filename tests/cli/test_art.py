"""`gem-stream art`, against a stand-in for Valve's server."""

import pytest

from gem_stream.art import find_art
from gem_stream.cli import main
from tests.live.support import MockRelay
from tests.pictures import png

AXE = "npc_dota_hero_axe"
PLACES = "heroes/icons/axe.png", "heroes/axe.png", "items/blink.png", "items/recipe.png"
PICTURES = {place: png(shade) for shade, place in enumerate(PLACES)}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GEM_STREAM_ART", str(tmp_path / "my art"))
    monkeypatch.setattr("gem_stream.sources.retries._WAITS_S", (0,))
    return tmp_path / "my art"


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr("gem_stream.art.known_places", lambda: PLACES)


@pytest.fixture
def run(monkeypatch):
    def run(pictures, *arguments, interfere=lambda _: False):
        """The exit code, and the paths that were asked for."""

        def answer(request):
            body = pictures.get(request.name)
            return interfere(request) or request.answer(200 if body else 404, body or b"")

        with MockRelay({}, answer) as server:
            monkeypatch.setenv("GEM_STREAM_ART_URL", f"{server.url}/")
            return main(["art", *arguments]), set(server.asked)

    return run


def test_what_is_downloaded_is_found_by_the_games_names(folder, run, capsys):
    assert find_art() == ({}, {}, None)
    code, asked = run(PICTURES | {"items/tango.png": b"<html>No such file</html>"})
    assert code == 0 and capsys.readouterr().out == f"{folder}\n"
    assert {"heroes/icons/antimage.png", "items/black_king_bar.png"} <= asked
    (folder / "map.png").write_bytes(png(9))
    icons, portraits, map_picture = find_art()
    found = icons[AXE], portraits[AXE], icons["item_blink"], icons["item_recipe_magic_wand"]
    assert [file.read_bytes() for file in found] == list(PICTURES.values())
    assert "item_tango" not in icons and map_picture == folder / "map.png"


def test_a_broken_download_goes_on_and_only_force_replaces(folder, few, run, capsys):
    assert run(PICTURES | {PLACES[2]: png(2)[:-20]}) == (4, set(PLACES[:3]))
    assert "only a part of items/blink.png" in capsys.readouterr().err
    (folder / PLACES[0]).write_bytes(b"mine")
    busy_once = lambda request: request.attempt == 1 and request.answer(503)  # noqa: E731
    assert run(PICTURES, interfere=busy_once) == (0, set(PLACES[2:]))
    assert (folder / PLACES[0]).read_bytes() == b"mine"
    assert run(PICTURES, "--force") == (0, set(PLACES))
    assert {place: (folder / place).read_bytes() for place in PLACES} == PICTURES


def test_trouble_is_named_and_leaves_nothing(folder, few, run, capsys):
    assert main(["art"]) == 2 and "GEM_STREAM_ART_URL must be" in capsys.readouterr().err
    assert run({})[0] == 3 and "has none of the icons" in capsys.readouterr().err
    assert run({}, interfere=lambda request: request.answer(500))[0] == 3
    assert "answers 500" in capsys.readouterr().err and not folder.exists()
    folder.write_text("a file")
    assert run(PICTURES) == (2, set()) and "needs a folder" in capsys.readouterr().err

"""The address and the token that the game and its listener share, and the game's file for them."""

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from gem_stream.atomic import make_folder, replace_together
from gem_stream.errors import UsageError

HOST, DEFAULT_PORT = "127.0.0.1", 3000
TOKEN_VARIABLE = "GEM_STREAM_GSI_TOKEN"
FOLDER_NAME, FILE_NAME = "gamestate_integration", "gamestate_integration_gem-stream.cfg"
LAUNCH_OPTION = "-gamestateintegration"

_GAME_CFG = "steamapps", "common", "dota 2 beta", "game", "dota", "cfg"  # in a library of Steam
_FIRST_LINE = '"gem-stream"'
_SECTIONS = "provider map player hero abilities items buildings draft minimap events league"
_TIMES_S = {"timeout": 5, "buffer": 0.1, "throttle": 0.1, "heartbeat": 2}


def port_of(source: str) -> int:
    """The port of the source `gsi:` or `gsi:PORT`."""
    port = source.partition(":")[2].strip() or str(DEFAULT_PORT)
    if not re.fullmatch("[0-9]{1,5}", port) or int(port) >> 16:
        raise UsageError(f"{source} names no port: write gsi: or, for example, gsi:{DEFAULT_PORT}")
    return int(port)


def find_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    with suppress(FileNotFoundError):
        token = token or _token_file().read_text("utf-8-sig", "replace").strip()
    if not token:
        raise UsageError(
            "there is no token for the game's client: run `gem-stream gsi-setup`, or set "
            f"{TOKEN_VARIABLE} to the one in your own settings file"
        )
    return token


def set_up(given: Path | None, port: int, force: bool = False) -> Path:
    """Writes the game's file and stores its new token, both or neither. Returns the file."""
    path, token = _folder(given) / FILE_NAME, secrets.token_hex(16)
    if os.path.lexists(path) and not (path.is_file() and (force or _is_ours(path))):
        raise UsageError(f"{path} was not written by gem-stream: move it away, or use --force")
    texts = {_token_file(): f"{token}\n", path: _settings(port, token)}
    for each in texts:
        make_folder(each.parent)
    replace_together({each: _private_writer(text) for each, text in texts.items()})
    return path


def _token_file() -> Path:
    return platformdirs.user_config_path("gem-stream", appauthor=False) / "gsi-token"


def _is_ours(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(100).strip() == _FIRST_LINE


def _private_writer(text: str) -> Callable[[Path], None]:
    def write(path: Path) -> None:
        path.touch(0o600)
        path.write_text(text, "ascii")

    return write


def _settings(port: int, token: str) -> str:
    lines = [
        f'"uri" "http://{HOST}:{port}/"',
        *(f'"{key}" "{seconds}"' for key, seconds in _TIMES_S.items()),
        *('"auth"', "{", f'  "token" "{token}"', "}"),
        *('"data"', "{", *(f'  "{section}" "1"' for section in _SECTIONS.split()), "}"),
    ]
    return "\n".join((_FIRST_LINE, "{", *(f"  {line}" for line in lines), "}", ""))


def _folder(given: Path | None) -> Path:
    """Where the file goes: into the game if `given` or Steam leads to it, or else into `given`."""
    for start in [given] if given else _libraries():
        for depth in range(len(_GAME_CFG) + 1):
            cfg = start.joinpath(*_GAME_CFG[depth:])
            if cfg.is_dir() and cfg.resolve().parts[-3:] == _GAME_CFG[-3:]:
                return cfg / FOLDER_NAME
    if given:
        return given
    raise UsageError(
        f"Dota 2 is not in Steam's library at {_steam()}: name its folder, as in "
        '`gem-stream gsi-setup "D:\\SteamLibrary"`. Steam shows it under Manage, Browse local files'
    )


def _libraries() -> Iterator[Path]:
    """Steam's own library, and those that it lists on other disks."""
    yield _steam()
    with suppress(OSError):
        listed = (_steam() / "steamapps" / "libraryfolders.vdf").read_text("utf-8", "replace")
        for path in re.findall(r'"path"\s+"(.+)"', listed):
            yield Path(path.replace("\\\\", "\\"))


def _steam() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)"), "Steam")
    is_mac = sys.platform == "darwin"
    return Path.home() / ("Library/Application Support" if is_mac else ".local/share") / "Steam"

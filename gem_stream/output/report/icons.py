"""The icons of heroes and items that a page uses. Each is embedded once, as a style."""

import base64
from contextlib import suppress

from gem_stream.art import find_art

_PNG = b"\x89PNG\r\n\x1a\n"


class Icons:
    def __init__(self) -> None:
        self._files = find_art().icons
        self._classes: dict[str, str | None] = {}  # by the game's name
        self.used: dict[str, str] = {}  # by its class: the picture, in base 64

    def class_of(self, name: str | None) -> str | None:
        """None if the user has no such icon, or one that is no picture."""
        if name not in self._files:
            return None
        if name not in self._classes:
            self._classes[name] = None
            with suppress(OSError):
                if (picture := self._files[name].read_bytes()).startswith(_PNG):
                    self._classes[name] = own = f"icon{len(self.used)}"
                    self.used[own] = base64.b64encode(picture).decode()
        return self._classes[name]

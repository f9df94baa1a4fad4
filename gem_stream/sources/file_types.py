"""Says what a file is, when it is not one that we read."""

import codecs
import re

LOOK_BYTES = 512
_AGAIN = "download the replay again"
_UNPACK = "unpack it and give the .dem inside"
_ONLY_DOTA = "gem-stream reads only Dota 2 replays from 2015 on"

_KNOWN = (
    (rb"PBUFDEM\0", f"is a Source 1 replay: {_ONLY_DOTA}"),
    (rb"HL2DEMO\0", f"is a Source 1 replay of Counter-Strike or another game: {_ONLY_DOTA}"),
    (rb"PK(\x03\x04|\x05\x06|\x07\x08)", f"is a zip archive: {_UNPACK}"),
    (rb"Rar!\x1a\x07", f"is a RAR archive: {_UNPACK}"),
    (rb"7z\xbc\xaf\x27\x1c", f"is a 7-Zip archive: {_UNPACK}"),
    (rb"\xfd7zXZ\0", f"is compressed with xz: {_UNPACK}"),
    (rb"(?s).{257}ustar", f"is a tar archive: {_UNPACK}"),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|body|title|h1)",
        f"is an HTML page, probably a server's error message: {_AGAIN}",
    ),
    (rb"\s*<\?xml", f"is an XML page, probably a server's error message: {_AGAIN}"),
)


def describe(head: bytes, magics: tuple[bytes, ...]) -> str:
    """The rest of a sentence about a file that starts with `head`, and with none of `magics`."""
    head = head[:LOOK_BYTES]
    if not head:
        return f"is empty: {_AGAIN}"
    if any(magic.startswith(head) for magic in magics):
        return f"is cut short after {len(head)} bytes: {_AGAIN}"
    for pattern, description in _KNOWN:
        if re.match(pattern, head):
            return description
    if _is_text(head):
        return "is text, not a replay: give a .dem file, an event log or a broadcast's URL"
    return f"is no Dota 2 replay or event log: it starts with the bytes {head[:8].hex(' ')}"


def _is_text(head: bytes) -> bool:
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return is_wide or not re.search(rb"[\x00-\x08\x0e-\x1a]", head)

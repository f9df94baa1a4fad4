"""Downloads a match's replay and OpenDota's document, and checks both, as well as earlier ones.

A replay is unpacked once: its compression and its frames must be whole, and it must not be another
match's. A file appears whole or not at all. These are the rules for files that are there already:

- If both are whole, they are kept, and no call is made.
- A replay that is cut or damaged is replaced, once the new one has passed.
- A document is replaced only if the new one adds the replay's address or the parse.
- Another match's file, a broken document or a file of another kind stays, and that match fails.

If the server sends the same damaged replay twice, its own copy is damaged. That is kept under
another name, as no better one can be had, and the match fails.
"""

import hashlib
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http import HTTPStatus
from itertools import accumulate
from pathlib import Path

import httpx

from gem_stream.atomic import make_folder, replacing
from gem_stream.errors import SourceError
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match
from gem_stream.limits import MAX_BODY_BYTES, MAX_DOWNLOAD_BYTES
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.sources.http import Client, Unavailable, web_address
from gem_stream.sources.match_ids import replay_name
from gem_stream.sources.opendota import Document, OpenDota, read_document
from gem_stream.sources.replay import frames_of
from gem_stream.sources.retries import LATER, STALL_S, retrying
from gem_stream.stream.opening import find_origin
from gem_stream.targets import FileKind, kind_of
from gem_stream.wire.ids import MAGIC, Command

_HOST = "the replay's server"
_NO_REPLAY = HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE
_UPLOADED_S, _EXPIRED_S = 24 * 3600, 10 * 24 * 3600  # after a match's end
_KEPT = "Valve keeps a replay for about two weeks"


class Downloader:
    """Fetches all the matches of a run. With `force`, it ignores the files that are there."""

    def __init__(self, folder: Path, force: bool, on_note: Callable[[str], None]) -> None:
        self._folder, self._force, self._on_note = folder, force, on_note
        self._opendota, self._host = OpenDota(self._tell), Client(_HOST, STALL_S)
        self._match_id = 0
        self._work: Client | StoredFile | None = None  # the download or the check under way

    @property
    def share(self) -> float | None:
        """How much of the current download or check is done, if that is known."""
        work = self._work  # another thread may clear it
        return work.share if work else None

    def close(self) -> None:
        self._opendota.close()
        self._host.close()

    def fetch(self, match_id: int, on_file: Callable[[Path], None]) -> None:
        """Trouble raises SourceError. `on_file` gets each file that is sound, even then."""
        self._match_id = match_id
        replay = self._folder / replay_name(match_id)
        path = self._folder / f"{match_id}.opendota.json"
        saved, has_replay = self._saved_document(path), self._has_replay(replay)
        try:
            if not (saved and has_replay):
                for document in self._documents(needs_address=not has_replay):
                    if not saved or document.adds_to(saved):
                        make_folder(self._folder)
                        with replacing(path) as draft:
                            draft.write_bytes(document.text)
                        saved = document
                if not has_replay:
                    self._save_replay(replay, document)
                    has_replay = True
        finally:
            if has_replay:
                on_file(replay)
            if saved:
                on_file(path)

    def _tell(self, note: str) -> None:
        self._on_note(f"{self._match_id}: {note}")

    def _saved_document(self, path: Path) -> Document | None:
        """The document that is there, or None if one may be written."""
        if not (kind := self._kind_to_keep(path)):
            return None
        text = path.read_bytes() if path.stat().st_size <= MAX_BODY_BYTES else b""
        document = read_document(text)
        if document and document.match_id != self._match_id:
            raise _in_the_way(path, f"is of match {document.match_id}")
        if not document:
            raise _in_the_way(path, "is not a whole document from OpenDota")
        if document.version and kind is not FileKind.DOCUMENT:  # as `opendota -o` writes it
            raise _in_the_way(path, "comes from a parser, and not from OpenDota's API")
        self._on_note(f"{path} is already there.")
        return document

    def _has_replay(self, path: Path) -> bool:
        """Whether a sound replay is there. If not, one may be written."""
        if not self._kind_to_keep(path):
            return False
        if found := self._other_content(path):
            raise _in_the_way(path, f"is {found}")
        self._work = StoredFile(path)
        if damage := _damage(self._work):
            self._on_note(f"{path} is not whole ({damage}), so it is fetched again.")
        else:
            self._on_note(f"{path} is already there.")
        return not damage

    def _kind_to_keep(self, path: Path) -> FileKind | None:
        if path.is_dir():
            raise SourceError(f"{path} is a folder: move it away")
        return None if self._force else kind_of(path)

    def _other_content(self, path: Path) -> str | None:
        """What the file is, if it is surely not this match's replay or a part of that."""
        with suppress(SourceError):  # damage hides what it is
            if not Content(StoredFile(path)).head.startswith(MAGIC):
                return "an error page or another file, not a replay"
            if (found := _match_id(path)) not in (None, self._match_id):
                return f"the replay of match {found}"
        return None

    def _documents(self, needs_address: bool) -> Iterator[Document]:
        """The document as it is now, and again after a parse if it lacks what is needed."""
        self._work = None
        if first := self._opendota.document(self._match_id):
            yield first
            if first.replay_url or not needs_address:
                return
        if parsed := self._opendota.parse(self._match_id):
            yield parsed
        elif not first:
            raise SourceError("OpenDota knows no such match: check the id, or if it is new, wait")

    def _save_replay(self, path: Path, document: Document) -> None:
        if not document.replay_url:
            raise SourceError(
                f"OpenDota finds no replay of it: {LATER}, or download it in the game"
            )
        if not (url := web_address(document.replay_url)):
            raise SourceError("its replay_url is not http or https: download it in the game")
        damaged: set[bytes] = set()
        retrying(lambda: self._download(url, path, document.age_s, damaged), self._tell)

    def _download(
        self, url: httpx.URL, path: Path, age_s: float | None, damaged: set[bytes]
    ) -> None:
        """`damaged` collects the digest of each try that fails the check."""
        with replacing(path) as draft:
            self._work = self._host
            with draft.open("wb") as file:
                answer = self._host.save(url, file, MAX_DOWNLOAD_BYTES)
            if answer.status in _NO_REPLAY:
                raise SourceError(_why_absent(answer.summary, age_s))
            if answer.status == HTTPStatus.BAD_GATEWAY and (age_s or math.inf) > _UPLOADED_S:
                raise Unavailable(f"{answer.summary}, as it may if the replay has expired")
            if answer.is_passing:
                raise answer.as_trouble()
            if answer.status != HTTPStatus.OK:
                raise SourceError(f"{answer.summary}: {LATER}")
            if found := self._other_content(draft):
                raise SourceError(f"{_HOST} sent {found}: {LATER}")
            self._work = StoredFile(draft)
            if damage := _damage(self._work):
                with draft.open("rb") as file:
                    digest = hashlib.file_digest(file, "sha256").digest()
                if digest in damaged:
                    raise self._keep_damaged(draft, damage)
                damaged.add(digest)
                raise Unavailable(f"the download is damaged or broke off ({damage})")

    def _keep_damaged(self, download: Path, damage: str) -> SourceError:
        """Saves the server's damaged copy, and returns the error that tells of it."""
        path = self._folder / f"{self._match_id}.damaged.dem.bz2"
        problem = f"{_HOST} sends the same damaged file each time ({damage})"
        if self._kind_to_keep(path):
            return SourceError(f"{problem}. {path} is already there, and --force replaces it")
        with replacing(path) as draft:
            shutil.copyfile(download, draft)
        return SourceError(f"{problem}. It is kept as {path}, so you can read what it holds")


def _in_the_way(path: Path, problem: str) -> SourceError:
    return SourceError(f"{path} {problem}: move it away, or replace it with --force")


def _why_absent(answer: str, age_s: float | None) -> str:
    """Valve's answer is the same before it has a replay, and after it has dropped one."""
    if age_s is not None and age_s < _UPLOADED_S:
        return f"the replay is not there yet ({answer}): the match is new, so {LATER}"
    if age_s is not None and age_s > _EXPIRED_S:
        return f"the replay has expired ({answer}): {_KEPT}, so fetch a newer match"
    return f"the replay has expired or is not there yet ({answer}): {_KEPT}"


def _damage(file: StoredFile) -> str | None:
    """Why the file is no whole replay, by its compression and its frames.

    The packets are not decoded: a replay of a patch that is too new for us is still worth keeping.
    """
    stops = summaries = 0
    try:
        for frames in frames_of(Content(file).pieces()):
            commands = frames.rows["command"]
            stops += int((commands == Command.STOP.value).sum())
            summaries += int((commands == Command.FILE_INFO.value).sum())
    except SourceError as error:
        return str(error).removeprefix(f"{file.name}: ")
    return None if summaries or stops == 1 else "the replay is cut short"  # zeros read as Stops


def _match_id(path: Path) -> int | None:
    """Reads only as far as the replay's first mention of its id."""
    with closing(find_origin(path).read(Demand([]))) as records:
        header = next(records)
        assert isinstance(header, Header)
        for match in accumulate(records, Match.after, initial=Match(header)):
            if match.match_id:
                return match.match_id
    return None

"""The viewer's routes. Its files are listed beforehand, so no request names a path.

Only GET is answered, and only if the Host is the server's address or `localhost`, or with
`--host 0.0.0.0` the machine's name. The pages may load nothing from elsewhere.
"""

import socket
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from gem_stream.art import find_art
from gem_stream.errors import UsageError
from gem_stream.web.viewer.answers import Answers, Query, is_like_delay

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_KEPT_A_WHILE = {"Cache-Control": "max-age=60"}


def build_app(answers: Answers, host: str) -> ASGIApp:
    folder = Path(__file__).with_name("static")
    files = {
        f.name: (f.read_bytes(), _TYPES[f.suffix]) for f in folder.iterdir() if f.suffix in _TYPES
    }

    pictures = _pictures()

    def file(name: str) -> Response:
        if name not in files:
            return _error("there is no such file", HTTPStatus.NOT_FOUND)
        return Response(files[name][0], headers=_HEADERS, media_type=files[name][1])

    async def viewer(request: Request) -> Response:
        """Only the slot and the delay are checked, as the page says why a moment is refused."""
        given = request.query_params.multi_items()
        Query.of((name, value) for name, value in given if name == "slot" or is_like_delay(name))
        return file("viewer.html")

    async def check(request: Request) -> None:
        """Refuse what a page will never be given, as the page would think the server gone."""
        if (at := _query(request).at) is not None:
            progress = await answers.wait_for(lambda p: p.status != "reading")
            if progress.status == "ended" and progress.recording:
                progress.recording.moment_of(at, progress.recording.clock.edge_s)

    async def index(request: Request) -> Response:
        await check(request)
        return file("index.html")

    async def static(request: Request) -> Response:
        return file(request.path_params["name"])

    async def overlay(request: Request) -> Response:
        """OBS may ask before the match begins, when the overlays' names are not known."""
        await check(request)
        recording = (
            await answers.wait_for(lambda p: p.recording or p.status != "reading")
        ).recording
        names = [each["name"] for each in recording.scene.overlays] if recording else None
        if names is None or request.path_params["name"] in names:
            return file("overlay.html")
        return _error(f"the overlays are {', '.join(names)}", HTTPStatus.NOT_FOUND)

    def list_pictures(request: Request) -> Response:
        """Lists the pictures anew for each page, as `gem-stream art` may have run meanwhile."""
        nonlocal pictures
        pictures = _pictures()
        return JSONResponse(list(pictures), headers=_HEADERS)

    def picture(request: Request) -> Response:
        if not (path := pictures.get(request.path_params["place"])) or not path.is_file():
            return _error("there is no such picture", HTTPStatus.NOT_FOUND)
        return FileResponse(path, headers=_HEADERS | _KEPT_A_WHILE, media_type="image/png")

    async def news(request: Request) -> Response:
        """The next state, for the pages, which hold no stream open."""
        known = request.headers.get("If-None-Match")
        answer = await answers.news(_query(request), lambda state: _tag(state) == known)
        headers = _HEADERS | {"ETag": _tag(answer)}
        if _tag(answer) == known:
            return Response(None, HTTPStatus.NOT_MODIFIED, headers)
        return Response(answer, headers=headers, media_type="application/json")

    async def state(request: Request) -> Response:
        answer = await answers.one(_query(request))
        return Response(answer, headers=_HEADERS, media_type="application/json")

    async def events(request: Request) -> Response:
        query = _query(request)
        if query.at is not None:
            await answers.one(query)  # a time outside the match is refused before the stream starts
        stream = answers.stream(query) if request.method == "GET" else ()
        return StreamingResponse(stream, headers=_HEADERS, media_type="text/event-stream")

    app = Starlette(
        routes=[
            Route("/", viewer),
            Route("/overlay/", index),
            Route("/overlay/{name}", overlay),
            Route("/next.json", news),
            Route("/art.json", list_pictures),
            Route("/art/{place:path}", picture),
            Route("/static/{name}", static),
            Route("/api/state", state),
            Route("/api/events", events),
        ],
        exception_handlers={UsageError: lambda _, error: _error(str(error))},
    )
    return _for_own_host(app, host)


def _query(request: Request) -> Query:
    return Query.of(request.query_params.multi_items())


def _tag(state: bytes) -> str:
    return f'"{hash(state):x}"'


def _pictures() -> dict[str, Path]:
    """The user's pictures, by their place under /art/."""
    art = find_art()
    pictures = {f"icons/{name}": path for name, path in art.icons.items()}
    pictures |= {f"portraits/{name}": path for name, path in art.portraits.items()}
    return pictures | ({"map": art.map} if art.map else {})


def _error(message: str, status: int = HTTPStatus.BAD_REQUEST) -> Response:
    return JSONResponse({"error": message}, status, _HEADERS)


def _for_own_host(app: ASGIApp, host: str) -> ASGIApp:
    """Refuses other Hosts, or any site could read the match by pointing its name at us."""
    names = {"localhost", host.lower()}
    if host in ("", "0.0.0.0", "::"):
        names |= {machine := socket.gethostname().lower(), f"{machine}.local"}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope["headers"]).get(b"host", b"").decode("latin-1").lower()
        name, _, port = given.rpartition(":")
        name = (name if name and port.isdecimal() else given).removeprefix("[").removesuffix("]")
        is_own = name and name in (*names, scope["server"][0])
        answer = app if is_own else _error("the Host is not this server's: use its address")
        await answer(scope, receive, send)

    return guarded

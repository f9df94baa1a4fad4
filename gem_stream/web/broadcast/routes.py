"""The GET routes of Valve's relay protocol. Nothing can be uploaded."""

from http import HTTPStatus

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gem_stream.web.broadcast.store import FragmentStore

TOKEN = "match"
_MOST_DIGITS = 9


def build_app(store: FragmentStore) -> Starlette:
    async def sync(request: Request) -> Response:
        asked = request.query_params.get("fragment")
        first = None if asked is None else _number(asked)
        answer = store.sync(first) if asked is None or first is not None else None
        if answer is None:
            return Response(status_code=HTTPStatus.METHOD_NOT_ALLOWED)
        if request.url.path == "/sync":
            answer["token_redirect"] = TOKEN
        return JSONResponse(answer, headers={"Cache-Control": "public, max-age=3"})

    async def body(request: Request) -> Response:
        number = _number(request.path_params["number"])
        packed = None if number is None else store.gzipped(number, request.path_params["kind"])
        if packed is None:
            return Response(status_code=HTTPStatus.NOT_FOUND)
        return Response(
            packed, media_type="application/octet-stream", headers={"Content-Encoding": "gzip"}
        )

    return Starlette(
        routes=[
            Route("/sync", sync),
            Route(f"/{TOKEN}/sync", sync),
            Route(f"/{TOKEN}/{{number}}/{{kind}}", body),
        ]
    )


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else None

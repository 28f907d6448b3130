"""The routes. Each answers with the lines that the command would print."""

import asyncio
import io
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TypeVar

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from numfill import __version__
from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.readers import ANY_BLANK
from numfill.corpora.records import Question
from numfill.corpora.stories import as_plain_text, read_story
from numfill.documents.web_pages import is_a_web_page
from numfill.errors import NumfillError
from numfill.filler import Filler
from numfill.report.answers.answered_rows import AnsweredRow, checked_rows, filled_rows
from numfill.report.answers.page import as_review
from numfill.report.rendering import load_template
from numfill.server.gate import MAX_BODY_BYTES, Gate, refusal
from numfill.server.schema import CheckedRow, FilledRow, Health, Refusal, Row, Rows, Story

Result = TypeVar("Result")
_A_FILE = {"content": {"application/octet-stream": {"schema": {"format": "binary"}}}}


@dataclass(frozen=True)
class _Upload(DataFile):
    """A file that never touches the disk."""

    content: bytes = b""

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content)


def build_app(
    filler: Filler, ready: threading.Event, *, is_on_loopback: bool, token: str
) -> FastAPI:
    """`ready` is set once the filler's models are loaded."""
    # FastAPI's own pages for the schema load their scripts from another site.
    app = FastAPI(
        title="numfill",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Refusal}},
    )
    app.add_exception_handler(NumfillError, lambda _, error: refusal(422, str(error)))
    app.exception_handler(RequestValidationError)(_refuse_invalid)
    # The gate refuses a body that declares its size. This one counts those that come in chunks.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    # The filler spreads one request over the cores. One worker also keeps the memory flat.
    worker = ThreadPoolExecutor(max_workers=1)

    async def in_turn(work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(worker, work)

    def filled(body: Row | list[Row]) -> list[AnsweredRow]:
        return filled_rows(_questions(body), filler.fill_many)

    def checked(body: Row | list[Row], fix: bool, threshold: float) -> list[AnsweredRow]:
        check_many = partial(filler.check_many, threshold=threshold)
        return checked_rows(_questions(body), check_many, fix=fix, per_row=True)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        html = load_template("serve.html.j2").render(needs_token=bool(token))
        return HTMLResponse(html, headers={"X-Frame-Options": "DENY"})

    @app.get("/health", responses={503: {"model": Health}})
    async def health(response: Response) -> Health:
        """The status is 503 until the model is loaded. Requests that come sooner wait for it."""
        response.status_code = 200 if ready.is_set() else 503
        return Health(status="ready" if ready.is_set() else "loading")

    @app.post("/predict", response_model=FilledRow | list[FilledRow])
    async def predict(body: Annotated[Rows, Body()]) -> Response:
        """Fill the blank in a headline, or in each of a list."""
        return _reply(body, await in_turn(lambda: filled(body)))

    @app.post("/check", response_model=CheckedRow | list[CheckedRow])
    async def check(
        body: Annotated[Rows, Body()],
        fix: bool = False,
        threshold: Annotated[float, Query(ge=0, le=1)] = 0.5,
    ) -> Response:
        """Check the numbers of a headline or a summary, or of each in a list."""
        return _reply(body, await in_turn(lambda: checked(body, fix, threshold)))

    @app.post("/read", openapi_extra={"requestBody": _A_FILE})
    async def read(request: Request, name: Annotated[str, Query(max_length=300)]) -> Story:
        """The story in a file, whose bytes are the body. The ending of `name` gives its format."""
        file = _Upload(Path(name), content=await request.body())
        return await in_turn(lambda: _story_in(file))

    @app.post("/review", include_in_schema=False)
    async def review(body: Row) -> HTMLResponse:
        """The page's result. It is made here so that it shares the report's templates."""

        def work() -> str:
            if ANY_BLANK.search(body.headline):
                return as_review(filled(body)[0])
            return as_review(checked(body, fix=True, threshold=0.5)[0])

        return HTMLResponse(await in_turn(work))

    # It goes around the whole app, as FastAPI raises an error again after replying 500.
    app.middleware_stack = Gate(app.build_middleware_stack(), is_on_loopback, token)
    return app


def _questions(body: Row | list[Row]) -> list[Question]:
    return [
        Question(position if row.id is None else row.id, row.news, row.headline, row.date)
        for position, row in enumerate(body if isinstance(body, list) else [body])
    ]


def _reply(body: Row | list[Row], rows: list[AnsweredRow]) -> Response:
    lines = [{"id": row.question.id, **row.lines[0]} for row in rows]
    content = json.dumps(lines if isinstance(body, list) else lines[0])
    return Response(content, media_type="application/json")


def _story_in(file: DataFile) -> Story:
    warnings: list[str] = []
    text = read_story(file, warnings.append)
    # The page shows this text, and no one wants to read a web page's source.
    is_html = is_a_web_page(text) or file.suffix in (".html", ".htm")
    return Story(news=as_plain_text(text, file) if is_html else text, warnings=warnings)


def _refuse_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """One sentence on the first mistake. FastAPI's own reply would repeat the whole article."""
    first: dict[str, Any] = error.errors()[0]
    if isinstance(error.body, bytes):
        return refusal(415, "send JSON, with the header `Content-Type: application/json`")
    if first["type"] == "json_invalid":
        return refusal(400, f"the body is not JSON: {first['ctx']['error']}")
    place = [part for part in first["loc"][1:] if part not in ("one", "list")]
    row = f"row {place.pop(0)}: " if place and isinstance(place[0], int) else ""
    field = f"`{place[0]!s:.40}`".encode(errors="replace").decode() if place else "the body"
    return refusal(422, f"{row}{field}: {first['msg']}")

"""Turn a request away unread: a foreign one, one without the token, or one too many."""

import hmac
import ipaddress
import logging
import traceback
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

log = logging.getLogger(__name__)

# docs/server.md states these.
MAX_BODY_BYTES, MAX_WAITING = 10_000_000, 32
TOKEN_VARIABLE = "NUMFILL_TOKEN"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)


@dataclass
class Gate:
    """ASGI middleware. Only a POST reaches the model or a user's text, so a GET needs no token."""

    app: ASGIApp
    is_on_loopback: bool
    token: str
    _waiting: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, is_work = Headers(scope=scope), scope["method"] == "POST"
        if refused := self._if_foreign(headers) or (is_work and self._if_unwelcome(headers)):
            return await refused(scope, receive, send)
        self._waiting += is_work
        try:
            await self.app(scope, receive, send)
        except Exception as error:
            # uvicorn would log the error's message too, and that may quote the user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s while answering:\n%s", type(error).__name__, frames)
        finally:
            self._waiting -= is_work

    def _if_foreign(self, headers: Headers) -> JSONResponse | None:
        """Any site can make a browser call loopback, even under a name that the site controls."""
        if not self.is_on_loopback:
            return None
        host = headers.get("host", "")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not is_loopback(name):
            return refusal(403, "the Host header must name this machine: localhost or 127.0.0.1")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, "the Origin header names another site")
        return None

    def _if_unwelcome(self, headers: Headers) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        has_token = hmac.compare_digest(given.strip().encode("latin-1"), self.token.encode())
        if self.token and not (scheme.lower() == "bearer" and has_token):
            detail = "this server needs its token, as `Authorization: Bearer TOKEN`"
            return refusal(401, detail, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
        if self._waiting >= MAX_WAITING:
            detail = f"the queue of {MAX_WAITING} requests is full. Try again soon"
            return refusal(429, detail, {"Retry-After": "1"})
        return None

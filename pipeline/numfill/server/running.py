"""Listen on an address, and load the model meanwhile."""

import logging
import os
import socket
import threading
from contextlib import suppress

import uvicorn

from numfill.errors import NumfillError
from numfill.filler import Filler
from numfill.server.app import build_app
from numfill.server.gate import TOKEN_VARIABLE, is_loopback

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 10


def serve_until_stopped(filler: Filler, host: str, port: int) -> None:
    token, ready = os.environ.get(TOKEN_VARIABLE, "").strip(), threading.Event()
    if not token and not is_loopback(host):
        raise NumfillError(
            f"--host {host}: other machines can reach this address, so set {TOKEN_VARIABLE} to a "
            "long secret. Clients send it as `Authorization: Bearer TOKEN`."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise NumfillError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose --host or --port anew."
        ) from error
    app = build_app(filler, ready, is_on_loopback=is_loopback(host), token=token)
    # An access log would hold the names of users' files.
    config = uvicorn.Config(
        app, access_log=False, log_level="error", timeout_graceful_shutdown=_SECONDS_TO_FINISH
    )
    server = uvicorn.Server(config)
    failures: list[Exception] = []

    def load() -> None:
        try:
            filler.load()
        except Exception as error:
            failures.append(error)
            server.should_exit = True
        else:
            ready.set()
            log.info("The model is loaded.")

    shown = f"[{host}]" if ":" in host else host
    log.info("Serving on http://%s:%d. Ctrl-C stops it.", shown, listener.getsockname()[1])
    # As a daemon, it does not keep Ctrl-C waiting for a download.
    threading.Thread(target=load, daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        server.run([listener])
    if failures:
        raise failures[0]

"""The server is on loopback. Each request's path is the name of an item."""

import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler

import pytest

from numfill.errors import NumfillError
from numfill.inference.api_client import Endpoint
from numfill.recipe import EndpointSettings

SPENT_QUOTA = 429, b'{"error": {"message": "No quota", "type": "insufficient_quota"}}'


@pytest.fixture
def endpoint_for(serve):
    """Takes a function that gives the status and the body for an item."""

    def start(respond, **settings):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = respond(self.path.lstrip("/"))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(body)

        return closing(Endpoint(EndpointSettings(base_url=serve(Handler), **settings), "infer"))

    return start


def fetch(endpoint, items):
    return endpoint.map(lambda item: endpoint.client.get(f"/{item}", cast_to=object), items)


def test_a_fatal_error_keeps_results_in_flight_and_ends_other_retries(endpoint_for):
    all_arrived = threading.Barrier(3, timeout=30)
    received = []

    def respond(item):
        received.append(item)
        if received.count(item) == 1:
            all_arrived.wait()
        if item == "spent":
            return SPENT_QUOTA
        # The other two are answered only once the client has seen the fatal error.
        assert endpoint._stopped.wait(30)
        return (200, b'{"ok": true}') if item == "slow" else (503, b"{}")

    with endpoint_for(respond, concurrency=3) as endpoint:
        results = fetch(endpoint, ["spent", "slow", "busy", "unsent"])
        assert next(results) == (1, {"ok": True})
        with pytest.raises(NumfillError, match="No quota"):
            next(results)
    assert sorted(received) == ["busy", "slow", "spent"]


def test_a_body_that_is_not_json_is_a_clear_error(endpoint_for):
    with (
        endpoint_for(lambda _: (200, b"<html>"), retries=1) as endpoint,
        pytest.raises(NumfillError, match="infer: the endpoint failed"),
    ):
        list(fetch(endpoint, ["page"]))


def test_a_reply_that_was_cut_short_is_requested_again(endpoint_for):
    bodies = iter([b'{"ok": tr', b'{"ok": true}'])
    with endpoint_for(lambda _: (200, next(bodies))) as endpoint:
        assert list(fetch(endpoint, ["item"])) == [(0, {"ok": True})]


def test_a_rate_limit_is_waited_out_for_over_a_minute(serve, monkeypatch):
    waits = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(429 if sum(waits) < 61 else 200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b"{}")

    monkeypatch.setattr("time.sleep", waits.append)
    with closing(Endpoint(EndpointSettings(base_url=serve(Handler)), "infer")) as endpoint:
        assert list(fetch(endpoint, ["item"])) == [(0, {})]

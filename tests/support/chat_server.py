"""A loopback chat API that can be told to fail."""

import json
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace


def reply(content, **fields):
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message}], **fields}


def refusal(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


def question(body):
    return body["messages"][-1]["content"]


def start_chat_server(serve, respond):
    """Set `fault` to a function of a request's body that gives a response, or None."""
    state = SimpleNamespace(bodies=[], keys=set(), fault=lambda body: None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.bodies.append(body)
            state.keys.add(self.headers["Authorization"])
            status, content = state.fault(body) or respond(body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    state.url = f"{serve(Handler)}/v1"
    return state

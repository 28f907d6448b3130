"""`numfill serve` in a process of its own, on loopback."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path


@dataclass
class Server:
    port: int
    log: Path

    def ask(self, path, body=None, **headers):
        """The status, and the reply, which is parsed if it is JSON."""
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        text = reply.read().decode()
        connection.close()
        is_json = reply.getheader("content-type") == "application/json"
        return reply.status, json.loads(text) if is_json else text


@contextmanager
def served(folder, *options, command=(sys.executable, "-m", "numfill"), **variables):
    log = folder / "server.log"
    with log.open("w") as out:
        process = subprocess.Popen(
            [*command, "serve", "--port=0", *options],
            env=os.environ | variables,
            stdout=out,
            stderr=out,
        )
    try:
        while "The model is loaded" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield Server(int(re.search(r"http://127.0.0.1:(\d+)", log.read_text())[1]), log)
    finally:
        process.send_signal(signal.SIGINT)
        code = process.wait()
    assert code == 0, log.read_text()

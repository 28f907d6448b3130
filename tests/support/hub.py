"""A loopback server that answers as the Hugging Face Hub does, for one repository."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from support.files import files_in

COMMIT = "a" * 40


def hub_environment(serve, repo, folder, *, lists_files=True):
    """Serve the folder's files, and return the variables that point a new process at them."""
    files = files_in(folder)
    listing = [{"type": "file", "path": n, "size": len(c), "oid": COMMIT} for n, c in files.items()]
    info = {"id": repo, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
    pages = {
        f"/{repo}/resolve/{revision}/{name}": content
        for revision in ("main", COMMIT)
        for name, content in files.items()
    }
    if lists_files:
        pages[f"/api/models/{repo}/revision/{COMMIT}"] = json.dumps(info).encode()
        pages[f"/api/models/{repo}/tree/{COMMIT}"] = json.dumps(listing).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = pages.get(unquote(urlsplit(self.path).path), b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    return {"HF_ENDPOINT": serve(Handler), "HF_HUB_CACHE": "hub", "HF_HUB_DISABLE_TELEMETRY": "1"}

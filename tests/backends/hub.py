"""A model hub on loopback with one repository, for the real hub client to talk to."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" + "0" * 34


class Hub(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = files
        self.downloaded = []
        self.gated = False
        # While this is clear, requests hang.
        self.answering = threading.Event()
        self.answering.set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.answering.wait()
        path = self.path.partition("?")[0]
        name = path.split("/", 5)[-1]
        if "/lab/model" not in path:
            self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif "/tree/" in path:
            tree = [
                {"type": "file", "path": name, "size": len(body), "oid": _hash(body)}
                for name, body in hub.files.items()
            ]
            self._send(200, json.dumps(tree).encode())
        elif path.startswith("/api/"):
            siblings = [{"rfilename": name, "size": len(body)} for name, body in hub.files.items()]
            info = {"id": "lab/model", "sha": COMMIT, "siblings": siblings}
            self._send(200, json.dumps(info).encode())
        elif hub.gated:
            self._send(401, b"", {"X-Error-Code": "GatedRepo"})
        else:
            if self.command == "GET":
                hub.downloaded.append(name)
            self._send(
                200, hub.files[name], {"X-Repo-Commit": COMMIT, "ETag": _hash(hub.files[name])}
            )

    do_HEAD = do_GET

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _hash(body):
    return hashlib.sha1(body).hexdigest()

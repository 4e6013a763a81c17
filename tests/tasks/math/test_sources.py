"""The hub's real client against a loopback server that holds small files of our own."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

LOAD = """
import sys
from satdyn.errors import UserError
from satdyn.tasks.contract import Selection
from satdyn.tasks.math import published

for name in sys.argv[1:]:
    try:
        print(*(each.data["question"] for each in getattr(published, name)().problems(Selection())))
    except UserError as error:
        print(error)
"""
COMMIT = "c" * 40
REPOSITORIES = {
    "opencompass/AIME2025": {
        "README.md": b"A card.",
        "aime2025-I.jsonl": b'{"question": "First?", "answer": "1"}\n',
        "aime2025-II.jsonl": b'{"question": "Second?", "answer": "2"}\n',
    },
    "Idavidrein/gpqa": {"gpqa_diamond.csv": b"gated"},
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        name = next((name for name in REPOSITORIES if name in path), None)
        if name is None:
            return self.send(404, b"", {"X-Error-Code": "RepoNotFound"})
        files = REPOSITORIES[name]
        if "/tree/" in path:
            tree = [
                {"type": "file", "path": file, "size": len(body), "oid": etag(body)}
                for file, body in files.items()
            ]
            return self.send(200, json.dumps(tree).encode())
        if path.startswith("/api/"):
            info = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": f} for f in files]}
            return self.send(200, json.dumps(info).encode())
        body = files[path.rpartition("/")[2]]
        if body == b"gated":
            return self.send(401, b"", {"X-Error-Code": "GatedRepo"})
        return self.send(200, body, {"X-Repo-Commit": COMMIT, "ETag": etag(body)})

    do_HEAD = do_GET

    def send(self, status, body, headers=None):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def etag(body):
    return hashlib.sha1(body).hexdigest()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def load(hub, tmp_path):
    """In a process of its own, since the client reads its address and cache at import."""

    def lines(*families, **variables):
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        command = [sys.executable, "-c", LOAD, *families]
        done = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return lines


def test_loads_offline_once_it_has_loaded_online(load):
    online, gated, absent = load("Aime25", "Gpqa", "OmniMath")
    assert online == "First? Second?"
    assert "is gated. Accept its terms" in gated
    assert "was not found" in absent
    offline, uncached = load("Aime25", "OmniMath", HF_HUB_OFFLINE="1")
    assert offline == online
    assert all(words in uncached for words in ("not in the cache", "prefetch=true", "task.path"))


def test_an_unreachable_hub_gets_the_fix(hub, load):
    hub.shutdown()
    hub.server_close()
    assert "cannot be reached" in load("Aime25")[0]
